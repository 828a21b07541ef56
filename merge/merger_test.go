package merge_test

import (
	"bytes"
	"errors"
	"testing"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/merge"
)

func TestAFoldedTextIsMergedOnlyOnce(t *testing.T) {
	partial, err := aggregate.Fold(aggregate.Query{Stats: []string{"sum(ms)"}}, "in", []byte("host,ms\nweb,10\n"))
	if err != nil {
		t.Fatal(err)
	}
	var file bytes.Buffer
	if _, err := partial.WriteTo(&file); err != nil {
		t.Fatal(err)
	}
	var merger merge.Merger
	if err := merger.Read("a.rf", bytes.NewReader(file.Bytes())); err != nil {
		t.Fatal(err)
	}
	if err := merger.Read("b.rf", &file); !errors.Is(err, merge.ErrTwice) {
		t.Errorf("got %v", err)
	}
}
