package worker

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/merge/report"
	"github.com/rowfold/rowfold/worker/pool"
)

// oneWorker returns a traced job of many ranges. They are all cut while the
// worker starts, or as it frees their places, so its shifts are long.
func oneWorker(t *testing.T, texts ...string) Job {
	job := newJob(files(t, texts...)...)
	job.Pool.Max, job.Trace = 1, true
	return job
}

func merges(s Summary) (count int) {
	for _, span := range s.Spans {
		if span.Lane == report.Parent && strings.HasPrefix(span.Name, "merge") {
			count++
		}
	}
	return count
}

func TestWorkerSendsGroupsOnceForManyRanges(t *testing.T) {
	const n = 60_000
	for name, texts := range map[string][]string{
		"one file": {header + rows(0, n)},
		"several":  {header + rows(0, 100), header + rows(100, 30_000), header + rows(30_000, n)},
	} {
		if s := expect(t, oneWorker(t, texts...), answer(n)); merges(s) == 0 || merges(s) > s.Pool.Tasks/2 {
			t.Errorf("%s: %d merges for %d ranges", name, merges(s), s.Pool.Tasks)
		}
	}
}

func TestLargeGroupsAreNotKept(t *testing.T) {
	var text strings.Builder
	for n := range 150_000 {
		fmt.Fprintf(&text, "%060d,1\n", n)
	}
	job := oneWorker(t, "key,n\n"+text.String())
	job.Memory, job.RangeSize, job.Order.Top = 32<<20, 256<<10, 1
	if s := expect(t, job, fmt.Sprintf("[%060d 1 1]\n", 0)); merges(s) < 4 || s.Rows.Used != 150_000 {
		t.Errorf("%d merges of %d rows", merges(s), s.Rows.Used)
	}
}

// The ranges that a dead worker had kept are counted again, but their bad rows are not reported again.
func TestDeathCostsOnlyTheShift(t *testing.T) {
	const bad = "k00,no number,\n"
	text := header + rows(0, 50) + bad + rows(50, 9000) + poison + rows(9000, 9100)
	for _, saved := range []bool{false, true} {
		job := faulty(oneWorker(t, text[:len(header)]+rows(9100, 12_000), text), pool.Retry, fault{syscall.SIGKILL, 1})
		var rejects strings.Builder
		if saved {
			job.Rejects = &rejects
		}
		s := expect(t, job, answer(12_000))
		if s.Rows.Skipped != 2 || len(s.Skipped) != 2 || s.Pool.Retries != 1 || saved && rejects.String() != bad+poison {
			t.Errorf("summary %+v, and rejects %q", s, &rejects)
		}
		if folded := len(s.Spans) - merges(s); folded < s.Pool.Tasks+2 || folded > 3*s.Pool.Tasks {
			t.Errorf("%d attempts at %d ranges", folded, s.Pool.Tasks)
		}
	}
}

func TestRefutedGuessSpoilsNoOtherRange(t *testing.T) {
	for _, line := range []string{"k00,1000000,decoy\n", "k00,no number,decoy\n"} {
		job := oneWorker(t, header+rows(0, 40_000)+decoy(40_000, line)+rows(40_001, 60_000))
		job.RangeSize = 100 << 10
		if s := expect(t, job, answer(60_000)); s.Rows.Read != 60_000 {
			t.Errorf("read %d rows", s.Rows.Read)
		}
	}
}

func TestFirstAndLastSurviveDeathsInShifts(t *testing.T) {
	const n = 13 * 1500
	var want strings.Builder
	for key := range 13 {
		fmt.Fprintf(&want, "[k%02d %d %d %d]\n", key, key, n-13+key, n/2+key-6)
	}
	job := newJob(files(t, gzipped(header+rows(0, 6000)), header+rows(6000, 6010), gzipped(header+rows(6010, 12_000)), header+rows(12_000, n))...)
	job.Query = aggregate.Query{By: []string{"key"}, Stats: []string{"first(n),last(n),median(n + 0.5)"}}
	job.Pool.Max, job.RangeSize = 3, 2<<10
	for _, job.Pool.Chaos = range []float64{0, 0.03, 0.3} {
		expect(t, job, want.String())
	}
}

func TestWorkersAreAsManyAsTheInputRepays(t *testing.T) {
	job := newJob(files(t, header+rows(0, 150_000))...)
	job.Pool.Max, job.RangeSize = 64, 0
	if s := expect(t, job, answer(150_000)); !slices.Contains([]int{2, 3, 4}, s.Pool.Started) {
		t.Errorf("started %d workers for %d bytes", s.Pool.Started, s.Bytes)
	}
}
