package worker

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/rowfold/rowfold/internal/source"
)

// Whatever the cuts, the order of replies and the nonsense that a wrong guess
// yields, the accepted claims run from true boundary to true boundary with no gap.
func TestProofAcceptsEachRecordOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		contexts := rapid.SampledFrom([]string{"", "", "a", "b"})
		truth := []source.Boundary{{}}
		for _, length := range rapid.SliceOfN(rapid.Int64Range(1, 9), 1, 30).Draw(t, "records") {
			truth = append(truth, source.Boundary{Offset: truth[len(truth)-1].Offset + length, Context: contexts.Draw(t, "context")})
		}
		end := truth[len(truth)-1]
		read := func(c *claim[int]) source.Boundary {
			if !slices.Contains(truth, c.from) {
				return source.Boundary{Offset: c.limit + rapid.Int64Range(0, 9).Draw(t, "overrun"), Context: contexts.Draw(t, "nonsense")}
			}
			return truth[slices.IndexFunc(truth, func(b source.Boundary) bool { return b.Offset >= c.limit })]
		}

		var p proof[int]
		var inFlight []*claim[int]
		var cut int64
		var covered source.Boundary
		redone := map[*claim[int]]bool{}
		for cut < end.Offset || len(inFlight) > 0 {
			if cut < end.Offset && (len(inFlight) == 0 || rapid.Bool().Draw(t, "cut")) {
				limit := min(cut+rapid.Int64Range(1, 20).Draw(t, "size"), end.Offset)
				inFlight, cut = append(inFlight, p.add(0, cut, limit)), limit
				continue
			}
			i := rapid.IntRange(0, len(inFlight)-1).Draw(t, "reply")
			inFlight[i].outcome, inFlight[i].reached = replied, read(inFlight[i])
			inFlight = slices.Delete(inFlight, i, i+1)
			for c, v := p.judge(); v != undecided; c, v = p.judge() {
				switch {
				case v == refuted && !redone[c]:
					inFlight, redone[c] = append(inFlight, c), true
				case v == accepted && c.from == covered && slices.Contains(truth, c.reached):
					covered = c.reached
				case v != superseded || c.limit > covered.Offset:
					t.Fatalf("verdict %d on %+v, with all before %+v covered", v, c, covered)
				}
			}
		}
		if covered != end || p.proved != end || len(p.open) > 0 {
			t.Fatalf("covered %+v of %+v, with %+v left", covered, end, p)
		}
	})
}

func TestProofGoesOnAfterARangeThatWasGivenUp(t *testing.T) {
	var p proof[string]
	lost, next := p.add("lost", 0, 10), p.add("next", 10, 20)
	lost.outcome, next.outcome, next.reached = givenUp, replied, source.Boundary{Offset: 20}
	for _, want := range []verdict{missing, accepted, undecided} {
		if c, got := p.judge(); got != want {
			t.Fatalf("verdict %d on %+v, want %d", got, c, want)
		}
	}
}
