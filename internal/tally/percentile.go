package tally

import (
	"sort"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/internal/grow"
)

type answer struct {
	number decimal.Decimal
	known  bool
}

// Seal works out every group's percentiles.
func (b *Bags) Seal() {
	b.answers = grow.Zeroed(b.answers[:0], len(b.bags)*len(b.Shares))
	var lists []sortedList
	for id := 1; id < len(b.bags); id++ {
		lists = b.sortedLists(lists[:0], uint32(id))
		if count := accumulate(lists); count > 0 {
			for i, share := range b.Shares {
				b.answers[id*len(b.Shares)+i] = answer{percentile(lists, count, share), true}
			}
		}
	}
}

// Percentile returns what Seal found for one of the Shares, and whether the
// group had any numbers.
func (b *Bags) Percentile(group uint32, share int) (decimal.Decimal, bool) {
	if i := int(group)*len(b.Shares) + share; i < len(b.answers) {
		return b.answers[i].number, b.answers[i].known
	}
	return decimal.Decimal{}, false
}

// A sortedList is distinct numbers in rising order, as integers or in full.
type sortedList struct {
	values   []int64
	scale    int
	floating bool
	wide     []wideRun

	counts []int64 // after accumulate, each includes those before it
}

func (l *sortedList) at(i int) decimal.Decimal {
	switch {
	case l.wide != nil:
		return l.wide[i].number
	case l.floating:
		return fromFloating(l.values[i])
	}
	return decimal.New(l.values[i], l.scale)
}

// sortedLists appends a list for each form that a group's numbers are in.
func (b *Bags) sortedLists(lists []sortedList, group uint32) []sortedList {
	b.pack(group)
	scale, moved := b.unite(group)
	if moved {
		b.replaceChunks(group, scale)
		b.unite(group)
	}
	if len(b.runs.values) > 0 {
		lists = append(lists, sortedList{values: b.runs.values, counts: b.runs.counts, scale: scale, floating: b.holdsFloating})
	}
	if wide := b.wide.find(group); wide != nil {
		wide.sweep()
		list := sortedList{wide: wide.runs}
		for _, run := range wide.runs {
			list.counts = append(list.counts, run.count)
		}
		lists = append(lists, list)
	}
	if b.floats != nil && int(group) < len(b.floats.bags) {
		return b.floats.sortedLists(lists, group)
	}
	return lists
}

// accumulate returns the count of all the numbers, which is below zero if a
// damaged result's counts overflow.
func accumulate(lists []sortedList) (total int64) {
	var union int64
	for _, list := range lists {
		var count int64
		for i, n := range list.counts {
			count += n
			list.counts[i], union = count, union|count|n
		}
		total += count
		union |= total
	}
	return min(total, union)
}

// percentile returns the number a share of the way through the sorted numbers,
// on the straight line between its two neighbours.
func percentile(lists []sortedList, count int64, share decimal.Decimal) decimal.Decimal {
	place := decimal.New(count-1, 0).Mul(share)
	rank, _ := place.Floor().Scaled(0)
	below, above := ofRank(lists, rank), ofRank(lists, min(rank+1, count-1))
	return below.Add(above.Sub(below).Mul(place.Sub(place.Floor())))
}

// ofRank returns the least number that has more than rank numbers up to it.
func ofRank(lists []sortedList, rank int64) (least decimal.Decimal) {
	found := false
	for own := range lists {
		list := &lists[own]
		i := sort.Search(len(list.counts), func(i int) bool {
			count := list.counts[i]
			for other := range lists {
				if other != own {
					count += lists[other].countUpTo(list.at(i))
				}
			}
			return count > rank
		})
		if i < len(list.counts) && (!found || list.at(i).Cmp(least) < 0) {
			least, found = list.at(i), true
		}
	}
	return least
}

func (l *sortedList) countUpTo(d decimal.Decimal) int64 {
	if i := sort.Search(len(l.counts), func(i int) bool { return l.at(i).Cmp(d) > 0 }); i > 0 {
		return l.counts[i-1]
	}
	return 0
}
