package tally

import (
	"cmp"

	"github.com/rowfold/rowfold/internal/wire"
)

// A Position is where a row is in the input. It does not depend on ranges or shards.
type Position struct {
	Input  int64 // the place of its file among the inputs, from 0
	Offset int64 // of its first byte, in the file's unpacked text
}

// Compare returns -1, 0 or +1 as p is before, at or after other.
func (p Position) Compare(other Position) int {
	return cmp.Or(cmp.Compare(p.Input, other.Input), cmp.Compare(p.Offset, other.Offset))
}

// Append appends p for ReadPosition.
func (p Position) Append(dst []byte) []byte {
	return wire.AppendUint(wire.AppendUint(dst, p.Input), p.Offset)
}

// ReadPosition reads what Append wrote. A tally that encodes positions in another
// way must also add r.FirstInput to each Input.
func ReadPosition(r *wire.Reader) Position { return Position{r.FirstInput + r.Count(), r.Count()} }
