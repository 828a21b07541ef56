package tally

import (
	"slices"

	"github.com/rowfold/rowfold/aggregate/internal/column"
	"github.com/rowfold/rowfold/internal/grow"
	"github.com/rowfold/rowfold/internal/wire"
)

// flatNumbers lists the numbers of all groups together, as they came. With
// millions of groups of a few numbers each, a multiset for each would cost far more.
type flatNumbers struct {
	groups []uint32
	values []int64

	// Once they are indexed, a group's numbers are ordered[ends[group-1]:ends[group]].
	ends    []uint32
	ordered []int64
}

// fewNumbers is the most, for each group, that stay in the flat list in memory or in a block.
const fewNumbers = 24

// maxFlat bounds the length of the flat list.
const maxFlat = 1 << 22

func (l *flatNumbers) reset() { l.groups, l.values, l.ends = l.groups[:0], l.values[:0], l.ends[:0] }

func (l *flatNumbers) size() int {
	return grow.Size(l.groups) + 2*grow.Size(l.values) + grow.Size(l.ends)
}

// of returns a group's numbers, of so many groups in all.
func (l *flatNumbers) of(group uint32, groups int) []int64 {
	if len(l.ends) != groups {
		l.index(groups)
	}
	return l.ordered[l.ends[group-1]:l.ends[group]]
}

func (l *flatNumbers) index(groups int) {
	l.ends, l.ordered = startsOf(l.ends, l.groups, groups), grow.Room(l.ordered[:0], len(l.values))[:len(l.values)]
	ends, ordered := l.ends, l.ordered
	for i, group := range l.groups {
		ordered[ends[group]] = l.values[i]
		ends[group]++
	}
}

// addFlat adds a batch to the flat list, unless that would hold too many for its
// groups or some number does not fit.
func (b *Quantiles) addFlat(groups []uint32, n *column.Numbers) bool {
	l := &b.flat
	if len(l.values)+len(groups) > min(fewNumbers*b.groups, maxFlat) || n.Scale > b.scale && len(l.values) > 0 {
		return false
	}
	b.scale, l.ends = max(b.scale, n.Scale), l.ends[:0]
	l.groups, l.values = grow.Room(l.groups, len(groups)), grow.Room(l.values, len(groups))
	if n.Regular && n.Scale == b.scale {
		l.groups = append(l.groups, groups...)
		l.values = append(l.values, n.Ints[:len(groups)]...)
		return true
	}
	before := len(l.values)
	for row, v := range n.Ints[:len(groups)] {
		if scaled, fits := column.Times(v, column.Pow10[b.scale-n.Scale]); fits {
			l.groups = append(l.groups, groups[row])
			l.values = append(l.values, scaled)
		} else if v != column.Missing {
			l.groups, l.values = l.groups[:before], l.values[:before]
			return false
		}
	}
	return true
}

// useMultisets gives every group a multiset from now on.
func (b *Quantiles) useMultisets() {
	if b.inMultisets {
		return
	}
	b.inMultisets = true
	b.Grow(b.groups)
	for i, group := range b.flat.groups {
		b.addUnsorted(group, b.flat.values[i])
	}
	b.flat.reset()
}

// unpacked returns those of a group's numbers that are in no chunk, wide multiset or multiset of floats.
func (b *Quantiles) unpacked(group uint32) []int64 {
	if b.inMultisets {
		return b.multisets[group].unsorted
	}
	return b.flat.of(group, b.groups)
}

// encodeFlat appends a scale, how many unpacked numbers each group has, and those numbers.
func (b *Quantiles) encodeFlat(dst []byte, groups []uint32) []byte {
	counts, values := b.counts[:0], b.ints[:0]
	for _, group := range groups {
		numbers := b.unpacked(group)
		if b.inMultisets && len(numbers) > fewNumbers {
			numbers = nil
		}
		counts = append(counts, int64(len(numbers)))
		for _, v := range numbers { //nolint:staticcheck // they are too few to be worth a call
			values = append(values, v)
		}
	}
	b.counts, b.ints = counts, values
	return wire.AppendInts(wire.AppendInts(wire.AppendUint(dst, b.scale), counts), values)
}

func (b *Quantiles) mergeFlat(r *wire.Reader, groups []uint32) {
	numbers := column.Numbers{Scale: r.UpTo(column.MaxScale), Regular: true}
	b.counts, b.mergingGroups = r.Counts(b.counts, len(groups)), b.mergingGroups[:0]
	for i, count := range b.counts {
		if int(count) > maxFlat-len(b.mergingGroups) {
			r.Fail()
			return
		}
		for range count {
			b.mergingGroups = append(b.mergingGroups, groups[i])
		}
	}
	b.merging = r.Ints(b.merging, len(b.mergingGroups))
	if numbers.Ints = b.merging; len(numbers.Ints) == 0 {
		return
	}
	if slices.Min(numbers.Ints) <= column.Wide {
		r.Fail()
		return
	}
	b.Add(b.mergingGroups, &numbers)
}
