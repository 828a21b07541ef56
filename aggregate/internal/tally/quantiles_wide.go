package tally

import (
	"slices"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/internal/wire"
)

// A wideMultiset holds a group's numbers that are too long for a chunk.
type wideMultiset struct {
	runs   []wideRun
	sorted bool // the runs are in order, with no repeats
}

type wideRun struct {
	number decimal.Decimal
	count  int64
}

func (b *Quantiles) addWide(group uint32, run wideRun) {
	multiset := b.wide.need(group)
	if len(multiset.runs) == cap(multiset.runs) {
		if len(multiset.runs) >= maxUnsortedIfLarge {
			multiset.sort()
		}
		multiset.runs = roomIn(b, multiset.runs, max(len(multiset.runs), 1))
	}
	multiset.runs, multiset.sorted = append(multiset.runs, run), false
}

func (w *wideMultiset) sort() {
	if w.sorted {
		return
	}
	slices.SortFunc(w.runs, func(a, b wideRun) int { return a.number.Cmp(b.number) })
	united := w.runs[:0]
	for _, run := range w.runs {
		if last := len(united) - 1; last >= 0 && united[last].number.Cmp(run.number) == 0 {
			united[last].count += run.count
		} else {
			united = append(united, run)
		}
	}
	w.runs, w.sorted = united, true
}

// encodeWideMultiset leaves the sorting to whoever reads the multiset in the end.
func encodeWideMultiset(dst []byte, multiset *wideMultiset) []byte {
	dst = wire.AppendUint(dst, len(multiset.runs))
	for _, run := range multiset.runs {
		dst = wire.AppendUint(run.number.Encode(dst), run.count)
	}
	return dst
}
