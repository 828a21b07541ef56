package worker

import (
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/worker/pool"
)

const bundledFiles = 300

// smallFiles returns a job on files that hold row 0, row 1 and so on, some with more after it.
func smallFiles(t *testing.T, more map[int]string) Job {
	texts := make([]string, bundledFiles)
	for i := range texts {
		texts[i] = header + rows(i, i+1) + more[i]
	}
	job := newJob(files(t, texts...)...)
	job.RangeSize = 0
	return job
}

func TestSmallFilesShareTasks(t *testing.T) {
	job := smallFiles(t, nil)
	others := files(t, "", header, "n;key\n300;k01", gzipped(header+rows(301, 302)), header+rows(302, 9000), `{"key":"k04","n":9000}`)
	for i, name := range others {
		job.Inputs = slices.Insert(job.Inputs, 10+7*i, name)
	}
	if s := expect(t, job, answer(9001)); s.Pool.Tasks > bundledFiles/4 {
		t.Errorf("%d tasks", s.Pool.Tasks)
	}
	job.Pool.Chaos = 0.4
	expect(t, job, answer(9001))
}

func TestBundledFilesKeepTheirNames(t *testing.T) {
	job := smallFiles(t, nil)
	job.Query = aggregate.Query{By: []string{"_file"}, Stats: []string{"sum(n)"}, Where: "n in (41, 42)"}
	expect(t, job, "["+job.Inputs[41]+" 41]\n["+job.Inputs[42]+" 42]\n")
}

func TestBadRowsInABundle(t *testing.T) {
	job := smallFiles(t, map[int]string{40: "k,first,\n", 41: "k,second,\n", 250: "k,third,\n"})
	_, _, err := try(t, job)
	expectBadRow(t, err, job.Inputs[40], 3)

	var rejects strings.Builder
	job.SkipBad, job.Rejects = true, &rejects
	s := expect(t, job, answer(bundledFiles))
	if rejects.String() != "k,first,\nk,second,\nk,third,\n" || len(s.Skipped) != 3 {
		t.Fatalf("rejects %q, skipped %v", rejects.String(), s.Skipped)
	}
	expectBadRow(t, s.Skipped[1], job.Inputs[41], 3)
}

func TestLostBundleListsEachOfItsFiles(t *testing.T) {
	job := faulty(smallFiles(t, map[int]string{40: poison}), pool.KeepGoing, fault{syscall.SIGKILL, 3})
	got, s, err := try(t, job)
	if err != nil || len(s.Missing) < 2 {
		t.Fatalf("got %v, and missing %v", err, s.Missing)
	}
	rest := newJob(slices.DeleteFunc(job.Inputs, func(name string) bool {
		return slices.ContainsFunc(s.Missing, func(m MissingRange) bool { return m.File == name })
	})...)
	expect(t, rest, got)
}
