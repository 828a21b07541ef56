package tally

import (
	"slices"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/internal/wire"
)

// A wideBag holds a group's numbers that are too long for a chunk.
type wideBag struct {
	runs  []wideRun
	swept bool // the runs are in order, with no repeats
}

type wideRun struct {
	number decimal.Decimal
	count  int64
}

func (b *Bags) addWide(group uint32, run wideRun) {
	bag := b.wide.need(group)
	if len(bag.runs) == cap(bag.runs) {
		if len(bag.runs) >= plentyFresh {
			bag.sweep()
		}
		bag.runs = roomIn(b, bag.runs, max(len(bag.runs), 1))
	}
	bag.runs, bag.swept = append(bag.runs, run), false
}

func (w *wideBag) sweep() {
	if w.swept {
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
	w.runs, w.swept = united, true
}

// encodeWideBag leaves the sorting to whoever reads the bag in the end.
func encodeWideBag(dst []byte, bag *wideBag) []byte {
	dst = wire.AppendUint(dst, len(bag.runs))
	for _, run := range bag.runs {
		dst = wire.AppendUint(run.number.Encode(dst), run.count)
	}
	return dst
}
