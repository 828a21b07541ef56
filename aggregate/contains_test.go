package aggregate_test

import (
	"bytes"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/reader"
)

func TestLiteralIsFoundWhereverItIs(t *testing.T) {
	letters := rapid.SampledFrom([]rune("aab"))
	rapid.Check(t, func(t *rapid.T) {
		cells := rapid.SliceOfN(rapid.StringOfN(letters, 0, 150, -1), 1, 30).Draw(t, "cells")
		literal := rapid.StringOfN(letters, 1, 6, -1).Draw(t, "literal")
		if long := cells[0]; len(long) > 60 && rapid.Bool().Draw(t, "long") {
			literal = long[:min(len(long), 64)]
		}
		text, want := []byte("x,y\n"), int64(0)
		for _, cell := range cells {
			if text = append(text, cell+",ab\n"...); strings.Contains(cell, literal) {
				want++
			}
		}
		q := aggregate.Query{Stats: []string{"count"}, Where: "x ~ '" + literal + "'"}
		if got := must(aggregate.FoldReader(q, "t.csv", bytes.NewReader(text), reader.Options{Header: true}))(t).Rows(); got.Used != want {
			t.Fatalf("got %+v; want %d used", got, want)
		}
	})
}
