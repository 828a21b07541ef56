package column_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/aggregate/internal/column"
	"github.com/rowfold/rowfold/internal/guardtest"
	"github.com/rowfold/rowfold/internal/kernel"
)

func columnOf(cells []string) *column.Texts {
	var texts column.Texts
	texts.Start(len(cells))
	for _, cell := range cells {
		texts.Buffer = append(texts.Buffer, cell...)
		texts.EndCell()
	}
	return &texts
}

// A kernel may leave any cell to the general parser, but what it reads it must read alike.
func checkDecode(t guardtest.TB, cells []string, scale int, mark byte) {
	for _, k := range kernel.Available() {
		n := column.Numbers{Scale: scale}
		odd := n.Decode(k, guardedColumn(t, cells), mark, nil)
		if !slices.IsSorted(odd) || len(odd) > 0 && int(odd[len(odd)-1]) >= len(cells) {
			t.Fatalf("%s: odd rows %v of %d", k, odd, len(cells))
		}
		for row, cell := range cells {
			if slices.Contains(odd, uint32(row)) {
				continue
			}
			want, err := decimal.Parse([]byte(cell), mark)
			if v := n.Ints[row]; err != nil || n.At(row).Cmp(want) != 0 || want.Scale() > n.Scale || max(v, -v) > n.Bound {
				t.Fatalf("%s: read %q as %s within %d, want %s (%v)", k, cell, n.At(row), n.Bound, want, err)
			}
		}
	}
}

func TestDecodeAgreesWithParse(t *testing.T) {
	cell := rapid.OneOf(rapid.StringMatching(`-?[0-9]{0,9}([.,][0-9]{0,9})?`), rapid.StringMatching(`[-+.,0-9/:e é\x00]{0,9}`))
	rapid.Check(t, func(t *rapid.T) {
		checkDecode(t, rapid.SliceOfN(cell, 20, 70).Draw(t, "cells"), rapid.IntRange(0, column.MaxScale).Draw(t, "scale"), rapid.SampledFrom([]byte(".,")).Draw(t, "mark"))
	})
}

func TestDecodeShortCellsAgreesWithParse(t *testing.T) {
	cell := rapid.OneOf(rapid.StringMatching(`-?[0-9]{0,4}([.,][0-9]{0,2})?`), rapid.StringMatching(`[-+.,0-9/:e \x00]{0,8}`), rapid.StringMatching(`[0-9]{8}|\.[0-9]{7}`))
	rapid.Check(t, func(t *rapid.T) {
		cells := append(rapid.SliceOfN(cell, 1, 70).Draw(t, "cells"), rapid.SampledFrom([]string{"1", "123456789", "é", strings.Repeat("1", 257)}).Draw(t, "last"))
		checkDecode(t, cells, rapid.IntRange(0, 7).Draw(t, "scale"), rapid.SampledFrom([]byte(".,")).Draw(t, "mark"))
	})
}

func TestDecodeTakesCommonCells(t *testing.T) {
	cells := slices.Repeat([]string{"0", "-7", "12.5", "-999.25", "12345678"}, 7)
	for _, k := range kernel.Available() {
		n := column.Numbers{Scale: 2}
		if odd := n.Decode(k, columnOf(cells).Column(), '.', nil); len(odd) > 0 {
			t.Errorf("%s left rows %v to the general parser", k, odd)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add("-12.5", "7", uint8(1))
	f.Add("1.2.3", "-.", uint8(9))
	f.Fuzz(func(t *testing.T, a, b string, scale uint8) {
		checkDecode(t, slices.Repeat([]string{a, b}, 9), int(scale)%(column.MaxScale+1), '.')
	})
}
