// Package tally keeps what statistics need to know of each group. Every tally
// is exact, and merges to the same state in any order.
//
// Groups are numbered from 1. Group 0 swallows rows that must not count.
package tally

import (
	"iter"

	"github.com/rowfold/rowfold/internal/grow"
	"github.com/rowfold/rowfold/internal/wire"
)

// A Tally is one kind of state for all the groups of a table. Groups are encoded
// and merged many times on their way to a result, to disk and back too. So a tally
// whose state for one group is small needs nothing more to keep within memory.
type Tally interface {
	// Grow makes room for the groups below n.
	Grow(n int)
	// Reset empties the tally and keeps its memory.
	Reset()
	// Encode appends the state of these groups.
	Encode(dst []byte, groups []uint32) []byte
	// Merge reads what Encode wrote of as many groups, and adds it to these.
	Merge(r *wire.Reader, groups []uint32)
	// Size is the memory held, in bytes. It is asked for often, so it must be quick.
	Size() int
}

// A Collector is a Tally that keeps each group's values, so that one group may
// outgrow memory. Its values are then taken out with Each as often as it fills up,
// sorted on disk, and shown to it once more, in order, with Conclude.
type Collector interface {
	Tally
	// Each lists a group's values and how often each came, in any order and with any
	// repeats. A value is bytes that sort as Conclude needs; see package sortkey.
	Each(group uint32, yield func(value []byte, count int64))
	// Conclude works out the statistics of a group that is now empty, in bounded
	// memory, and keeps them until Reset. Each distinct value comes once, and is valid
	// until the next. Total is the sum of the counts, and above zero.
	Conclude(group uint32, total int64, sorted iter.Seq2[[]byte, int64])
}

// sparse holds a T for the few groups that need one.
type sparse[T any] struct {
	places []uint32 // by group: one more than an index of items, or zero
	items  []T
}

// find returns a group's item, or nil.
func (s *sparse[T]) find(group uint32) *T {
	if int(group) >= len(s.places) || s.places[group] == 0 {
		return nil
	}
	return &s.items[s.places[group]-1]
}

// need returns a group's item, which starts as the zero value.
func (s *sparse[T]) need(group uint32) *T {
	if item := s.find(group); item != nil {
		return item
	}
	s.places = grow.Zeroed(s.places, max(len(s.places), int(group)+1))
	s.items = grow.Zeroed(s.items, len(s.items)+1)
	s.places[group] = uint32(len(s.items))
	return &s.items[len(s.items)-1]
}

func (s *sparse[T]) reset() { s.places, s.items = s.places[:0], s.items[:0] }

func (s *sparse[T]) size() int { return grow.Size(s.places) + grow.Size(s.items) }

// encode lists the items of these groups, each after one more than its group's
// place among them, and ends with a zero.
func (s *sparse[T]) encode(dst []byte, groups []uint32, encodeItem func([]byte, *T) []byte) []byte {
	if len(s.items) > 0 {
		for i, group := range groups {
			if item := s.find(group); item != nil {
				dst = encodeItem(wire.AppendUint(dst, i+1), item)
			}
		}
	}
	return append(dst, 0)
}

// eachListed calls read for each item of a list that sparse.encode wrote.
func eachListed(r *wire.Reader, groups []uint32, read func(group uint32)) {
	for i := r.UpTo(len(groups)); i > 0; i = r.UpTo(len(groups)) {
		read(groups[i-1])
	}
}
