package tally

import "github.com/rowfold/rowfold/internal/wire"

// partRuns is the most different numbers of one form in a part of a multiset.
const partRuns = 128 << 10

// Parts is part of Divisible.
func (b *Quantiles) Parts(group uint32) int {
	if !b.inMultisets && len(b.flat.values) < partRuns {
		return 1
	}
	most := len(b.unpacked(group))
	if b.inMultisets {
		most += b.multisets[group].runs
	}
	if wide := b.wide.find(group); wide != nil {
		most += len(wide.runs)
	}
	if b.floats != nil && int(group) < len(b.floats.multisets) {
		most = max(most, len(b.floats.multisets[group].unsorted)+b.floats.multisets[group].runs)
	}
	return most/partRuns + 1
}

// EncodePart is part of Divisible. A group's parts must be asked for in order, with nothing between.
func (b *Quantiles) EncodePart(dst []byte, group uint32, part int) []byte {
	if part == 0 {
		b.useMultisets()
		b.parted = b.sortedLists(b.parted[:0], group, 0)
	}
	chunks, wide, floats := []byte{0}, []byte{0}, []byte{0}
	for _, list := range b.parted {
		from, to := part*partRuns, min((part+1)*partRuns, len(list.counts))
		switch {
		case from >= to:
		case list.wide != nil:
			wide = append(encodeWideMultiset([]byte{1}, &wideMultiset{runs: list.wide[from:to]}), 0)
		case list.floating:
			floats = (&runs{values: list.values[from:to], counts: list.counts[from:to]}).appendChunk([]byte{1, 1}, list.scale)
		default:
			chunks = (&runs{values: list.values[from:to], counts: list.counts[from:to]}).appendChunk([]byte{1}, list.scale)
		}
	}
	dst = wire.AppendInts(wire.AppendInts(append(dst, 0), []int64{0}), nil) // an empty flat list
	return append(append(append(append(dst, 1), chunks...), wide...), floats...)
}
