package shape

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/internal/typed"
)

// maxFilled is the most rows that filling may make. One stray time could otherwise ask for billions.
const maxFilled = 10_000_000

// fill adds a group of no rows for each bucket or bin of a key, from the first to
// the last, that any combination of the other keys lacks. Buckets reach to the ends of the query's period.
func (s *shaper) fill(in stream, key int) (stream, error) {
	others := without(s.keys(), key)
	sorted, err := s.sort(in, plainOrder(append(slices.Clone(others), key)))
	if err != nil {
		return in, err
	}
	edges, err := s.edges(sorted, others, key)
	if err != nil {
		return in, err
	}
	return stream{in.kinds, 1, func(visit visitor) error {
		out, w := s.newOutput(in.kinds, visit), sorted.walk(others)
		var first typed.Page               // the first row of the series, for its other keys
		if len(others) == 0 && w.ended() { // there is one series even so
			for edge := range edges {
				out.Columns[key].AppendNumber(edge)
				s.addEmpty(out, nil)
			}
		}
		for w.nextSeries() && out.err == nil {
			first.Reset(in.kinds)
			first.AppendRow(&w.page, w.row)
			for edge := range edges {
				if first.Columns[key].IsMissing(0) { // as missing sorts last, the series has no bucket at all
					break
				}
				present := false
				for ; w.inSeries() && !w.column(key).IsMissing(w.row) && w.column(key).Number(w.row).Cmp(edge) <= 0; w.advance() {
					present = w.column(key).Number(w.row).Cmp(edge) == 0
					w.copyRow(out)
				}
				if !present {
					out.Columns[key].AppendNumber(edge)
					s.addEmpty(out, &first)
				}
			}
			for ; w.inSeries(); w.advance() {
				w.copyRow(out)
			}
		}
		return cmp.Or(w.err, out.flush())
	}}, nil
}

// addEmpty adds a group of no rows to a series. The caller has appended the key that sets it apart.
func (s *shaper) addEmpty(out *output, series *typed.Page) {
	for i := range s.keyCount {
		if c := &out.Columns[i]; c.Len() == out.Rows {
			c.AppendCell(&series.Columns[i], 0)
		}
	}
	out.endRowFrom(s.empty, 0)
}

// edges returns the start of every bucket or bin, or an error if they are too many.
func (s *shaper) edges(sorted *Sorted, others []int, key int) (iter.Seq[decimal.Decimal], error) {
	var bounds [3][]decimal.Decimal // the least and greatest of each sign, which a logbin needs
	series, w := 0, sorted.walk(others)
	for w.nextSeries() {
		if !w.column(key).IsMissing(w.row) {
			series++
		}
		for ; w.inSeries() && !w.column(key).IsMissing(w.row); w.advance() {
			d := w.column(key).Number(w.row)
			switch b := &bounds[1+d.Sign()]; {
			case len(*b) == 0:
				*b = []decimal.Decimal{d, d}
			case d.Cmp((*b)[0]) < 0:
				(*b)[0] = d
			case d.Cmp((*b)[1]) > 0:
				(*b)[1] = d
			}
		}
	}
	if len(others) == 0 {
		series = 1
	}
	present := s.throughPeriod(key, slices.Concat(bounds[:]...))
	if w.err != nil || len(present) == 0 || series == 0 {
		return slices.Values[[]decimal.Decimal](nil), w.err
	}

	edges, err := s.plan.Edges(key, present, maxFilled/series)
	if err != nil || edges != nil {
		return edges, err
	}
	what, stray := "bins", "values"
	if sorted.kinds[key] == typed.Time {
		what, stray = "buckets", "times with --since and --until"
	}
	span := typed.Column{Kind: sorted.kinds[key]}
	span.AppendNumber(present[0])
	span.AppendNumber(present[len(present)-1])
	return nil, fmt.Errorf("filling in the %[1]s from %[2]s to %[3]s would make over the limit of %[4]d rows; widen the %[1]s, or filter out stray %[5]s",
		what, span.Format(nil, 0, s.plan.Location()), span.Format(nil, 1, s.plan.Location()), maxFilled, stray)
}

// throughPeriod adds the first and last buckets of the period to some that are present, if those do not reach
// so far. A bucket that the period cuts is not added, as it may have had rows in its other part.
func (s *shaper) throughPeriod(key int, present []decimal.Decimal) []decimal.Decimal {
	first, last := s.plan.WholeBuckets(key)
	from, to := decimal.New(first, 0), decimal.New(last, 0)
	if len(present) == 0 {
		if first > last || s.windowed {
			return nil
		}
		return []decimal.Decimal{from, to}
	}
	if first != math.MaxInt64 && !s.windowed && from.Cmp(present[0]) < 0 {
		present = slices.Insert(present, 0, from)
	}
	if last != math.MinInt64 && to.Cmp(present[len(present)-1]) > 0 {
		present = append(present, to)
	}
	return present
}

func without(columns []int, column int) []int {
	return slices.DeleteFunc(slices.Clone(columns), func(i int) bool { return i == column })
}
