package worker

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/worker/internal/protocol"
)

func TestFirstBadRowOfAnInput(t *testing.T) {
	good := header + rows(0, 500) + decoy(500, poison) + rows(501, 3000)
	eachSource(t, good+strings.Repeat(poison+rows(0, 20), 200), func(t *testing.T, newJob func() Job) {
		for _, size := range []int64{0, 3000, 120 << 10} {
			job := newJob()
			job.RangeSize, job.Pool.Max, job.Pool.Retries = size, 4, 2
			_, s, err := try(t, job)
			expectBadRow(t, err, job.Inputs[0], nextLine(good))
			if s.Pool.Retries > 0 {
				t.Error("a bad row was retried")
			}
		}
	})
}

// Each later input fails far sooner than the first that is at fault.
func TestFirstErrorOfManyInputs(t *testing.T) {
	good := header + rows(0, 20_000)
	quick := header + rows(0, 3) + poison
	for name, later := range map[string]string{
		"bad row":        quick,
		"packed bad row": gzipped(quick),
		"cut short":      gzipped(good)[:50],
		"not text":       "PK\x03\x04",
	} {
		t.Run(name, func(t *testing.T) {
			eachSource(t, good+poison, func(t *testing.T, newJob func() Job) {
				job, others := newJob(), files(t, gzipped(header+rows(0, 100)), later, later)
				job.Inputs, job.Pool.Max = []string{others[0], job.Inputs[0], others[1], others[2]}, 3
				_, _, err := try(t, job)
				expectBadRow(t, err, job.Inputs[1], nextLine(good))
			})
		})
	}
}

func TestBadRowComesBeforeALaterBreak(t *testing.T) {
	good := header + rows(0, 9000)
	packed := gzipped(good + poison + rows(0, 500))
	job := newJob(files(t, packed[:len(packed)-20])...)
	_, _, err := try(t, job)
	expectBadRow(t, err, job.Inputs[0], nextLine(good))
}

func TestSkippedRowsComeInOrder(t *testing.T) {
	const inputs, perInput, gap = 4, 3, 1500
	var texts []string
	var lines []int64
	var wantRejects strings.Builder
	for i := range inputs {
		text := header
		for j := i * perInput; j < (i+1)*perInput; j++ {
			text += rows(j*gap, (j+1)*gap)
			bad := fmt.Sprintf("k00,bad %d,\"in\nquotes\"\n", j)
			lines, text = append(lines, nextLine(text)), text+bad
			wantRejects.WriteString(bad)
		}
		if i%2 == 0 {
			text = gzipped(text)
		}
		texts = append(texts, text)
	}

	var rejects strings.Builder
	for _, w := range []io.Writer{nil, &rejects} {
		job := newJob(files(t, texts...)...)
		job.SkipBad, job.Rejects, job.Pool.Max, job.Pool.Chaos = true, w, 4, 0.1
		s := expect(t, job, answer(inputs*perInput*gap))
		if s.Rows.Skipped != inputs*perInput || len(s.Skipped) != protocol.SkippedShown {
			t.Fatalf("skipped %d, and showed %v", s.Rows.Skipped, s.Skipped)
		}
		for i, bad := range s.Skipped {
			expectBadRow(t, bad, job.Inputs[i/perInput], lines[i])
		}
	}
	if rejects.String() != wantRejects.String() {
		t.Errorf("rejects:\n%s", &rejects)
	}
}

func TestRejectsThatCannotBeSavedFailTheRun(t *testing.T) {
	r, w := io.Pipe()
	must(r.Close())
	job := newJob(files(t, header+rows(0, 2000), header+rows(0, 3)+poison)...)
	job.SkipBad, job.Rejects = true, w
	if _, _, err := try(t, job); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}

func TestFieldMayBeInOnlyTheLastRecord(t *testing.T) {
	job := newJob(files(t, "key=k\n", strings.Repeat(`{"key":"k"}`+"\n", 9000)+`{"rare":5}`, "")...)
	job.Query = aggregate.Query{Stats: []string{"sum(rare)"}}
	expect(t, job, "[5]\n")

	job.Query.Stats = []string{"sum(rarer)"}
	if _, _, err := try(t, job); !errors.Is(err, aggregate.ErrQuery) {
		t.Errorf("got %v", err)
	}
	job.Order.AllowAbsent = true
	expect(t, job, "[]\n")
}
