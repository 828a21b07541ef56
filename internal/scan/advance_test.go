package scan

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rowfold/rowfold/internal/guardtest"
	"github.com/rowfold/rowfold/internal/kernel"
)

func TestAdvanceTakesOnlyRowsWithTheLiteral(t *testing.T) {
	const literal, rows = " - [", 40
	word, mask := uint64(binary.LittleEndian.Uint32([]byte(literal))), uint64(1<<32-1)
	random := rand.New(rand.NewPCG(1, 1))
	for wrong := range rows + 1 { // the last is past the end
		var text []byte
		var leads, stops []uint32
		for row := range rows {
			leads = append(leads, uint32(len(text)))
			text = append(text, literal+strings.Repeat("x", random.IntN(1<<random.IntN(9)))+"]"...)
			stops = append(stops, uint32(len(text)-1))
			if row == wrong {
				text[int(leads[row])+random.IntN(len(literal))] = '?'
			}
		}
		text = guardtest.Guarded(t, append(text, make([]byte, 63)...), true)[:len(text)]
		marks := append(Mark(kernel.Portable, nil, text, ']', ']'), 0)
		for _, k := range kernel.Available() {
			starts, ends := make([]uint32, rows), slices.Clone(leads)
			done := Advance(k, text, word, mask, len(literal), marks, starts, ends)
			if done > wrong || !slices.Equal(ends, slices.Concat(stops[:done], leads[done:])) {
				t.Fatalf("%s took %d rows to %v, where row %d is wrong", k, done, ends, wrong)
			}
			for row, start := range starts[:done] {
				if start != leads[row]+uint32(len(literal)) {
					t.Fatalf("%s: row %d starts at %d", k, row, start)
				}
			}
		}
	}
}
