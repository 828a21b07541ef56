package cell_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/rowfold/rowfold/aggregate/internal/cell"
	"github.com/rowfold/rowfold/internal/kernel"
)

func TestFoldEqualsOracle(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rows, groups := rapid.IntRange(0, 100).Draw(t, "rows"), rapid.Uint32Range(1, 20).Draw(t, "groups")
		ids := rapid.SliceOfN(rapid.Uint32Max(groups-1), rows, rows).Draw(t, "ids")
		values := rapid.SliceOfN(rapid.Int64Range(-1<<55, 1<<55), rows, rows).Draw(t, "values")
		for _, k := range kernel.Available() {
			cells := slices.Repeat([]cell.Cell{cell.Empty}, int(groups))
			cell.Fold(k, cells, ids, values)
			for id, got := range cells {
				want := cell.Empty
				for row, v := range values {
					if int(ids[row]) == id {
						want = cell.Cell{Sum: want.Sum + v, Count: want.Count + 1, Max: max(want.Max, v), NotMin: ^min(want.Min(), v)}
					}
				}
				if got != want {
					t.Fatalf("%s: cell %d is %+v, want %+v", k, id, got, want)
				}
			}
		}
	})
}
