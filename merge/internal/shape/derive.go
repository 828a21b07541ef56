package shape

import (
	"slices"

	"github.com/rowfold/rowfold/internal/blocks"
	"github.com/rowfold/rowfold/internal/typed"
)

// derive fills in the slots that depend on other groups. Shares are of the groups with the same per keys.
func (s *shaper) derive(rows stream, per []int) (_ stream, err error) {
	for _, stage := range s.plan.Stages() {
		var sums []int
		var inSeries, earlierSums []blocks.Derived
		for _, d := range stage {
			switch {
			case d.How == blocks.Sum:
				sums = append(sums, d.Slot)
			case d.FromHow == blocks.Sum && slices.Contains(per, s.bucketKey):
				earlierSums = append(earlierSums, d)
			default:
				inSeries = append(inSeries, d)
			}
		}
		if rows, err = s.share(rows, sums, per); err != nil {
			return rows, err
		}
		if rows, err = s.overTime(rows, inSeries, without(s.keys(), s.bucketKey)); err != nil {
			return rows, err
		}
		// An earlier bucket may have a sum even if it has no group with all the same keys.
		if rows, err = s.overTime(rows, earlierSums, without(per, s.bucketKey)); err != nil {
			return rows, err
		}
	}
	return rows, nil
}

// derivedBy returns the slots that are derived in one way.
func (s *shaper) derivedBy(how blocks.Derivation) (places []int) {
	for _, d := range slices.Concat(s.plan.Stages()...) {
		if d.How == how {
			places = append(places, d.Slot)
		}
	}
	return places
}

// withTerms puts each group's own term in the slots that are to hold sums.
func (s *shaper) withTerms(in stream, places []int) (stream, error) {
	return in.compiled(func(slots []typed.Kind) (blocks.Step, error) {
		terms, err := s.plan.CompileTerms(places, slots)
		if err != nil {
			return terms, err
		}
		kinds := slices.Clone(slots)
		for i, place := range places {
			kinds[place] = terms.Kinds[i]
		}
		var out typed.Page
		return blocks.Step{Kinds: kinds, Apply: func(page *typed.Page) (*typed.Page, error) {
			computed, err := terms.Apply(page)
			out = withColumns(out, page, places, computed.Columns)
			return &out, err
		}}, nil
	})
}

// emptySlots returns the slots of a group that has no rows, which is no share of any sum.
func (s *shaper) emptySlots() stream {
	places := s.derivedBy(blocks.Sum)
	return withSums(streamOf(s.empty), places, slices.Repeat(sums{one}, len(places)))
}

// withColumns returns a view of a page that has other columns in some places. It reuses an earlier view.
func withColumns(view typed.Page, page *typed.Page, places []int, columns []typed.Column) typed.Page {
	view = typed.Page{Columns: append(view.Columns[:0], page.Columns...), Rows: page.Rows, Zone: page.Zone}
	for i, place := range places {
		view.Columns[place] = columns[i]
	}
	return view
}
