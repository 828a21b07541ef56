package tally

import (
	"slices"

	"github.com/rowfold/rowfold/internal/column"
	"github.com/rowfold/rowfold/internal/grow"
	"github.com/rowfold/rowfold/internal/wire"
)

// A Divisible is a Tally that can encode a large group in parts. Merge reads each part as
// the state of one group, and they add up to the whole.
type Divisible interface {
	Tally
	// Parts is how many parts a group has.
	Parts(group uint32) int
	// EncodePart appends one of them, from 0. Any past the last is empty.
	EncodePart(dst []byte, group uint32, part int) []byte
}

// owners gives the group of each item of a tally that lists the items of all its
// groups together, numbered from 0 as they came. A list for each group would cost
// far more where there are millions of small ones.
type owners struct {
	groups []uint32 // by item
	count  int      // of groups

	// Once they are indexed, a group's items are ordered[ends[group-1]:ends[group]].
	ends, ordered []uint32

	// Scratch space, for one piece.
	places []int64
	piece  []uint32
}

const (
	pieceItems = column.MergeRows // the most in one piece of an encoded list
	partItems  = 4 * pieceItems   // the most in one part of a group
)

// A pieceEncoder appends what a tally keeps of some items.
type pieceEncoder func(dst []byte, items []uint32) []byte

func (o *owners) reset() { o.groups, o.count, o.ends = o.groups[:0], 0, o.ends[:0] }

// size includes the index, whether or not it has been made yet.
func (o *owners) size() int { return 2*grow.Size(o.groups) + 4*o.count }

// items lists a group's items, in the order that they came.
func (o *owners) items(group uint32) []uint32 {
	if len(o.ends) != o.count || len(o.ordered) != len(o.groups) {
		o.index()
	}
	return o.ordered[o.ends[group-1]:o.ends[group]]
}

// startsOf returns where each of so many groups starts, once items of these groups are
// put in order. It reuses dst. Moving a start on for each item leaves it at the group's end.
func startsOf(dst, groups []uint32, count int) []uint32 {
	starts := grow.Zeroed(dst[:0], count)
	for _, group := range groups {
		starts[group]++
	}
	var start uint32
	for group, items := range starts {
		starts[group], start = start, start+items
	}
	return starts
}

func (o *owners) index() {
	o.ends, o.ordered = startsOf(o.ends, o.groups, o.count), grow.Room(o.ordered[:0], len(o.groups))[:len(o.groups)]
	ends, ordered := o.ends, o.ordered
	for item, group := range o.groups {
		ordered[ends[group]] = uint32(item)
		ends[group]++
	}
}

// encode lists the items of these groups in pieces, and ends with a zero. A piece is
// a number of items, a column of their groups' places, and what encodePiece appends.
func (o *owners) encode(dst []byte, groups []uint32, encodePiece pieceEncoder) []byte {
	return o.encodeSpan(dst, groups, 0, len(o.groups), encodePiece)
}

func (o *owners) parts(group uint32) int { return (len(o.items(group)) + partItems - 1) / partItems }

func (o *owners) encodePart(dst []byte, group uint32, part int, encodePiece pieceEncoder) []byte {
	return o.encodeSpan(dst, []uint32{group}, part*partItems, (part+1)*partItems, encodePiece)
}

// encodeSpan is encode for each group's items from one place up to another.
func (o *owners) encodeSpan(dst []byte, groups []uint32, from, to int, encodePiece pieceEncoder) []byte {
	flush := func() {
		dst = encodePiece(wire.AppendInts(wire.AppendUint(dst, len(o.piece)), o.places), o.piece)
		o.piece, o.places = o.piece[:0], o.places[:0]
	}
	o.piece, o.places = o.piece[:0], o.places[:0]
	for place, group := range groups {
		items := o.items(group)
		for _, item := range items[min(from, len(items)):min(to, len(items))] {
			o.piece, o.places = append(o.piece, item), append(o.places, int64(place))
			if len(o.piece) == pieceItems {
				flush()
			}
		}
	}
	if len(o.piece) > 0 {
		flush()
	}
	return append(dst, 0)
}

// eachPiece calls read for each piece that encode wrote, with the group of each item.
func (o *owners) eachPiece(r *wire.Reader, groups []uint32, read func(groups []uint32)) {
	for n := r.UpTo(pieceItems); n > 0; n = r.UpTo(pieceItems) {
		o.places, o.piece = r.Counts(o.places, n), o.piece[:0]
		if slices.Max(o.places) >= int64(len(groups)) {
			r.Fail()
			return
		}
		for _, place := range o.places {
			o.piece = append(o.piece, groups[place])
		}
		read(o.piece)
	}
}
