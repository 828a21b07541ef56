package engine_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/rowfold/rowfold/internal/detect"
	"github.com/rowfold/rowfold/internal/engine"
	"github.com/rowfold/rowfold/internal/guardtest"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/union"
	"github.com/rowfold/rowfold/merge"
	"github.com/rowfold/rowfold/merge/render"
)

// A job is one input and what to do with it.
type job struct {
	plan   *engine.Plan
	source detect.Reading
	text   []byte
	skip   bool
}

// An outcome is what a job must give however it is shared out.
type outcome struct {
	partial *union.Union // nil if a bad row ended the job
	bad     []int        // line numbers
}

// run does a job as a pool would, with the ranges, folders, partitions and order
// of merging all left to chance.
func (j job) run(t guardtest.TB, k kernel.Kernel, random *rand.Rand) (out outcome) {
	t.Helper()
	options := engine.Options{Kernel: k, Seed: random.Uint64() | 1, Partitions: pick(random, 0, 1, 2, 16)}
	text := guardtest.Guarded(t, j.text, random.IntN(2) == 0)
	longest := 1 + len(text)/pick(random, 1, 1, 4, 40)
	start := j.source.Layout.Start
	line, counted := 1, 0
	lineAt := func(offset int) int {
		line, counted = line+bytes.Count(text[counted:offset], []byte("\n")), offset
		return line
	}

	folders := make([]*engine.Folder, 1+random.IntN(3))
	for i := range folders {
		folders[i] = must(j.plan.NewFolder(options))(t)
		if j.skip {
			folders[i].Skip = func(row engine.Reject) error {
				out.bad = append(out.bad, lineAt(start+row.Offset))
				return nil
			}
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
		folder.Offset = int64(start)
		end, err := folder.Fold(j.source, rest, stop)
		if bad, ok := errors.AsType[*engine.RowError](err); ok {
			return outcome{bad: []int{lineAt(start) + int(bad.Line) - 1}}
		}
		start += must(end, err)(t)
		if random.IntN(2) == 0 {
			replies = append(replies, folder.Encode(nil))
			folder.Reset()
		}
	}
	for _, folder := range folders {
		replies = append(replies, folder.Encode(nil))
	}
	random.Shuffle(len(replies), func(a, b int) { replies[a], replies[b] = replies[b], replies[a] })

	out.partial = must(union.NewUnion(j.plan, options, union.Limits{Memory: pick[int64](random, 0, 0, 16<<10)}))(t)
	out.partial.Note(j.source)
	var merging errgroup.Group
	merging.SetLimit(pick(random, 1, 4))
	for _, reply := range replies {
		merging.Go(func() error { return out.partial.Merge(reply) })
	}
	return must(out, merging.Wait())(t)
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
