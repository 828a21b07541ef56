// Package radix sorts words, or pairs of them, in linear time. It orders
// both the values behind a percentile and the rows of a result.
package radix

import (
	"math/bits"
	"slices"
)

// A Pair is a sort key and what travels with it.
type Pair struct{ Key, Value uint64 }

const (
	maxDigit = 11 // bits: the counts stay in the first-level cache
	few      = 32 // pairs: insertion beats counting
)

// Sort sorts pairs by Key. It overwrites scratch, which must be as long.
func Sort(pairs, scratch []Pair) {
	if len(pairs) <= few {
		insertionSort(pairs)
		return
	}
	least, greatest, sorted := ^uint64(0), uint64(0), true
	for _, p := range pairs {
		sorted = sorted && p.Key >= greatest
		least, greatest = min(least, p.Key), max(greatest, p.Key)
	}
	if sorted {
		return
	}
	shift := uint(max(bits.Len64(greatest-least)-min(bits.Len(uint(len(pairs))), maxDigit), 0))

	var counts [1 << maxDigit]int
	ends := counts[:(greatest-least)>>shift+1]
	for _, p := range pairs {
		ends[(p.Key-least)>>shift]++
	}
	start := 0
	for digit, count := range ends {
		ends[digit], start = start, start+count
	}
	copy(scratch, pairs)
	for _, p := range scratch[:len(pairs)] {
		end := &ends[(p.Key-least)>>shift]
		pairs[*end] = p
		*end++
	}
	if shift == 0 {
		return
	}
	start = 0
	for _, end := range ends {
		if end-start > 1 {
			Sort(pairs[start:end], scratch[start:end])
		}
		start = end
	}
}

func insertionSort(pairs []Pair) {
	for i := 1; i < len(pairs); i++ {
		p, j := pairs[i], i
		for ; j > 0 && pairs[j-1].Key > p.Key; j-- {
			pairs[j] = pairs[j-1]
		}
		pairs[j] = p
	}
}

// SortInts sorts values. It overwrites scratch, which must be as long. Going
// from the lowest digit up, it takes only as many passes as their span needs.
func SortInts(values, scratch []int64) {
	if len(values) <= 2*few {
		slices.Sort(values)
		return
	}
	least, greatest := values[0], values[0]
	for _, v := range values {
		least, greatest = min(least, v), max(greatest, v)
	}
	span, widest := bits.Len64(uint64(greatest-least)), min(bits.Len(uint(len(values))), maxDigit)
	passes := (span + widest - 1) / widest
	from, to := values, scratch[:len(values)]
	for pass := range passes {
		width := (span + passes - 1) / passes
		sortByDigit(to, from, least, uint(pass*width), 1<<width-1)
		from, to = to, from
	}
	if passes%2 == 1 {
		copy(values, from)
	}
}

// sortByDigit is one pass of SortInts. As a function it has all the registers.
func sortByDigit(to, from []int64, least int64, shift uint, mask uint64) {
	var places [1 << maxDigit]uint32
	shift, mask = shift&63, mask&(1<<maxDigit-1)
	for _, v := range from {
		places[uint64(v-least)>>shift&mask]++
	}
	var start uint32
	for digit, count := range places[:mask+1] {
		places[digit], start = start, start+count
	}
	for _, v := range from {
		place := &places[uint64(v-least)>>shift&mask]
		to[*place] = v
		*place++
	}
}
