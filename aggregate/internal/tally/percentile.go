package tally

import (
	"iter"
	"slices"
	"sort"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/aggregate/internal/column"
	"github.com/rowfold/rowfold/internal/grow"
	"github.com/rowfold/rowfold/internal/sortkey"
	"github.com/rowfold/rowfold/internal/typed"
	"github.com/rowfold/rowfold/internal/wire"
)

type answer struct {
	number decimal.Decimal
	known  bool
}

// Percentiles appends one of the Shares of each of a run of groups.
func (b *Quantiles) Percentiles(out *typed.Column, from, to uint32, share int) {
	if !b.inMultisets && len(b.concluded.items) == 0 {
		b.flatPercentiles(out, from, to, b.Shares[share])
		return
	}
	if b.answered != from || len(b.answers) != int(to-from)*len(b.Shares) {
		b.answer(from, to)
	}
	for i := share; i < len(b.answers); i += len(b.Shares) {
		if b.answers[i].known {
			out.AppendNumber(b.answers[i].number)
		} else {
			out.AppendMissing()
		}
	}
}

// flatPercentiles works in integers wherever they are sure not to overflow.
func (b *Quantiles) flatPercentiles(out *typed.Column, from, to uint32, share decimal.Decimal) {
	const mostPlaces, largest = 6, 1 << 40
	part, _ := share.Scaled(share.Scale())
	unit := column.Pow10[min(share.Scale(), mostPlaces)]
	for group := from; group < to; group++ {
		numbers := b.flat.of(group, b.groups)
		if len(numbers) == 0 {
			out.AppendMissing()
			continue
		}
		sortFew(numbers)
		last := int64(len(numbers) - 1)
		if share.Scale() > mostPlaces || numbers[0] < -largest || numbers[last] > largest {
			out.AppendNumber(percentile(last+1, share, func(rank int64) decimal.Decimal { return decimal.New(numbers[rank], b.scale) }))
			continue
		}
		rank, rest := last*part/unit, last*part%unit
		below, above := numbers[rank], numbers[min(rank+1, last)]
		out.AppendScaled(below*unit+(above-below)*rest, b.scale+share.Scale())
	}
}

// sortFew takes more steps than insertion does, but none is an unpredictable branch.
func sortFew(numbers []int64) {
	if len(numbers) > fewNumbers {
		slices.Sort(numbers)
		return
	}
	for i := 1; i < len(numbers); i++ {
		v := numbers[i]
		for j, other := range numbers[:i] {
			numbers[j], v = min(v, other), max(v, other)
		}
		numbers[i] = v
	}
}

// answer works out all the Shares of a run of groups.
func (b *Quantiles) answer(from, to uint32) {
	b.useMultisets()
	b.answered, b.answers = from, grow.Zeroed(b.answers[:0], int(to-from)*len(b.Shares))
	var lists []sortedList
	for group := from; group < to; group++ {
		answers := b.answers[int(group-from)*len(b.Shares):]
		if concluded := b.concluded.find(group); concluded != nil {
			for i, number := range *concluded {
				answers[i] = answer{number, true}
			}
			continue
		}
		lists = b.sortedLists(lists[:0], group, mostApart)
		if count := accumulate(lists); count > 0 {
			for i, share := range b.Shares {
				answers[i] = answer{percentile(count, share, func(rank int64) decimal.Decimal { return ofRank(lists, rank) }), true}
			}
		}
	}
}

// Each is part of Collector.
func (b *Quantiles) Each(group uint32, yield func(value []byte, count int64)) {
	if !b.inMultisets {
		for _, v := range b.unpacked(group) {
			b.chunk = sortkey.AppendScaled(b.chunk[:0], v, b.scale)
			yield(b.chunk, 1)
		}
		return
	}
	for _, list := range b.sortedLists(nil, group, 0) {
		for i, count := range list.counts {
			b.chunk = sortkey.AppendNumber(b.chunk[:0], list.at(i))
			yield(b.chunk, count)
		}
	}
}

// Conclude is part of Collector.
func (b *Quantiles) Conclude(group uint32, total int64, sorted iter.Seq2[[]byte, int64]) {
	found := map[int64]decimal.Decimal{}
	var wanted []int64
	for _, share := range b.Shares {
		percentile(total, share, func(rank int64) decimal.Decimal {
			wanted = append(wanted, rank)
			return decimal.Decimal{}
		})
	}
	slices.Sort(wanted)
	var seen int64
	for value, count := range sorted {
		for seen += count; len(wanted) > 0 && wanted[0] < seen; wanted = wanted[1:] {
			found[wanted[0]], _ = sortkey.ReadNumber(value)
		}
	}
	answers := b.concluded.need(group)
	for _, share := range b.Shares {
		*answers = append(*answers, percentile(total, share, func(rank int64) decimal.Decimal { return found[rank] }))
	}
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

// mostApart is how many long chunks are quicker to search side by side than to unite.
const mostApart = 4

// sortedLists appends a list for each form that a group's numbers are in, and
// perhaps for each of up to so many chunks.
func (b *Quantiles) sortedLists(lists []sortedList, group uint32, apart int) []sortedList {
	const longChunk = 256 // runs
	b.pack(group)
	multiset := &b.multisets[group]
	if multiset.chunks > apart || multiset.runs < longChunk*multiset.chunks*multiset.chunks {
		scale, moved := b.unite(group)
		if moved {
			b.replaceChunks(group, scale)
			b.unite(group)
		}
		lists = b.appendList(lists, &b.runs, scale)
	} else {
		r := wire.NewReader(multiset.packed)
		for i := range multiset.chunks {
			c := readChunk(r)
			b.apart[i].read(c)
			lists = b.appendList(lists, &b.apart[i], c.scale)
		}
	}
	if wide := b.wide.find(group); wide != nil {
		wide.sort()
		list := sortedList{wide: wide.runs}
		for _, run := range wide.runs {
			list.counts = append(list.counts, run.count)
		}
		lists = append(lists, list)
	}
	if b.floats != nil && int(group) < len(b.floats.multisets) {
		return b.floats.sortedLists(lists, group, apart)
	}
	return lists
}

func (b *Quantiles) appendList(lists []sortedList, r *runs, scale int) []sortedList {
	if len(r.values) == 0 {
		return lists
	}
	return append(lists, sortedList{values: r.values, counts: r.counts, scale: scale, floating: b.holdsFloating})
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
func percentile(count int64, share decimal.Decimal, ofRank func(rank int64) decimal.Decimal) decimal.Decimal {
	place := decimal.New(count-1, 0).Mul(share)
	rank, _ := place.Floor().Scaled(0)
	below, above := ofRank(rank), ofRank(min(rank+1, count-1))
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
