package tally

import (
	"slices"

	"github.com/rowfold/rowfold/aggregate/internal/column"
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

// An itemList gives the group of each item of a tally that lists the items of all its
// groups together, numbered from 0 as they came. A list for each group would cost
// far more where there are millions of small ones. The tally embeds it, and so is Divisible.
type itemList struct {
	// encodePiece appends what the tally keeps of some items.
	encodePiece func(dst []byte, items []uint32) []byte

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

// Grow is part of Tally.
func (l *itemList) Grow(n int) { l.count = n }

func (l *itemList) reset() { l.groups, l.count, l.ends = l.groups[:0], 0, l.ends[:0] }

// size includes the index, whether or not it has been made yet.
func (l *itemList) size() int { return 2*grow.Size(l.groups) + 4*l.count }

// items lists a group's items, in the order that they came.
func (l *itemList) items(group uint32) []uint32 {
	if len(l.ends) != l.count || len(l.ordered) != len(l.groups) {
		l.index()
	}
	return l.ordered[l.ends[group-1]:l.ends[group]]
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

func (l *itemList) index() {
	l.ends, l.ordered = startsOf(l.ends, l.groups, l.count), grow.Room(l.ordered[:0], len(l.groups))[:len(l.groups)]
	ends, ordered := l.ends, l.ordered
	for item, group := range l.groups {
		ordered[ends[group]] = uint32(item)
		ends[group]++
	}
}

// Encode is part of Tally. It lists the items in pieces, and ends with a zero. A piece
// is a number of items, a column of their groups' places, and what encodePiece appends.
func (l *itemList) Encode(dst []byte, groups []uint32) []byte {
	return l.encodeSpan(dst, groups, 0, len(l.groups))
}

// Parts is part of Divisible.
func (l *itemList) Parts(group uint32) int { return (len(l.items(group)) + partItems - 1) / partItems }

// EncodePart is part of Divisible.
func (l *itemList) EncodePart(dst []byte, group uint32, part int) []byte {
	return l.encodeSpan(dst, []uint32{group}, part*partItems, (part+1)*partItems)
}

// encodeSpan is Encode for each group's items from one place up to another.
func (l *itemList) encodeSpan(dst []byte, groups []uint32, from, to int) []byte {
	flush := func() {
		dst = l.encodePiece(wire.AppendInts(wire.AppendUint(dst, len(l.piece)), l.places), l.piece)
		l.piece, l.places = l.piece[:0], l.places[:0]
	}
	l.piece, l.places = l.piece[:0], l.places[:0]
	for place, group := range groups {
		items := l.items(group)
		for _, item := range items[min(from, len(items)):min(to, len(items))] {
			l.piece, l.places = append(l.piece, item), append(l.places, int64(place))
			if len(l.piece) == pieceItems {
				flush()
			}
		}
	}
	if len(l.piece) > 0 {
		flush()
	}
	return append(dst, 0)
}

// eachPiece calls read for each piece that Encode wrote, with the group of each item.
func (l *itemList) eachPiece(r *wire.Reader, groups []uint32, read func(groups []uint32)) {
	for n := r.UpTo(pieceItems); n > 0; n = r.UpTo(pieceItems) {
		l.places, l.piece = r.Counts(l.places, n), l.piece[:0]
		if slices.Max(l.places) >= int64(len(groups)) {
			r.Fail()
			return
		}
		for _, place := range l.places {
			l.piece = append(l.piece, groups[place])
		}
		read(l.piece)
	}
}
