package tally

import (
	"bytes"
	"encoding/binary"
	"iter"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/aggregate/internal/column"
	"github.com/rowfold/rowfold/aggregate/internal/table"
	"github.com/rowfold/rowfold/internal/grow"
	"github.com/rowfold/rowfold/internal/wire"
)

// Modes counts how often each value came in each group.
type Modes struct {
	itemList

	// Table holds each value after its group's number. An item is an id less one.
	Table *table.Table

	counts    []int64 // by item
	concluded sparse[conclusion]

	// Scratch space.
	joined column.Texts
	ids    []uint32
	times  []int64 // how often each cell of joined came
	block  columns
	values valueReader
}

const groupPrefix = 4 // bytes

// A conclusion has a mode for each decimal mark, as the mark decides which of two
// numbers is less, and is not known until the end.
type conclusion struct{ point, comma commonest }

// NewModes returns a tally that keeps its values in an empty table.
func NewModes(values *table.Table) *Modes {
	t := &Modes{Table: values}
	t.encodePiece = t.encodeItems
	return t
}

// Add folds a batch in.
func (t *Modes) Add(groups []uint32, values Values) { t.add(groups, values, nil) }

// add counts each row once, or as often as counts says.
func (t *Modes) add(groups []uint32, values Values, counts []int64) {
	t.joined.Start(len(groups))
	for row, group := range groups {
		if group == 0 || values.Lens[row] == 0 {
			continue
		}
		t.joined.Buffer = values.Append(binary.LittleEndian.AppendUint32(t.joined.Buffer, group), row)
		t.joined.EndCell()
		if counts == nil {
			t.times = append(t.times, 1)
		} else {
			t.times = append(t.times, counts[row])
		}
		if t.joined.Full() {
			t.countJoined()
			t.joined.Start(len(groups))
		}
	}
	t.countJoined()
}

func (t *Modes) countJoined() {
	if len(t.times) == 0 {
		return
	}
	t.ids = t.Table.Lookup(t.joined.Column(), t.ids)
	known, items := len(t.counts), t.Table.Len()
	t.counts, t.groups = grow.Zeroed(t.counts, items), grow.Room(t.groups, items-known)
	for item := known; item < items; item++ {
		t.groups = append(t.groups, binary.LittleEndian.Uint32(t.Table.Key(uint32(item+1))))
	}
	for i, times := range t.times {
		t.counts[t.ids[i]-1] += times
	}
	t.times = t.times[:0]
}

func (t *Modes) value(item uint32) []byte { return t.Table.Key(item + 1)[groupPrefix:] }

// Of returns a group's commonest value, which is empty if it has none, and must not be
// changed. The least of equals wins: numbers by value, with this decimal mark, and
// then text by its bytes.
func (t *Modes) Of(group uint32, mark byte) []byte {
	if concluded := t.concluded.find(group); concluded != nil {
		if mark == ',' {
			return concluded.comma.value
		}
		return concluded.point.value
	}
	var best commonest
	for _, item := range t.items(group) {
		if t.counts[item] >= best.count { // most values need not be loaded
			best.offer(t.value(item), t.counts[item], mark)
		}
	}
	return best.value
}

// A commonest is the mode of the values that it has been offered.
type commonest struct {
	value    []byte
	count    int64
	number   decimal.Decimal
	isNumber bool
}

// offer says whether the value is the new mode. It is then not copied.
func (c *commonest) offer(value []byte, count int64, mark byte) bool {
	if count < c.count {
		return false
	}
	other := commonest{value: value, count: count}
	other.number, other.isNumber = ParseNumber(value, mark)
	if count == c.count && !other.less(c) {
		return false
	}
	*c = other
	return true
}

func (c *commonest) less(other *commonest) bool {
	if c.isNumber != other.isNumber {
		return c.isNumber
	}
	if order := c.number.Cmp(other.number); order != 0 {
		return order < 0
	}
	return bytes.Compare(c.value, other.value) < 0
}

// ParseNumber reads a kept value as a number, if it is one. It turns most text away
// by its first byte, which saves wording an error.
func ParseNumber(value []byte, mark byte) (decimal.Decimal, bool) {
	if len(value) == 0 || value[0] == '/' || value[0] > '9' && value[0] < 0x80 {
		return decimal.Decimal{}, false
	}
	d, err := decimal.Parse(value, mark)
	return d, err == nil
}

// Each is part of Collector.
func (t *Modes) Each(group uint32, yield func(value []byte, count int64)) {
	for _, item := range t.items(group) {
		yield(t.value(item), t.counts[item])
	}
}

// Conclude is part of Collector.
func (t *Modes) Conclude(group uint32, _ int64, sorted iter.Seq2[[]byte, int64]) {
	c := t.concluded.need(group)
	for value, count := range sorted {
		if c.point.offer(value, count, '.') {
			c.point.value = bytes.Clone(value)
		}
		if c.comma.offer(value, count, ',') {
			c.comma.value = bytes.Clone(value)
		}
	}
}

// Reset is part of Tally.
func (t *Modes) Reset() {
	t.Table.Reset()
	t.counts = t.counts[:0]
	t.reset()
	t.concluded.reset()
}

// Size is part of Tally.
func (t *Modes) Size() int {
	return t.Table.Size() + grow.Size(t.counts) + t.size() + t.concluded.size()
}

func (t *Modes) encodeItems(dst []byte, items []uint32) []byte {
	counts, sizes, _, _ := t.block.sized(len(items))
	for i, item := range items {
		counts[i] = t.counts[item]
	}
	return appendValues(wire.AppendInts(dst, counts), sizes, items, t.value)
}

// Merge is part of Tally.
func (t *Modes) Merge(r *wire.Reader, groups []uint32) {
	t.eachPiece(r, groups, func(groups []uint32) {
		counts, _, _, _ := t.block.sized(len(groups))
		r.Counts(counts, len(groups))
		values := t.values.read(r, len(groups))
		if r.Err() == nil {
			t.add(groups, values, counts)
		}
	})
}
