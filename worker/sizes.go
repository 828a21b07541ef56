package worker

import "github.com/rowfold/rowfold/internal/handle"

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

// largestRange returns the most that a range of an input should hold.
func (r *run) largestRange(in *input) int64 {
	switch {
	case in.Streamed:
		return streamRange
	case in.Remote:
		return remoteRange
	case in.facts.Pairs:
		return pairsRange
	case r.smallReplies.Load():
		return usualRange
	}
	return cautiousRange
}

// rangeSize returns the size of the next range of an input, given how much of it remains.
func (r *run) rangeSize(in *input) func(remaining int64) int64 {
	fits := r.budget.LargestRange(r.workers, handle.Get(r.plan).Tallies())
	if r.RangeSize > 0 {
		return func(int64) int64 { return min(r.RangeSize, fits) }
	}
	workers := int64(r.workers)
	inLaterInputs := r.share.After(in.place)
	return func(remaining int64) int64 {
		most := min(r.largestRange(in), fits)
		if in.Streamed {
			return most
		}
		least := min(max((r.share.To-r.share.From)/(64*workers), leastRange), most/8)
		return min(max((remaining+inLaterInputs)/(2*workers), least), most)
	}
}
