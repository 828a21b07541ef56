package worker

import (
	"github.com/rowfold/rowfold/internal/handle"
)

// Each range costs a round trip, and with many keys an answer with all its groups, so
// ranges start large. They shrink towards the end, so that the workers finish together.
const (
	leastRange  = 1 << 20 // to share among workers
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
	case in.Streamed, r.printer != nil:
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
func (f *feeder) rangeSize(in *input) func(remaining int64) int64 {
	fits := f.budget.LargestRange(f.workers, handle.Get(f.plan).Tallies())
	if f.RangeSize > 0 {
		return func(int64) int64 { return min(f.RangeSize, fits) }
	}
	workers := int64(f.mostStarted)
	inLaterInputs := f.share.After(in.place)
	return func(remaining int64) int64 {
		most := min(f.largestRange(in), fits)
		if in.Streamed {
			return most
		}
		// Even the last ranges should take a millisecond or so, if there is that much for each worker.
		each, worthwhile := (f.share.To-f.share.From)/workers, int64(4*leastRange)
		if in.facts.Pairs {
			worthwhile *= 2
		}
		least := min(max(each/64, min(each/4, worthwhile), leastRange/2), most/4)
		return min(max((remaining+inLaterInputs)/(2*workers), least), most)
	}
}
