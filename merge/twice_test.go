package merge_test

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/merge"
	"github.com/rowfold/rowfold/merge/render"
	"github.com/rowfold/rowfold/reader"
)

var sumOfMs = aggregate.Query{Stats: []string{"sum(ms)"}}

func numbered(from, to int) string {
	text := []byte("host,ms\n")
	for i := from; i < to; i++ {
		text = fmt.Appendf(text, "web,%d\n", i)
	}
	return string(text)
}

func TestAFoldedTextIsMergedOnlyOnce(t *testing.T) {
	save := func(p *aggregate.Partial, err error) []byte {
		t.Helper()
		var file bytes.Buffer
		if err == nil {
			_, err = p.WriteTo(&file)
		}
		if err != nil {
			t.Fatal(err)
		}
		return file.Bytes()
	}
	whole := func(text string) []byte { return save(aggregate.Fold(sumOfMs, "in", []byte(text))) }
	stream := func(text string) []byte {
		return save(aggregate.FoldReader(sumOfMs, "in", strings.NewReader(text), reader.Options{}))
	}
	short := whole(numbered(0, 1))
	for name, c := range map[string]struct {
		a, b []byte
		want error
	}{
		"one result":      {short, short, merge.ErrTwice},
		"alike by chance": {short, whole(numbered(0, 1)), nil},
		"read twice":      {whole(numbered(0, 500)), stream(numbered(0, 500)), merge.ErrTwice},
		"long":            {stream(numbered(0, 300_000)), whole(numbered(0, 300_000)), merge.ErrTwice},
		"grown":           {stream(numbered(0, 200_000)), stream(numbered(0, 300_000)), merge.ErrTwice},
		"other rows":      {stream(numbered(0, 200_000)), whole(numbered(200_000, 300_000)), nil},
	} {
		var merger merge.Merger
		if err := errors.Join(merger.Read("a.rf", bytes.NewReader(c.a)), merger.Read("b.rf", bytes.NewReader(c.b))); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
}

func TestZeroOptions(t *testing.T) {
	if _, err := merge.Finish(new(aggregate.Partial), merge.Options{}); err == nil {
		t.Error("an empty Partial was finished")
	}
	partial, err := aggregate.Fold(sumOfMs, "in", []byte(numbered(0, 5)))
	if err != nil {
		t.Fatal(err)
	}
	result, err := merge.Finish(partial, merge.Options{})
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if _, err := render.Write(&out, result, render.Options{}); err != nil || out.String() != "sum(ms)\n───────\n     10\n" {
		t.Errorf("got %q, %v", out.String(), err)
	}
}
