package tally

import (
	"slices"

	"github.com/rowfold/rowfold/internal/column"
	"github.com/rowfold/rowfold/internal/grow"
	"github.com/rowfold/rowfold/internal/wire"
)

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

// pieceItems is the most items in one piece of an encoded list.
const pieceItems = column.MergeRows

func (o *owners) reset() { o.groups, o.count, o.ends = o.groups[:0], 0, o.ends[:0] }

// size includes the index, whether or not it has been made yet.
func (o *owners) size() int { return 2*grow.Size(o.groups) + 4*o.count }

// items lists a group's items, in the order that they came.
func (o *owners) items(group uint32) []uint32 {
	if len(o.ends) != o.count || len(o.ordered) != len(o.groups) {
		o.ends = grow.Zeroed(o.ends[:0], o.count)
		o.ordered = grow.Room(o.ordered[:0], len(o.groups))[:len(o.groups)]
		o.index()
	}
	return o.ordered[o.ends[group-1]:o.ends[group]]
}

func (o *owners) index() {
	ends, ordered := o.ends, o.ordered
	for _, group := range o.groups {
		ends[group]++
	}
	var start uint32
	for group, count := range ends {
		ends[group], start = start, start+count
	}
	for item, group := range o.groups {
		ordered[ends[group]] = uint32(item)
		ends[group]++
	}
}

// encode lists the items of these groups in pieces, and ends with a zero. A piece is
// a number of items, a column of their groups' places, and what encodePiece appends.
func (o *owners) encode(dst []byte, groups []uint32, encodePiece func(dst []byte, items []uint32) []byte) []byte {
	flush := func() {
		dst = encodePiece(wire.AppendInts(wire.AppendUint(dst, len(o.piece)), o.places), o.piece)
		o.piece, o.places = o.piece[:0], o.places[:0]
	}
	o.piece, o.places = o.piece[:0], o.places[:0]
	for place, group := range groups {
		for _, item := range o.items(group) {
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
