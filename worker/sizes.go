package worker

import "github.com/rowfold/rowfold/internal/format"

// Each range costs a reply with all its groups, so ranges start large. They
// shrink towards the end, so that the workers finish together.
const (
	leastRange  = 1 << 20
	streamRange = 4 << 20
	remoteRange = 16 << 20
	usualRange  = 64 << 20
	pairsRange  = 256 << 20 // these rows go several times faster

	// cautiousRange stands in for usualRange until replies prove small, since a
	// large reply takes memory in both the worker and the parent.
	cautiousRange = 16 << 20
)

// LargestRange returns the most that a range of an input should hold.
func (r *run) LargestRange(in *input) int64 {
	switch {
	case in.Streamed:
		return streamRange
	case in.Remote():
		return remoteRange
	case in.source.Layout.Format == format.Pairs:
		return pairsRange
	case r.smallReplies.Load():
		return usualRange
	}
	return cautiousRange
}

// rangeSize returns what reader.Cut.Size needs.
func (r *run) rangeSize(in *input) func(remaining int64) int64 {
	fits := r.budget.LargestRange(r.workers, len(r.plan.Result().Needs))
	if r.RangeSize > 0 {
		return func(int64) int64 { return min(r.RangeSize, fits) }
	}
	workers := int64(r.workers)
	inLaterInputs := max(r.share.to-r.share.bases[in.place+1], 0)
	return func(remaining int64) int64 {
		most := min(r.LargestRange(in), fits)
		if in.Streamed {
			return most
		}
		least := min(max((r.share.to-r.share.from)/(64*workers), leastRange), most/8)
		return min(max((remaining+inLaterInputs)/(2*workers), least), most)
	}
}
