package merge_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/merge"
	"github.com/rowfold/rowfold/merge/render"
)

func TestOneQueryWritesOneParquetSchema(t *testing.T) {
	schema := func(stat, rows string) (string, error) {
		q := aggregate.Query{By: []string{"bucket(at, '1d')"}, Stats: []string{stat}}
		var out bytes.Buffer
		if _, err := render.Write(&out, finish(t, fold(t, q, names+rows), merge.Options{}), render.Options{Format: render.Parquet}); err != nil {
			return "", err
		}
		file, err := parquet.OpenFile(bytes.NewReader(out.Bytes()), int64(out.Len()))
		if err != nil {
			t.Fatal(err)
		}
		return file.Schema().String(), nil
	}
	for _, stat := range []string{"min(ms)", "max(time(at))", "first(at)", "last(host)", "mode(ms)", "max(at) - min(at)", "bucket(max(at), '1d')", "previous(max(time(at)))"} {
		with, err := schema(stat, tuesday)
		without, emptyErr := schema(stat, "")
		if err != nil || emptyErr != nil || with != without {
			t.Errorf("%s: with rows %s, %v; with none %s, %v", stat, with, err, without, emptyErr)
		}
	}
	for _, stat := range []string{"max(at)", "min(coalesce(at, at))", "previous(max(at))", "coalesce(min(at), max(at))"} {
		if _, err := schema(stat, tuesday); err == nil || !strings.Contains(err.Error(), "max(time(x))") {
			t.Errorf("%s, which is a double with no rows: got %v", stat, err)
		}
	}
}
