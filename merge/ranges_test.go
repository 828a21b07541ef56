package merge_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/merge"
	"github.com/rowfold/rowfold/reader"
)

var picks = aggregate.Query{By: []string{"host"}, Stats: []string{"count,first(ms),last(ms),arg_max(ms,length(host)) as high,arg_min(ms,length(host)) as low"}}

// stored writes a text to a file, which it compresses if the name says so.
func stored(t *testing.T, name, text string) string {
	t.Helper()
	content := bytes.NewBufferString(text)
	if strings.HasSuffix(name, ".gz") {
		content.Reset()
		w := gzip.NewWriter(content)
		_, err := w.Write([]byte(text))
		check(errors.Join(err, w.Close()))
	}
	name = filepath.Join(t.TempDir(), name)
	check(os.WriteFile(name, content.Bytes(), 0o600))
	return name
}

// bound opens a file, and readies it to be cut.
func bound(q aggregate.Query, name string) (*reader.Input, *aggregate.Folder) {
	in, err := reader.Open(name, reader.Options{})
	check(err)
	plan, err := aggregate.Compile(q, in)
	check(err)
	folder, err := plan.NewFolder(in)
	check(err)
	return in, folder
}

// foldedRanges opens a file anew, and returns a Partial for each range.
func foldedRanges(q aggregate.Query, name string, size int64) (parts []*aggregate.Partial) {
	in, folder := bound(q, name)
	defer in.Close()
	for r, err := range in.Ranges(size) {
		check(err)
		part, err := folder.Fold(r)
		check(err)
		parts = append(parts, part)
	}
	return parts
}

// merged adds Partials to a new Merger, as they are or by way of saved files.
func merged(saved bool, parts ...*aggregate.Partial) *merge.Merger {
	var m merge.Merger
	for _, p := range parts {
		if saved {
			var file bytes.Buffer
			_, err := p.WriteTo(&file)
			check(err)
			_ = m.Read("part.rf", &file) // Partial gives its error
		} else {
			_ = m.Add(p)
		}
	}
	return &m
}

func answerOf(m *merge.Merger) (string, error) {
	whole, err := m.Partial()
	if err != nil {
		return "", err
	}
	return asCSV(whole, merge.Options{})
}

func TestAnyTreeOfMergesGivesOneAnswer(t *testing.T) {
	const want = "host,count,first(ms),last(ms),high,low|web,90,0,89,0,0"
	names := []string{stored(t, "a.csv", numbered(0, 30)), stored(t, "b.csv.gz", numbered(30, 60)), stored(t, "c.csv", numbered(60, 90))}
	rapid.Check(t, func(t *rapid.T) {
		var parts []*aggregate.Partial
		for _, name := range names {
			size := rapid.Int64Range(1, 300).Draw(t, "size")
			ranges, again := foldedRanges(picks, name, size), foldedRanges(picks, name, size)
			for i := 0; i < len(ranges); i += 2 { // as if another process had folded these
				ranges[i] = again[i]
			}
			parts = append(parts, rapid.Permutation(ranges).Draw(t, "order")...)
		}
		for len(parts) > 1 {
			from := rapid.IntRange(0, len(parts)-2).Draw(t, "from")
			to := rapid.IntRange(from+2, min(from+5, len(parts))).Draw(t, "to")
			parts = slices.Replace(parts, from, to, merged(rapid.Bool().Draw(t, "saved"), parts[from:to]...).Subtotal())
		}
		if got, err := answerOf(merged(false, parts...)); got != want {
			t.Fatalf("got %q, %v", got, err)
		}
	})
}

func TestGoroutinesShareOutTheRanges(t *testing.T) {
	for _, name := range []string{"a.csv", "a.csv.gz"} {
		in, err := reader.Open(stored(t, name, numbered(0, 30_000)), reader.Options{})
		check(err)
		plan, err := aggregate.Compile(picks, in)
		check(err)
		_, err = plan.NewFolder(in)
		check(err)
		ranges, subtotals := make(chan *reader.Range), make([]*aggregate.Partial, 4)
		var running sync.WaitGroup
		for i := range subtotals {
			running.Go(func() {
				folder, err := plan.NewFolder(in)
				check(err)
				m := merged(false, plan.NewPartial())
				for r := range ranges {
					part, err := folder.Fold(r)
					check(errors.Join(err, m.Add(part)))
				}
				subtotals[i] = m.Subtotal()
			})
		}
		for r, err := range in.Ranges(10_000) {
			check(err)
			ranges <- r
		}
		close(ranges)
		running.Wait()
		if got, err := answerOf(merged(false, subtotals...)); !strings.HasSuffix(got, "|web,30000,0,29999,0,0") {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
		check(in.Close())
	}
}

func TestMergesThatDisagreeOnTheOrderOfInputs(t *testing.T) {
	for want, q := range map[string]aggregate.Query{"sum(ms)|1770": sumOfMs, "depends on the order": picks} {
		a, b := foldedRanges(q, stored(t, "a.csv", numbered(0, 30)), 50), foldedRanges(q, stored(t, "b.csv", numbered(30, 60)), 50)
		ab, ba := merged(false, a[0], b[0]), merged(false, slices.Concat(b[1:], a[1:])...)
		if got, err := answerOf(merged(false, ab.Subtotal(), ba.Subtotal())); !strings.Contains(fmt.Sprint(got, err), want) {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
}

func TestEachRangeIsMergedJustOnce(t *testing.T) {
	for _, c := range []struct {
		name string
		rows int
		size int64
	}{{"small.csv", 30, 50}, {"small.csv.gz", 30, 50}, {"large.csv", 30_000, 70_000}, {"large.csv.gz", 30_000, 70_000}} {
		text := numbered(0, c.rows)
		name := stored(t, c.name, text)
		parts, recut := foldedRanges(sumOfMs, name, c.size), foldedRanges(sumOfMs, name, c.size*3/2)
		whole := foldedRanges(sumOfMs, name, 1<<20)[0]
		twice := map[string][]*aggregate.Partial{
			"one range":              {parts[1], parts[1]},
			"two cuttings":           {parts[1], recut[0]},
			"all and a range":        append(slices.Clone(parts), parts[1]),
			"a range and the whole":  {parts[1], whole},
			"the whole and a range":  {whole, parts[1]},
			"a subtotal and a range": {merged(false, parts[:2]...).Subtotal(), parts[1]},
		}
		if len(text) > 1<<10 {
			twice["a range and a copy"] = []*aggregate.Partial{fold(t, sumOfMs, text), parts[1]}
			twice["ranges of a copy"] = []*aggregate.Partial{parts[0], foldedRanges(sumOfMs, stored(t, "copy.csv", text), c.size)[0]}
		}
		for _, saved := range []bool{false, true} {
			for how, some := range twice {
				if got, err := answerOf(merged(saved, some...)); !errors.Is(err, merge.ErrTwice) {
					t.Errorf("%s, %s: got %q, %v", c.name, how, got, err)
				}
			}
			for i := range parts {
				rest := merged(saved, slices.Delete(slices.Clone(parts), i, i+1)...).Subtotal()
				if got, err := answerOf(merged(saved, rest)); err == nil || !strings.Contains(err.Error(), "a range is missing") {
					t.Errorf("%s without range %d: got %q, %v", c.name, i, got, err)
				}
				if got, err := answerOf(merged(saved, rest, parts[i])); got != fmt.Sprintf("sum(ms)|%d", c.rows*(c.rows-1)/2) {
					t.Errorf("%s with range %d last: got %q, %v", c.name, i, got, err)
				}
			}
		}
	}
}

func TestRangesBeforeAnErrorAreNoAnswer(t *testing.T) {
	in, folder := bound(sumOfMs, stored(t, "a.csv.gz", numbered(0, 30)+"Total,435\n"))
	defer in.Close()
	var m merge.Merger
	for r, err := range in.Ranges(50) {
		if err == nil {
			part, err := folder.Fold(r)
			check(errors.Join(err, m.Add(part)))
		}
	}
	if got, err := answerOf(&m); err == nil {
		t.Errorf("got %q", got)
	}
}

func TestARangeIsOfTheTextThatWasCut(t *testing.T) {
	for name, spoil := range map[string]func(name string, r *reader.Range){
		"rewritten.csv":   func(name string, _ *reader.Range) { check(os.WriteFile(name, []byte(numbered(10, 35)), 0o600)) },
		"released.csv.gz": func(_ string, r *reader.Range) { r.Release() },
	} {
		name = stored(t, name, numbered(0, 30))
		in, folder := bound(sumOfMs, name)
		var ranges []*reader.Range
		for r, err := range in.Ranges(50) {
			check(err)
			ranges = append(ranges, r)
		}
		spoil(name, ranges[0])
		if _, err := folder.Fold(ranges[0]); !errors.Is(err, reader.ErrChanged) && !strings.Contains(fmt.Sprint(err), "has been released") {
			t.Errorf("%s: got %v", name, err)
		}
		check(in.Close())
	}
}
