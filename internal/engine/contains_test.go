package engine

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rowfold/rowfold/internal/detect"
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
		plan, reading, err := Prepare(Query{Stats: []string{"count"}, Where: "x ~ '" + literal + "'"}, "t.csv", text, true, detect.Hints{Header: true})
		if err != nil {
			t.Fatal(err)
		}
		folder, err := plan.NewFolder(Options{})
		if rows := text[reading.Layout.Start:]; err == nil {
			_, err = folder.Fold(reading, rows, len(rows))
		}
		if err != nil || folder.Partial().Rows().Used != want {
			t.Fatalf("got %+v, %v; want %d used", folder.Partial().Rows(), err, want)
		}
	})
}
