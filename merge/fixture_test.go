package merge_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/rowfold/rowfold/merge"
	"github.com/rowfold/rowfold/merge/render"
)

// The files under testdata/saved fix each version of the format. Never rewrite them.
func TestSavedFilesOfEveryVersionOpen(t *testing.T) {
	read := func(name string) []byte {
		file, err := os.ReadFile(filepath.Join("../testdata/saved", name))
		if err != nil {
			t.Fatal(err)
		}
		return file
	}
	for _, c := range []struct {
		want  string
		files []string
	}{
		{"v1/challenge.csv", []string{"v1/challenge.rf"}},
		{"v1/query.csv", []string{"v1/query.rf"}},
		{"v1/query.csv", []string{"v1/shard2.rf", "v1/shard1.rf"}},
		{"v2/challenge.csv", []string{"v2/challenge.rf"}},
		{"v2/query.csv", []string{"v2/query.rf"}},
		{"v2/query.csv", []string{"v2/shard2.rf", "v2/shard1.rf"}},
		{"v2/slips.csv", []string{"v2/slips.rf"}}, // a query that would now be refused
		{"v2/slips-in-statistics.csv", []string{"v2/slips-in-statistics.rf"}},
		{"v2/state.csv", []string{"v2/state.rf"}},
	} {
		var merger merge.Merger
		for _, name := range c.files {
			if err := merger.Read(name, bytes.NewReader(read(name))); err != nil {
				t.Fatal(err)
			}
		}
		partial, err := merger.Partial()
		if err != nil {
			t.Fatal(err)
		}
		result, err := merge.Finish(partial, merge.Options{})
		if err != nil {
			t.Fatal(err)
		}
		var got bytes.Buffer
		if _, err := render.Write(&got, result, render.Options{Format: render.CSV}); err != nil {
			t.Fatal(err)
		}
		if want := read(c.want); !bytes.Equal(got.Bytes(), want) {
			t.Errorf("%v gave\n%swant\n%s", c.files, &got, want)
		}
	}
}
