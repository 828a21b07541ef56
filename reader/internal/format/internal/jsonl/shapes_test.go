package jsonl

import (
	"fmt"
	"slices"
	"testing"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/kernel"
)

// split returns the cells of a splitter's one field.
func split(s *Splitter, lines []byte) (cells []string) {
	padding := make([]byte, batch.Pad)
	text := slices.Concat(padding, lines, padding)[batch.Pad:][:len(lines)]
	b := batch.Batch{Text: text, Columns: []batch.Column{{Text: text}}}
	s.Split(&b)
	for row := range b.Rows() {
		cells = append(cells, string(b.Columns[0].Cell(row)))
	}
	return cells
}

func TestJSONLinesThatAreNeverAlike(t *testing.T) {
	s := New([]field.Field{field.Named("b")}, kernel.Portable)
	shapes := &s.shapes
	for i := range 3000 {
		line := []byte("{")
		for j := range 20 {
			line = fmt.Appendf(line, `"k%d.%d":0,`, i, j)
		}
		got := split(s, fmt.Appendf(line, `"b":%d}`+"\n", i))
		if len(got) != 1 || got[0] != fmt.Sprint(i) {
			t.Fatalf("line %d gave %q", i, got)
		}
		if shapes.parts > maxShapeParts+100 {
			t.Fatalf("the shapes have grown to %d parts", shapes.parts)
		}
	}
}

func TestJSONShapesJoinPartsOfLines(t *testing.T) {
	s := New([]field.Field{field.Named("b")}, kernel.Portable)
	split(s, []byte(`{"x":1,"b":"p","list":[1,2]}`+"\n"+`{"b":"q"}`+"\n"))
	got := split(s, []byte(`{"x":-2e1,"b":"\""}`+"\n"+`{"b":"r","list":[3,4,null,6]}`+"\n"))
	if unknown := s.shapes.unknown; unknown != 2 || fmt.Sprint(got) != `[" r]` {
		t.Errorf("got %q with %d lines parsed in full", got, unknown)
	}
}
