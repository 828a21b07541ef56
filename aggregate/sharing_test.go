package aggregate_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/guardtest"
	"github.com/rowfold/rowfold/internal/handle"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/partial"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/merge"
	"github.com/rowfold/rowfold/merge/render"
	"github.com/rowfold/rowfold/reader"
)

// A job is one input and what to do with it.
type job struct {
	plan    *aggregate.Plan
	reading source.Reading
	text    []byte
	skip    bool
}

// An outcome is what a job must give however it is shared out.
type outcome struct {
	partial *aggregate.Partial // nil if a bad row ended the job
	bad     []int              // line numbers
}

// run does a job as a pool would, with the ranges, folders, partitions and order
// of merging all left to chance.
func (j job) run(t guardtest.TB, k kernel.Kernel, random *rand.Rand) (out outcome) {
	t.Helper()
	total, groups := newTotal(t, j.plan, pick[int64](random, 0, 0, 16<<10), partial.Tuning{Kernel: k, Small: random.IntN(2) == 0})
	text := guardtest.Guarded(t, j.text, random.IntN(2) == 0)
	longest := 1 + len(text)/pick(random, 1, 1, 4, 40)
	start := j.reading.Facts().Start
	line, counted := 1, 0
	lineAt := func(offset int) int {
		line, counted = line+bytes.Count(text[counted:offset], []byte("\n")), offset
		return line
	}

	folders := make([]partial.Folder, 1+random.IntN(3))
	for i := range folders {
		folders[i] = must(handle.Get(j.plan).NewFolder(groups.Options()))(t)
	}
	var skip func(partial.Reject) error
	if j.skip {
		skip = func(row partial.Reject) error {
			out.bad = append(out.bad, lineAt(start+row.Offset))
			return nil
		}
	}
	var replies [][]byte
	for start < len(text) {
		rest, folder := text[start:], pick(random, folders...)
		stop := min(random.IntN(2*longest), len(rest)-1)
		if newline := bytes.IndexByte(rest[stop:], '\n'); newline >= 0 {
			stop += newline + 1
		} else {
			stop = len(rest)
		}
		end, _, err := folder.Fold(partial.Text{Reading: j.reading, From: source.Boundary{Offset: int64(start)}, Bytes: rest, Stop: stop, Skip: skip})
		if bad, ok := errors.AsType[*aggregate.RowError](err); ok {
			return outcome{bad: []int{lineAt(int(bad.Offset))}}
		}
		start = int(must(end, err)(t).Offset)
		if random.IntN(2) == 0 {
			replies = append(replies, folder.Encode(nil))
			folder.Reset()
		}
	}
	for _, folder := range folders {
		replies = append(replies, folder.Encode(nil))
	}
	random.Shuffle(len(replies), func(a, b int) { replies[a], replies[b] = replies[b], replies[a] })

	out.partial = total
	groups.Census().Note(j.reading)
	var merging errgroup.Group
	merging.SetLimit(pick(random, 1, 4))
	for _, reply := range replies {
		merging.Go(func() error { return groups.Merge(reply) })
	}
	return must(out, merging.Wait())(t)
}

// prepare compiles a query for an input that starts with a text, and finds how to read that.
func prepare(q aggregate.Query, text []byte, o reader.Options) (*aggregate.Plan, source.Reading, error) {
	in, err := handle.Get(reader.FromBytes("in.csv", text, o)).Open(source.Mode{Whole: true})
	if err != nil {
		return nil, nil, err
	}
	plan, err := aggregate.Compile(q, handle.New[reader.Input](in))
	if err != nil {
		return nil, nil, err
	}
	reading, err := handle.Get(plan).Bind(in, source.Needs{})
	return plan, reading, err
}

// withColumns is a reading that has been told what each field holds.
type withColumns struct {
	source.Reading
	columns []content.Column
}

func (r withColumns) Shape() source.Reading { return withColumns{r.Reading.Shape(), r.columns} }

func (r withColumns) Facts() source.Facts {
	facts := r.Reading.Facts()
	facts.Columns = r.columns
	return facts
}

func newTotal(t guardtest.TB, plan *aggregate.Plan, memory int64, tuning partial.Tuning) (*aggregate.Partial, partial.Union) {
	merger := merge.Merger{Memory: memory}
	handle.Set(&merger, tuning)
	must(0, merger.Add(plan.NewPartial()))(t)
	return merger.Subtotal(), handle.Get(merger.Subtotal()).Groups.(partial.Union)
}

func foldAll(folder partial.Folder, reading source.Reading, rows []byte) error {
	_, _, err := folder.Fold(partial.Text{Reading: reading, Bytes: rows, Stop: len(rows)})
	return err
}

func pick[T any](random *rand.Rand, among ...T) T { return among[random.IntN(len(among))] }

func must[T any](value T, err error) func(guardtest.TB) T {
	return func(t guardtest.TB) T {
		t.Helper()
		if err != nil {
			t.Fatalf("%v", err)
		}
		return value
	}
}

func rendered(t guardtest.TB, result *merge.Result, formats ...render.Format) string {
	t.Helper()
	var out strings.Builder
	for _, format := range formats {
		must(render.Write(&out, result, render.Options{Format: format, Raw: true}))(t)
	}
	return out.String()
}
