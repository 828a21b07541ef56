package shape

import (
	"cmp"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/internal/typed"
)

// sums are those of some columns. Decimals add up to the same in any order.
type sums []decimal.Decimal

func (s sums) add(page *typed.Page, places []int, row int) {
	for i, place := range places {
		if c := &page.Columns[place]; !c.IsMissing(row) {
			s[i] = s[i].Add(c.Number(row))
		}
	}
}

// share fills in the sums behind shares, each over the groups that have the same per keys.
func (s *shaper) share(in stream, places, per []int) (stream, error) {
	if len(places) == 0 {
		return in, nil
	}
	terms, err := s.withTerms(in, places)
	if err != nil {
		return in, err
	}
	if len(per) == 0 {
		return shareOfAll(in, terms, places)
	}

	sorted, err := s.sort(terms, plainOrder(per))
	return stream{in.kinds, 1, func(visit visitor) error {
		out, ahead, behind := s.newOutput(in.kinds, visit), sorted.walk(per), sorted.walk(per)
		total := make(sums, len(places))
		for ahead.nextSeries() && behind.nextSeries() && out.err == nil {
			for clear(total); ahead.inSeries(); ahead.advance() {
				total.add(&ahead.page, places, ahead.row)
			}
			for ; behind.inSeries(); behind.advance() {
				for i, place := range places {
					out.Columns[place].AppendNumber(total[i])
				}
				behind.copyRow(out)
			}
		}
		return cmp.Or(ahead.err, behind.err, out.flush())
	}}, err
}

// shareOfAll reads the groups twice, which costs less than keeping them.
func shareOfAll(in, terms stream, places []int) (stream, error) {
	totals := make([]sums, in.cores)
	err := terms.each(func(core int, page *typed.Page) error {
		total := make(sums, len(places)) // the cores' own would share a cache line
		copy(total, totals[core])
		for row := range page.Rows {
			total.add(page, places, row)
		}
		totals[core] = total
		return nil
	})
	all := make(sums, len(places))
	for _, total := range totals {
		for i := range total {
			all[i] = all[i].Add(total[i])
		}
	}
	return withSums(in, places, all), err
}

// withSums gives every group the same sums.
func withSums(in stream, places []int, all sums) stream {
	return in.through(in.kinds, func() step {
		var out typed.Page
		columns := make([]typed.Column, len(places))
		return func(page *typed.Page) (*typed.Page, error) {
			for i := range columns {
				for columns[i].Reset(typed.Number); columns[i].Len() < page.Rows; {
					columns[i].AppendNumber(all[i])
				}
			}
			out = withColumns(out, page, places, columns)
			return &out, nil
		}
	})
}
