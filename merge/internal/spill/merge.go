package spill

import (
	"bytes"
	"cmp"
	"math"
	"math/bits"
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
		most := max(int(s.mostHeld/int64(cores)/max(s.largestPage.Load(), 1)), 2)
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

	parts := make([]*Run, len(bounds)-1)
	err := inParallel(len(parts), func(i int) (err error) {
		parts[i], err = s.mergeRange(runs, bounds[i], bounds[i+1], file, withKeys)
		return err
	})
	if err != nil {
		return nil, err
	}
	merged := &Run{file: file}
	for _, part := range parts {
		merged.join(part)
	}
	return merged, nil
}

// mergeRange merges the records with keys from one bound and below another, which is nil for the end.
func (s *Sorter) mergeRange(runs []*Run, from, to []byte, file *File, withKeys bool) (*Run, error) {
	var heap cursorHeap
	for _, run := range runs {
		if c, found := run.seek(from); found {
			heap = append(heap, entryOf(c))
		} else if c.Err != nil {
			return nil, c.Err
		}
	}
	slices.SortFunc(heap, func(a, b entry) int { return bytes.Compare(a.cursor.Key, b.cursor.Key) })

	out := runWriter{sorter: s, run: Run{file: file}}
	for len(heap) > 0 && out.run.Len < s.top && out.err == nil {
		c := heap[0].cursor
		if to != nil && bytes.Compare(c.Key, to) >= 0 {
			break
		}
		if withKeys {
			out.page = appendRecord(out.page, c.Key, c.Value)
		} else {
			out.page = appendRecord(out.page, nil, c.Value)
		}
		out.added()
		switch last := len(heap) - 1; {
		case c.Next():
			heap.replaceLeast(entryOf(c))
		case c.Err != nil:
			return nil, c.Err
		default:
			heap[:max(last, 1)].replaceLeast(heap[last])
			heap = heap[:last]
		}
	}
	return out.finish()
}

// A cursorHeap has the cursor with the least key first.
type cursorHeap []entry

// An entry has the first 16 bytes of its cursor's key at hand, as they settle most comparisons.
type entry struct {
	high, low uint64
	cursor    *Cursor
}

func entryOf(c *Cursor) entry { return entry{word(c.Key, 0), word(c.Key, 8), c} }

// before returns 1 if a sorts before b, and otherwise 0. The order of two runs is
// unpredictable, so it is found without a branch.
func (a *entry) before(b *entry) int {
	if (a.high^b.high)|(a.low^b.low) == 0 {
		return max(-bytes.Compare(a.cursor.Key, b.cursor.Key), 0)
	}
	_, borrow := bits.Sub64(a.low, b.low, 0)
	_, borrow = bits.Sub64(a.high, b.high, borrow)
	return int(borrow)
}

// replaceLeast moves the hole at the top down to a leaf, and then back up to e's
// place. That takes half the comparisons of sifting e down, as it mostly belongs low.
func (h cursorHeap) replaceLeast(e entry) {
	hole := 0
	for child := 1; child < len(h); child = 2*hole + 1 {
		if child+1 < len(h) {
			child += h[child+1].before(&h[child])
		}
		h[hole], hole = h[child], child
	}
	for ; hole > 0 && e.before(&h[(hole-1)/2]) == 1; hole = (hole - 1) / 2 {
		h[hole] = h[(hole-1)/2]
	}
	h[hole] = e
}
