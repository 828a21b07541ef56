package worker_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/merge"
	"github.com/rowfold/rowfold/merge/render"
	"github.com/rowfold/rowfold/worker"
)

// After many keys that are all different, a worker stops looking for repeats. Here they then begin.
func TestKeysThatRepeatOnlyLate(t *testing.T) {
	text := []byte("k,x,t\n")
	for row := range 90_000 {
		key := row
		if row > 50_000 {
			key = row % 50
		}
		text = fmt.Appendf(text, "k%0*d,%d.%d,%d\n", 1+key%3*20, key, row%977, row%7, 1e9+row)
	}
	name := filepath.Join(t.TempDir(), "late.csv")
	if err := os.WriteFile(name, text, 0o600); err != nil {
		t.Fatal(err)
	}
	printed := func(result *merge.Result, err error) []byte {
		var out bytes.Buffer
		if err == nil {
			_, err = render.Write(&out, result, render.Options{Format: render.CSV})
		}
		if err != nil {
			t.Fatal(err)
		}
		return out.Bytes()
	}
	for _, stats := range []string{"sum(x)", "count,min(x),stddev(x),median(x),distinct(x),mode(x),first(x),arg_max(t,x),rate(x,t)"} {
		q := aggregate.Query{By: []string{"k"}, Stats: []string{stats}}
		inOneTable, err := aggregate.Fold(q, name, text)
		if err != nil {
			t.Fatal(err)
		}
		result, _, err := worker.Run(t.Context(), worker.Job{Inputs: []string{name}, Query: q, RangeSize: 8 << 20})
		if !bytes.Equal(printed(result, err), printed(merge.Finish(inOneTable, merge.Options{}))) {
			t.Errorf("%s: the workers gave another result than one table does", stats)
		}
	}
}
