package column_test

import (
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rowfold/rowfold/aggregate/internal/column"
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/guardtest"
	"github.com/rowfold/rowfold/internal/kernel"
)

// guardedColumn has no more padding after its cells than is promised.
func guardedColumn(t guardtest.TB, cells []string) *batch.Column {
	c, padding := columnOf(cells).Column(), slices.Repeat([]byte{'9'}, batch.Pad)
	c.Text = guardtest.Guarded(t, slices.Concat(padding, c.Text, padding), true)[batch.Pad:][:len(c.Text)]
	return c
}

func TestJoinPutsLengthsBeforeAllButTheLastCell(t *testing.T) {
	texts := map[kernel.Kernel]*column.Texts{} // reused, as by a pipeline
	for _, k := range kernel.Available() {
		texts[k] = &column.Texts{Kernel: k}
	}
	rapid.Check(t, func(t *rapid.T) {
		length := rapid.OneOf(rapid.IntRange(0, 20), rapid.SampledFrom([]int{31, 32, 33, 63, 64, 65, 127, 128, 5000}))
		cell := rapid.Map(length, func(n int) string { return strings.Repeat("abcdefg", 1000)[n%7:][:n] })
		want, columns := make([][]byte, rapid.IntRange(0, 40).Draw(t, "rows")), make([]*batch.Column, rapid.IntRange(1, 4).Draw(t, "columns"))
		for i := range columns {
			cells := rapid.SliceOfN(cell, len(want), len(want)).Draw(t, "cells")
			columns[i] = guardedColumn(t, cells)
			for row, cell := range cells {
				if i < len(columns)-1 {
					want[row] = binary.AppendUvarint(want[row], uint64(len(cell)))
				}
				want[row] = append(want[row], cell...)
			}
		}
		for k, joiner := range texts {
			joined := joiner.Join(columns)
			for row := range max(len(want), len(joined.Lens)) {
				if string(joined.Cell(row)) != string(want[row]) {
					t.Fatalf("%s: row %d is %q, want %q", k, row, joined.Cell(row), want[row])
				}
			}
		}
	})
}
