package worker

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/iotest"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/budget"
	"github.com/rowfold/rowfold/merge/report"
	"github.com/rowfold/rowfold/worker/pool"
)

func TestAnyWorkersAndRanges(t *testing.T) {
	const n = 5000
	eachSource(t, header+rows(0, n), func(t *testing.T, newJob func() Job) {
		for _, c := range []struct {
			workers int
			size    int64
		}{{1, 0}, {1, 997}, {2, 64 << 10}, {3, 301}, {7, 4096}} {
			job := newJob()
			job.Pool.Max, job.RangeSize = c.workers, c.size
			s := expect(t, job, answer(n))
			if s.Rows != (aggregate.Rows{Read: n, Used: n}) || s.Bytes != int64(len(rows(0, n))) || s.Pool.Workers > c.workers {
				t.Errorf("%+v: summary %+v", c, s)
			}
		}
	})
}

func TestEveryFormatInRangesOfOneByte(t *testing.T) {
	for name, line := range map[string]string{
		"csv":    "k%02d,%d\r\n",
		"tsv":    "k%02d\t%d\n",
		"pairs":  "k%02d;%d\n",
		"jsonl":  `{"key":"k%02d","value":%d}` + "\n",
		"logfmt": "key=k%02d value=%d\n",
	} {
		t.Run(name, func(t *testing.T) {
			var text []byte
			for n := range 40 {
				text = fmt.Appendf(text, line, n%13, n)
			}
			eachSource(t, strings.TrimSpace(string(text)), func(t *testing.T, newJob func() Job) {
				job := newJob()
				job.Query.Stats, job.RangeSize = []string{"count,sum(value)"}, 1
				expect(t, job, answer(40))
			})
		})
	}
}

func TestMixedInputs(t *testing.T) {
	job := newJob(files(t, "", header+rows(0, 900), gzipped(header+rows(900, 5000)), header, gzipped(""), "n;key\n5000;k08")...)
	job.Inputs, job.Read.Stdin = append(job.Inputs, "-"), strings.NewReader(header+rows(5001, 6000))
	expect(t, job, answer(6000))
}

func TestEmptyFirstInputLeavesNamesToTheNext(t *testing.T) {
	job := newJob(files(t, "", gzipped(""), "\n", gzipped("a,b,a-b\n5,3,x\n"))...)
	job.Query = aggregate.Query{By: []string{"a-b"}}
	expect(t, job, "[x 1]\n")
}

func TestEmptyInput(t *testing.T) {
	for _, text := range []string{"", "\n\n", header} {
		eachSource(t, text, func(t *testing.T, newJob func() Job) { expect(t, newJob(), "") })
	}
}

func TestTinyFileStartsOneWorker(t *testing.T) {
	job := Job{Inputs: files(t, header+rows(0, 9)), Query: countAndSum, Pool: &pool.Settings{Max: 8}}
	if s := expect(t, job, answer(9)); s.Pool.Started != 1 {
		t.Errorf("started %d workers", s.Pool.Started)
	}
}

func TestWrongGuessesAreRedone(t *testing.T) {
	for _, line := range []string{"k00,1000000,decoy\n", "k00,no number,decoy\n"} {
		text := header + rows(0, 500) + decoy(500, line) + rows(501, 900) + decoy(900, line) + rows(901, 1000)
		eachSource(t, text, func(t *testing.T, newJob func() Job) {
			job := newJob()
			job.RangeSize = 120 << 10
			if s := expect(t, job, answer(1000)); strings.HasSuffix(t.Name(), "file") && s.Redone == 0 {
				t.Error("no guess was wrong, so nothing was tested")
			}

			var rejects strings.Builder
			job = newJob()
			job.SkipBad, job.Rejects, job.RangeSize = true, &rejects, 50<<10
			if s := expect(t, job, answer(1000)); s.Rows.Skipped > 0 || len(s.Skipped) > 0 || rejects.Len() > 0 {
				t.Errorf("lines inside a cell were skipped: %v", s.Skipped)
			}
		})
	}
}

func TestThousandsOfFilesWithFewDescriptors(t *testing.T) {
	const n = 2000
	texts := make([]string, n)
	for i := range texts {
		if texts[i] = header + rows(i, i+1); i%20 < 2 {
			texts[i] = gzipped(texts[i])
		}
	}
	job := newJob(files(t, texts...)...)
	job.Pool.Max = 32

	var limit syscall.Rlimit
	must(syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit))
	must(syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: 64, Max: limit.Max}))
	defer func() { must(syscall.Setrlimit(syscall.RLIMIT_NOFILE, &limit)) }()
	for _, job.RangeSize = range []int64{0, 8 << 10} {
		expect(t, job, answer(n))
	}
}

func TestMemoryBudget(t *testing.T) {
	eachSource(t, header+rows(0, 60_000), func(t *testing.T, newJob func() Job) {
		job := newJob()
		job.Memory = 1 << 20
		if s := expect(t, job, answer(60_000)); s.Pool.Workers != 1 {
			t.Errorf("%d workers do not fit the budget", s.Pool.Workers)
		}
	})
}

// Replies that wait behind the one that cannot be spilled must be let go of too.
func TestSpillFailsWithRepliesWaiting(t *testing.T) {
	job := newJob("-")
	job.Query.By, job.Memory, job.Read.Stdin = []string{"n"}, 1<<20, strings.NewReader(header+rows(0, 400_000))
	job.Pool.Min, job.Pool.Max, job.TempDir = 6, 6, t.TempDir()+"/absent"
	if _, _, err := try(t, job); !errors.Is(err, syscall.ENOENT) {
		t.Errorf("got %v", err)
	}
}

func TestKeyTooBigForAWorker(t *testing.T) {
	text := strings.Repeat("k;1\n", 20_000) + strings.Repeat("k", 9<<20) + ";1\n" + strings.Repeat("k;1\n", 20_000)
	_, _, err := try(t, Job{Inputs: files(t, text), Memory: 16 << 20})
	if tooBig, ok := errors.AsType[*budget.Error](err); !ok || !tooBig.InWorker {
		t.Errorf("got %v", err)
	}
}

// A silence is a stream that calls reached, and then gives nothing until it is closed.
type silence struct {
	reached func()
	closed  chan struct{}
}

func (s silence) Read([]byte) (int, error) {
	s.reached()
	<-s.closed
	return 0, io.EOF
}

func TestCancelWithSilentInput(t *testing.T) {
	for _, before := range []string{"", header + rows(0, 20_000)} {
		check := watchLeaks(t)
		ctx, cancel := context.WithCancelCause(t.Context())
		cause := errors.New("enough")
		rest := silence{func() { cancel(cause) }, make(chan struct{})}
		job := newJob("-")
		job.Read.Stdin = io.MultiReader(strings.NewReader(before), rest)
		if result, _, err := Run(ctx, job); result != nil || !errors.Is(err, cause) {
			t.Errorf("after %d bytes: got %v", len(before), err)
		}
		close(rest.closed)
		check()
	}
}

func TestBadRowDoesNotWaitForSilentInput(t *testing.T) {
	defer watchLeaks(t)()
	rest := silence{func() {}, make(chan struct{})}
	defer close(rest.closed)
	job := newJob(files(t, header+rows(0, 3)+poison)[0], "-")
	job.Read.Stdin = rest
	_, _, err := Run(t.Context(), job)
	expectBadRow(t, err, job.Inputs[0], 5)
}

func TestBrokenStreamIsNoShortAnswer(t *testing.T) {
	text, broken := header+rows(0, 20_000), errors.New("cable cut")
	job := newJob("-")
	job.Read.Stdin = io.MultiReader(strings.NewReader(text), iotest.ErrReader(broken))
	if _, _, err := try(t, job); !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}

	packed := gzipped(text)
	job = newJob(files(t, packed[:len(packed)-100])...)
	job.SkipBad, job.Pool.Policy = true, pool.KeepGoing
	if _, _, err := try(t, job); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %v", err)
	}
}

func TestWrongJobs(t *testing.T) {
	names := files(t, header+rows(0, 9))
	for name, c := range map[string]struct {
		spoil func(*Job)
		want  error
	}{
		"no inputs":         {func(j *Job) { j.Inputs = nil }, ErrJob},
		"stdin twice":       {func(j *Job) { j.Inputs = []string{"-", names[0], "-"} }, ErrJob},
		"negative size":     {func(j *Job) { j.RangeSize = -1 }, ErrJob},
		"rejects alone":     {func(j *Job) { j.Rejects = io.Discard }, ErrJob},
		"no such shard":     {func(j *Job) { j.Shard = Shard{Index: 3, Count: 2} }, ErrJob},
		"start out of file": {func(j *Job) { j.Shard = Shard{Index: 2, Count: 2, Start: 1 << 20} }, ErrJob},
		"shard of stdin":    {func(j *Job) { j.Inputs, j.Shard = []string{"-"}, Shard{Index: 1, Count: 2} }, ErrJob},
		"unknown encoding":  {func(j *Job) { j.Read.Encoding = "runes" }, ErrJob},
		"certain chaos":     {func(j *Job) { j.Pool.Chaos = 1 }, ErrJob},
		"unknown field":     {func(j *Job) { j.Query.By = []string{"kye"} }, aggregate.ErrQuery},
		"unknown column":    {func(j *Job) { j.Order.Sort = "nope" }, aggregate.ErrQuery},
		"missing file":      {func(j *Job) { j.Inputs = []string{names[0], names[0] + "x"} }, fs.ErrNotExist},
	} {
		job := newJob(names...)
		job.Read.Stdin = strings.NewReader("")
		c.spoil(&job)
		if _, s, err := try(t, job); !errors.Is(err, c.want) || s.Pool.Tasks > 0 {
			t.Errorf("%s: got %v after %d ranges", name, err, s.Pool.Tasks)
		}
	}
}

func TestProgressReachesTheTotal(t *testing.T) {
	job := newJob(files(t, header+rows(0, 5000), header, gzipped(header+rows(5000, 9000)))...)
	var size, last int64
	for _, name := range job.Inputs {
		info, err := os.Stat(name)
		must(err)
		size += info.Size()
	}
	job.Progress = func(done, total int64) {
		if done < last || done > total || total != size {
			t.Errorf("%d of %d after %d", done, total, last)
		}
		last = done
	}
	expect(t, job, answer(9000))
	if headers := int64(2 * len(header)); last < size-headers {
		t.Errorf("ended at %d of %d", last, size)
	}
}

func TestTraceHasEveryAttempt(t *testing.T) {
	job := newJob(files(t, header+rows(0, 900)+poison+rows(900, 2000))...)
	job.SkipBad, job.Trace = true, true
	job.Pool.Retries, job.Pool.Env = 1, fault{syscall.SIGKILL, 1}.env()
	s := expect(t, job, answer(2000))
	attempts := slices.DeleteFunc(s.Spans, func(span report.Span) bool { return span.Lane == report.Parent })
	if len(attempts) < s.Pool.Tasks+1 || !slices.ContainsFunc(attempts, func(span report.Span) bool { return span.Death != "" }) {
		t.Errorf("%d ranges and one death gave %+v", s.Pool.Tasks, attempts)
	}
}
