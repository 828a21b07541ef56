package worker

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/lawtest"
	"github.com/rowfold/rowfold/reader"
)

// TestRecordsAndHeadersCrossRanges reads, in every way, input whose lines depend on those above them.
func TestRecordsAndHeadersCrossRanges(t *testing.T) {
	const cri = "2026-03-01T08:00:00Z "
	formats := map[string]struct {
		hints  reader.Options
		pieces []string // each has one row, whose n is 1
	}{
		"w3c":     {pieces: []string{"#Fields: k n\na 1\n", "#Fields: n x k\n1 9 a\n" + strings.Repeat("0 9 b\n", 30)}},
		"columns": {pieces: []string{"k  n\na  1\n", "k       n\na       1\n" + strings.Repeat("b       0\n", 30)}},
		"cri": {pieces: []string{
			cri + "stdout F k=a n=1\n", cri + "stdout P k=\n" + strings.Repeat(cri+"stderr F k=b n=0\n", 9) + cri + "stdout P a n\n" + cri + "stdout F =1\n",
		}},
		"multiline": {hints: reader.Options{Multiline: true}, pieces: []string{"k=a n=1\n", "k=a n=1\n" + strings.Repeat("\tat main\n", 30)}},
	}
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.SampledFrom([]string{"w3c", "columns", "cri", "multiline"}).Draw(t, "format")
		f := formats[name]
		pieces := rapid.SliceOfN(rapid.SampledFrom(f.pieces), 1, 12).Draw(t, "pieces")
		text, want := strings.Join(pieces, ""), fmt.Sprintf("a %d\n.", len(pieces))
		job := lawJob(t, lawtest.Format{Hints: f.hints}, dir, aggregate.Query{By: []string{"k"}, Stats: []string{"sum(n)"}, Where: "k != 'b'"}, text)
		job.RangeSize = rapid.Int64Range(20, 300).Draw(t, "range")
		piped, shards := job, []Job{job, job, job}
		piped.Inputs, piped.Read.Stdin = []string{"-"}, strings.NewReader(text)
		for _, job := range []Job{job, piped} {
			if result, _, err := Run(t.Context(), job); firstStatistic(result, err) != want {
				t.Fatalf("%v: got %q, %v; want %q", job.Inputs, firstStatistic(result, err), err, want)
			}
		}
		for i := range shards {
			shards[i].Shard = Shard{Index: i + 1, Count: len(shards)}
		}
		// Shards may ask to be redone from a true start, or refuse a header that they cannot find.
		result, err := mergeJobs(t, shards...)
		if mayRefuse := name == "cri" || name == "columns"; (err == nil || !mayRefuse) && firstStatistic(result, err) != want {
			t.Fatalf("in shards: got %q, %v; want %q", firstStatistic(result, err), err, want)
		}
	})
}
