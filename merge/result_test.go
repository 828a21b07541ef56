package merge_test

import (
	"strings"
	"testing"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/merge"
	"github.com/rowfold/rowfold/merge/render"
)

func finished(t *testing.T, text, by, stats string) *merge.Result {
	t.Helper()
	partial, err := aggregate.Fold(aggregate.Query{By: []string{by}, Stats: []string{stats}}, "in", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	result, err := merge.Finish(partial, merge.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(result.Close)
	return result
}

func printed(t *testing.T, table render.Table, format render.Format) string {
	t.Helper()
	var out strings.Builder
	if _, err := render.Write(&out, table, render.Options{Format: format, Bars: true}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestCellsPrintAsTheResultDoes(t *testing.T) {
	for _, text := range []string{
		"host;ms;code\na;1.50;007\nb;20.25;x\nb;3.5;12\nc;;\n",
		"host;ms;code\na;1,50;007\nb;1.020,25;x\nb;3,5;12\nc;;\n",
	} {
		result := finished(t, text, "host", "last(ms),first(ms),last(code),mean(ms),stddev(ms),count")
		cells := struct{ render.Table }{result}
		for _, format := range render.Formats() {
			if got, want := printed(t, cells, format), printed(t, result, format); got != want {
				t.Errorf("%s: got\n%s\nwant\n%s", format, got, want)
			}
		}
	}
}

type redacted struct{ *merge.Result }

func (r redacted) Cell(row, column int) aggregate.Value {
	if column == 0 {
		return aggregate.Value{Kind: aggregate.Text, Text: "hidden"}
	}
	return r.Result.Cell(row, column)
}

func TestATableThatEmbedsAResultPrintsItsOwnCells(t *testing.T) {
	table := redacted{finished(t, "user,ms\nann,1\nann,2\n", "user", "sum(ms)")}
	if got, want := printed(t, table, render.CSV), "user,sum(ms)\nhidden,3\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
