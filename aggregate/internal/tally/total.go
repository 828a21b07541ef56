package tally

import (
	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/aggregate/internal/cell"
	"github.com/rowfold/rowfold/aggregate/internal/column"
)

// A Total is the count, sum, least and greatest of some numbers.
type Total struct {
	Count         int64
	Sum, Min, Max decimal.Decimal
}

func (t *Total) add(o *Total) {
	if t.Count == 0 {
		*t = *o
		return
	}
	t.Count += o.Count
	t.Sum = t.Sum.Add(o.Sum)
	if o.Min.Cmp(t.Min) < 0 {
		t.Min = o.Min
	}
	if o.Max.Cmp(t.Max) > 0 {
		t.Max = o.Max
	}
}

func widen(c cell.Cell, scale int) Total {
	return Total{c.Count, decimal.New(c.Sum, scale), decimal.New(c.Min(), scale), decimal.New(c.Max, scale)}
}

// A wideTotal is a Total with some of its sum set aside. The squares of long floats
// fit in 128 bits only at their own scales, so those of one scale are added up
// first, and a costly big number is made once in thousands of rows.
type wideTotal struct {
	parts             column.PartsSum
	lowRank, highRank int64
	Total
	aside    []subtotal // by scale
	isRanked bool
}

type subtotal struct {
	count int
	sum   decimal.Decimal
}

func (w *wideTotal) addNumber(d decimal.Decimal, extremes bool) {
	const ordinaryScale, mostScales, mostAside = 24, 17, 8 << 10 // an odd count, as the scales of squares are even
	if w.Count == 0 || extremes && d.Cmp(w.Min) < 0 {
		w.Min = d
	}
	if w.Count == 0 || extremes && d.Cmp(w.Max) > 0 {
		w.Max = d
	}
	w.Count++
	if scale := d.Scale(); max(scale, w.Sum.Scale()) > ordinaryScale && w.Count > mostScales {
		if w.aside == nil {
			w.aside = make([]subtotal, mostScales)
		}
		s := &w.aside[scale%mostScales]
		if s.count == mostAside || s.sum.Scale() != scale {
			w.Sum, *s = w.Sum.Add(s.sum), subtotal{sum: decimal.New(0, scale)}
		}
		s.count, s.sum = s.count+1, s.sum.Add(d)
		return
	}
	w.Sum = w.Sum.Add(d)
}

// addWide folds in the Wide rows of a batch.
func (t *Totals) addWide(groups []uint32, n *column.Numbers) {
	for row, group := range groups {
		if n.Ints[row] != column.Wide {
			continue
		}
		w := t.wide.find(group) // which is inlined, as need is not
		if w == nil {
			w = t.wide.need(group)
		}
		parts := n.PartsAt(row)
		if parts == nil || t.Extremes && !w.encloses(parts.Rank()) {
			w.addNumber(n.At(row), t.Extremes)
			continue
		}
		w.Count++
		w.parts.Add(parts)
	}
}

// encloses says whether a rank is between two earlier ones, so that its number is no extreme. If not, it notes it.
func (w *wideTotal) encloses(rank int64) bool {
	if w.lowRank < rank && rank < w.highRank {
		return true
	}
	if !w.isRanked {
		w.isRanked, w.lowRank, w.highRank = true, rank, rank
	}
	w.lowRank, w.highRank = min(w.lowRank, rank), max(w.highRank, rank)
	return false
}

func (w *wideTotal) sum() decimal.Decimal {
	sum := w.parts.AddTo(w.Sum)
	for _, s := range w.aside {
		sum = sum.Add(s.sum)
	}
	return sum
}
