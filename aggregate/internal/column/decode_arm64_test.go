//go:build !purego

package column_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/aggregate/internal/column"
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/guardtest"
	"github.com/rowfold/rowfold/internal/kernel"
)

func TestNEONLeavesOnlyCellsThatDoNotFit(t *testing.T) {
	number := rapid.StringMatching(`-?[0-9]{1,17}(\.[0-9]{1,10})?`)
	rapid.Check(t, func(t *rapid.T) {
		cells, scale := rapid.SliceOfN(number, 1, 40).Draw(t, "cells"), rapid.IntRange(0, column.MaxScale).Draw(t, "scale")
		var want []uint32
		for row, cell := range cells {
			d, _ := decimal.Parse([]byte(cell), '.')
			v, fits := d.Scaled(scale)
			_, decimals, _ := strings.Cut(cell, ".")
			if len(cell) > 16 || len(decimals) > scale || !fits || max(v, -v) >= column.Limit {
				want = append(want, uint32(row))
			}
		}
		guarded, padding := columnOf(cells).Column(), make([]byte, batch.Pad)
		guarded.Text = guardtest.Guarded(t, slices.Concat(padding, guarded.Text, padding), rapid.Bool().Draw(t, "flushEnd"))[batch.Pad:][:len(guarded.Text)]
		n := column.Numbers{Scale: scale}
		if odd := n.Decode(kernel.NEON, guarded, '.', nil); !slices.Equal(odd, want) {
			t.Fatalf("rows %v are left, want %v", odd, want)
		}
		checkDecode(t, cells, scale, '.')
	})
}
