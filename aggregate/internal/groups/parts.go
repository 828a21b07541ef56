package groups

import (
	"github.com/rowfold/rowfold/aggregate/internal/table"
	"github.com/rowfold/rowfold/aggregate/internal/tally"
)

// divisible returns the table's tallies that can encode a group in parts.
func (t *Table) divisible() (tallies []tally.Divisible) {
	for _, each := range t.Tallies {
		if d, ok := each.(tally.Divisible); ok {
			tallies = append(tallies, d)
		}
	}
	return tallies
}

// partsOf returns how many blocks a group takes.
func partsOf(tallies []tally.Divisible, group uint32) int {
	parts := 1
	for _, each := range tallies {
		parts = max(parts, each.Parts(group))
	}
	return parts
}

// appendLarge appends those of some groups that take several blocks, and returns the others in their place.
func (e *Encoder) appendLarge(dst []byte, t *Table, divisible []tally.Divisible, partition int, groups []uint32) (_ []byte, others []uint32) {
	if len(divisible) == 0 {
		return dst, groups
	}
	others = groups[:0]
	for _, group := range groups {
		if parts := partsOf(divisible, group); parts > 1 {
			dst = e.appendParts(dst, t, partition, group, parts)
		} else {
			others = append(others, group)
		}
	}
	return dst, others
}

// appendParts appends one large group as several blocks, so that little memory can merge
// it. A tally that has no parts is whole in the first block, and empty in the others.
func (e *Encoder) appendParts(dst []byte, t *Table, partition int, group uint32, parts int) []byte {
	settings := t.settings
	settings.Density = table.Compact
	groups, empty := []uint32{group}, make([][]byte, len(t.Tallies))
	for i, n := range t.needs {
		unused := n.NewTally(settings)
		unused.Grow(2)
		empty[i] = unused.Encode(nil, []uint32{1})
	}
	for part := range parts {
		var start int
		dst, start = startBlock(dst, t, partition, groups)
		for i, each := range t.Tallies {
			if d, ok := each.(tally.Divisible); ok {
				dst = d.EncodePart(dst, group, part)
			} else if part == 0 {
				dst = each.Encode(dst, groups)
			} else {
				dst = append(dst, empty[i]...)
			}
		}
		e.endBlock(dst, start)
	}
	return dst
}
