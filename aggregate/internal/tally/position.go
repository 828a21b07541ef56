package tally

// A Position is where a row is in the input. It does not depend on ranges or shards.
type Position struct {
	Input  int64 // the place of its file among the inputs, from 0
	Offset int64 // of its first byte, in the file's unpacked text
}

func (p Position) before(other Position) bool {
	return p.Input < other.Input || p.Input == other.Input && p.Offset < other.Offset
}
