package spill

import (
	"bytes"
	"cmp"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"
)

// Sort returns the values of all the records, in the order of their keys. The keys
// are there too if they are asked for. The Sorter is of no further use.
func (s *Sorter) Sort(withKeys bool) (*Run, error) {
	sorted, err := s.sort(withKeys)
	if err != nil || sorted.file != s.file {
		s.file.Close()
	}
	return sorted, err
}

func (s *Sorter) sort(withKeys bool) (*Run, error) {
	cores := len(s.writers)
	err := inParallel(cores, func(i int) error {
		s.writers[i].flush()
		return s.writers[i].Err
	})
	if s.writers = nil; err != nil {
		return nil, err
	}
	// Merging holds a page of each run, so too many runs take more than one pass.
	for {
		most := max(int(s.buffers.most/int64(cores)/max(s.largestPage.Load(), 1)), 2)
		if len(s.runs) <= most {
			break
		}
		n := min(most, len(s.runs)-most+1)
		merged, err := s.merge(s.runs[:n], cores, s.file, true)
		if err != nil {
			return nil, err
		}
		s.runs = append(slices.Delete(s.runs, 0, n), merged)
	}
	if len(s.runs) == 1 {
		return s.runs[0], nil
	}
	file := s.space.NewFile()
	sorted, err := s.merge(s.runs, cores, file, withKeys)
	if err != nil {
		file.Close()
	}
	return sorted, err
}

func inParallel(n int, work func(i int) error) error {
	var running errgroup.Group
	for i := 1; i < n; i++ {
		running.Go(func() error { return work(i) })
	}
	return cmp.Or(work(0), running.Wait())
}

// merge gives each core a range of keys to merge from all the runs.
func (s *Sorter) merge(runs []*Run, cores int, file *File, withKeys bool) (*Run, error) {
	const pagesPerCore = 16
	var firsts [][]byte
	for _, run := range runs {
		for _, p := range run.pages {
			firsts = append(firsts, p.first)
		}
	}
	slices.SortFunc(firsts, bytes.Compare)
	bounds := [][]byte{nil}
	if cores = min(cores, len(firsts)/pagesPerCore); s.top == math.MaxInt {
		for i := 1; i < cores; i++ {
			if bound := firsts[len(firsts)*i/cores]; len(bound) > 0 {
				bounds = append(bounds, bound)
			}
		}
	}
	bounds = append(bounds, nil)

	// Every range finds its start before any merges, as merging reuses the pages that it has read.
	parts, cursors := make([]*Run, len(bounds)-1), make([][]*Cursor, len(bounds)-1)
	err := inParallel(len(parts), func(i int) (err error) {
		cursors[i], err = s.seekAll(runs, bounds[i])
		return err
	})
	if err == nil {
		err = inParallel(len(parts), func(i int) (err error) {
			parts[i], err = s.mergeRange(cursors[i], bounds[i+1], file, withKeys)
			return err
		})
	}
	if err != nil {
		return nil, err
	}
	merged := &Run{file: file}
	for _, part := range parts {
		merged.join(part)
	}
	return merged, nil
}

// seekAll returns a cursor on the first key from a bound on, for each run that has one.
func (s *Sorter) seekAll(runs []*Run, from []byte) (cursors []*Cursor, err error) {
	for _, run := range runs {
		if c, found := run.seek(from); found {
			c.buffers, cursors = &s.buffers, append(cursors, c)
		} else if c.Err != nil {
			return nil, c.Err
		}
	}
	return cursors, nil
}

// mergeRange merges the cursors' records with keys below a bound, which is nil for the end.
func (s *Sorter) mergeRange(cursors []*Cursor, to []byte, file *File, withKeys bool) (*Run, error) {
	out := runWriter{sorter: s, run: Run{file: file}}
	if len(cursors) == 0 {
		return out.finish()
	}
	t, toWord := newTournament(cursors, len(s.shared)), word(to, len(s.shared))
	for c := t.least(); c != nil && out.run.Len < s.top && out.err == nil; c = t.least() {
		if to != nil && t.nodes[0].high >= toWord && bytes.Compare(c.Key, to) >= 0 {
			break
		}
		if withKeys {
			out.page = appendRecord(out.page, c.Key, c.Value)
		} else {
			out.page = appendRecord(out.page, nil, c.Value)
		}
		out.added()
		t.advance()
	}
	out.err = cmp.Or(out.err, t.err)
	return out.finish()
}
