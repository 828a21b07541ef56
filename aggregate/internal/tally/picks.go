package tally

import (
	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/aggregate/internal/column"
	"github.com/rowfold/rowfold/internal/grow"
	"github.com/rowfold/rowfold/internal/wire"
)

// Picks keeps a value from one row of each group: the row of the least rank, and
// of those the earliest.
type Picks struct {
	Greatest bool // the greatest rank wins instead
	Latest   bool // the latest row wins a tie instead

	picks []pick
	wide  sparse[decimal.Decimal] // the ranks that are column.Wide
	text  []byte                  // the values, each in room of its own

	// Scratch space.
	changed   []uint32 // the groups whose pick is a row of the current batch
	value     []byte
	block     columns
	ranks     column.Numbers
	values    valueReader
	positions []Position
}

type pick struct {
	rank     int64 // over 10^scale, or column.Wide
	position Position

	start      int // of the value, in text
	size, room uint32

	row   uint32 // one more than its row in the current batch, until the value is copied
	scale uint8
	taken bool // the group has had a row
}

// Add folds a batch in. It leaves out rows that lack a value or a rank.
func (t *Picks) Add(groups []uint32, values Values, ranks *column.Numbers, positions []Position) {
	sign := int64(1)
	if t.Greatest {
		sign = -1
	}
	picks, scale := t.picks, uint8(ranks.Scale)
	ints, lens, positions := ranks.Ints[:len(groups)], values.Lens[:len(groups)], positions[:len(groups)]
	for row, group := range groups {
		p, rank := &picks[group], ints[row]
		if rank == column.Missing || lens[row] == 0 {
			continue
		}
		order := rank - p.rank
		switch {
		case !p.taken:
			order = -sign
		case p.scale != scale || min(rank, p.rank) == column.Wide:
			order = t.compareExactly(group, ranks, row)
		}
		if order*sign > 0 || order == 0 && p.position.before(positions[row]) != t.Latest {
			continue
		}
		if rank == column.Wide {
			*t.wide.need(group) = ranks.At(row)
		}
		if p.row == 0 {
			t.changed = append(t.changed, group)
		}
		p.rank, p.scale, p.position, p.row, p.taken = rank, scale, positions[row], uint32(row)+1, true
	}
	t.copyValues(values)
}

// compareExactly compares a row's rank with that of a group's pick. If it can, it
// brings the pick to the column's scale, so that later rows compare as integers.
func (t *Picks) compareExactly(group uint32, ranks *column.Numbers, row int) int64 {
	p, held := &t.picks[group], t.rank(group)
	if p.rank != column.Wide && int(p.scale) < ranks.Scale {
		if scaled, fits := column.Times(p.rank, column.Pow10[ranks.Scale-int(p.scale)]); fits {
			p.rank, p.scale = scaled, uint8(ranks.Scale)
		}
	}
	return int64(ranks.At(row).Cmp(held))
}

func (t *Picks) rank(group uint32) decimal.Decimal {
	if p := &t.picks[group]; p.rank != column.Wide {
		return decimal.New(p.rank, int(p.scale))
	}
	return *t.wide.find(group)
}

// copyValues waits for the end of a batch, as every row of it may have been the pick in turn.
func (t *Picks) copyValues(values Values) {
	for _, group := range t.changed {
		p := &t.picks[group]
		t.value = values.Append(t.value[:0], int(p.row-1))
		p.row, p.size = 0, uint32(len(t.value))
		if p.size > p.room { // as the room doubles, less is abandoned than is in use
			p.start, p.room = len(t.text), max(p.size, 2*p.room)
			t.text = grow.Room(t.text, int(p.room))[:p.start+int(p.room)]
		}
		copy(t.text[p.start:], t.value)
	}
	t.changed = t.changed[:0]
}

// Of returns a group's value, which is empty if it has none. It must not be changed.
func (t *Picks) Of(group uint32) []byte {
	p := &t.picks[group]
	return t.text[p.start:][:p.size]
}

// Grow is part of Tally.
func (t *Picks) Grow(n int) { t.picks = grow.Zeroed(t.picks, n) }

// Reset is part of Tally.
func (t *Picks) Reset() {
	t.picks, t.text = t.picks[:0], t.text[:0]
	t.wide.reset()
}

// Size is part of Tally.
func (t *Picks) Size() int { return grow.Size(t.picks) + grow.Size(t.text) + t.wide.size() }

// Encode is part of Tally.
func (t *Picks) Encode(dst []byte, groups []uint32) []byte {
	sizes, inputs, offsets, _ := t.block.sized(len(groups))
	for i, group := range groups {
		p := &t.picks[group]
		inputs[i], offsets[i] = p.position.Input, p.position.Offset
	}
	dst = wire.AppendInts(wire.AppendInts(dst, inputs), offsets)
	dst = appendNumbers(dst, &t.ranks, groups, t.rank)
	return appendValues(dst, sizes, groups, t.Of)
}

// Merge is part of Tally.
func (t *Picks) Merge(r *wire.Reader, groups []uint32) {
	inputs, offsets, _, _ := t.block.sized(len(groups))
	r.Counts(inputs, len(groups))
	r.Counts(offsets, len(groups))
	t.positions = t.positions[:0]
	for i, input := range inputs {
		t.positions = append(t.positions, Position{Input: r.Place(input), Offset: offsets[i]})
	}
	readNumbers(r, &t.ranks, len(groups))
	values := t.values.read(r, len(groups))
	if r.Err() == nil {
		t.Add(groups, values, &t.ranks, t.positions)
	}
}

// A Position is where a row is in the input. It does not depend on ranges or shards.
type Position struct {
	Input  int64 // the place of its file among the inputs, from 0
	Offset int64 // of its first byte, in the file's unpacked text
}

func (p Position) before(other Position) bool {
	return p.Input < other.Input || p.Input == other.Input && p.Offset < other.Offset
}
