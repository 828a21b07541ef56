package shape

import (
	"bytes"
	"slices"
)

// A topFilter drops, before they are sorted, most of the rows that cannot be among the top
// of their series, while the series are few enough to remember. It is for one goroutine.
type topFilter struct {
	top    int
	room   int64 // bytes
	series map[string]*leastKeys
}

type leastKeys struct {
	keys  [][]byte
	bound []byte // once it is set, so many keys have been at most this one
}

// wants says whether a row may be among the top. The key orders it within its series.
func (f *topFilter) wants(series, key []byte) bool {
	const overhead = 64 // bytes, of a key or a series
	best := f.series[string(series)]
	switch {
	case best != nil && best.bound != nil && bytes.Compare(key, best.bound) > 0:
		return false
	case f.room <= 0:
		return true
	case best == nil:
		best = new(leastKeys)
		f.series[string(series)], f.room = best, f.room-int64(len(series)+overhead)
	}
	best.keys, f.room = append(best.keys, bytes.Clone(key)), f.room-int64(len(key)+overhead)
	if len(best.keys)/2 == f.top {
		slices.SortFunc(best.keys, bytes.Compare)
		for _, dropped := range best.keys[f.top:] {
			f.room += int64(len(dropped) + overhead)
		}
		best.keys, best.bound = best.keys[:f.top], best.keys[f.top-1]
	}
	return true
}
