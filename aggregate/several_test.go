package aggregate_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/guardtest"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/merge"
	"github.com/rowfold/rowfold/merge/render"
	"github.com/rowfold/rowfold/reader"
)

// foldRandomCSV folds what randomCSV wrote, and skips its bad rows.
func foldRandomCSV(t guardtest.TB, q aggregate.Query, text []byte, random *rand.Rand) outcome {
	plan, reading, err := prepare(q, text, reader.Options{})
	columns := must(reading, err)(t).Facts().Columns
	for i, c := range columns {
		if c.Name == "x" || c.Name == "y" {
			columns[i] = content.Column{Name: c.Name, Seen: content.Numbers, Mark: '.', SeenAll: true}
		}
	}
	return job{plan, withColumns{reading, columns}, text, true}.run(t, pick(random, kernel.Available()...), random)
}

func TestEachOfSeveralQueriesGivesWhatItDoesAlone(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		text := randomCSV(random)
		var run aggregate.Query
		for i := range 1 + random.IntN(4) {
			q := newRandomQuery(random).query()
			if i > 0 && random.IntN(2) == 0 { // they then share a pipeline
				q.Where = run.Several[0].Where
			}
			q.Name, q.Nulls = strconv.Itoa(i), pick(random, nil, nil, nil, []string{"db", "2"})
			run.Several = append(run.Several, q)
		}
		t.Logf("%+v", run)
		together := foldRandomCSV(t, run, text, random)

		var file bytes.Buffer
		must(together.partial.WriteTo(&file))(t)
		var merger merge.Merger
		must(0, merger.Read("saved", &file))(t)

		var bad []int
		for _, q := range run.Several {
			alone := foldRandomCSV(t, q, text, random)
			bad = append(bad, alone.bad...)
			want := rendered(t, must(merge.Finish(alone.partial, merge.Options{}))(t), render.CSV)
			for _, all := range []*aggregate.Partial{together.partial, merger.Subtotal()} {
				only := must(all.Only(q.Name))(t)
				got := rendered(t, must(merge.Finish(only, merge.Options{}))(t), render.CSV)
				if got != want || only.Rows() != alone.partial.Rows() {
					t.Fatalf("query %s gave %+v and\n%.500s\nbut alone %+v and\n%.500s", q.Name, only.Rows(), got, alone.partial.Rows(), want)
				}
			}
		}
		slices.Sort(bad)
		if bad = slices.Compact(bad); !slices.Equal(together.bad, bad) || together.partial.Rows().Skipped != int64(len(bad)) {
			t.Fatalf("bad lines %v in %+v, want %v", together.bad, together.partial.Rows(), bad)
		}
	})
}

func TestSeveralQueriesAreChecked(t *testing.T) {
	for name, q := range map[string]aggregate.Query{
		"no name":           {Several: []aggregate.Query{{}}},
		"one name twice":    {Several: []aggregate.Query{{Name: "a"}, {Name: "a"}}},
		"nested":            {Several: []aggregate.Query{{Name: "a", Several: []aggregate.Query{{Name: "b"}}}}},
		"a filter beside":   {Where: "x > 1", Several: []aggregate.Query{{Name: "a"}}},
		"a mistake in one":  {Several: []aggregate.Query{{Name: "a"}, {Name: "b", Where: "x >"}}},
		"more than may run": {Several: make([]aggregate.Query, 257)},
	} {
		if _, err := aggregate.Compile(q, nil); !errors.Is(err, aggregate.ErrQuery) {
			t.Errorf("%s: %v", name, err)
		}
	}
}
