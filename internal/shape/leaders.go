package shape

import (
	"bytes"
	"slices"
)

// leaders spares a sort most of the rows that cannot be among the top of their
// series, while the series are few enough to remember. It is for one goroutine.
type leaders struct {
	top    int
	room   int64 // bytes
	series map[string]*leadingKeys
}

type leadingKeys struct {
	keys  [][]byte
	bound []byte // once it is set, so many keys have been at most this one
}

// wants says whether a row may be among the top. The key orders it within its series.
func (l *leaders) wants(series, key []byte) bool {
	const overhead = 64 // bytes, of a key or a series
	best := l.series[string(series)]
	switch {
	case best != nil && best.bound != nil && bytes.Compare(key, best.bound) > 0:
		return false
	case l.room <= 0:
		return true
	case best == nil:
		best = new(leadingKeys)
		l.series[string(series)], l.room = best, l.room-int64(len(series)+overhead)
	}
	best.keys, l.room = append(best.keys, bytes.Clone(key)), l.room-int64(len(key)+overhead)
	if len(best.keys)/2 == l.top {
		slices.SortFunc(best.keys, bytes.Compare)
		for _, dropped := range best.keys[l.top:] {
			l.room += int64(len(dropped) + overhead)
		}
		best.keys, best.bound = best.keys[:l.top], best.keys[l.top-1]
	}
	return true
}
