package worker

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/rowfold/rowfold/reader"
	"github.com/rowfold/rowfold/worker/pool"
)

// poisoned has two poison rows, each well inside a range of its own.
var poisoned = header + rows(0, 700) + poison + rows(700, 4500) + poison + rows(4500, 6000)

func faulty(job Job, policy pool.Policy, f fault) Job {
	job.SkipBad = true
	job.Pool.Policy, job.Pool.Retries, job.Pool.Env = policy, 2, f.env()
	return job
}

func TestDeathsMidRangeChangeNothing(t *testing.T) {
	eachSource(t, poisoned, func(t *testing.T, newJob func() Job) {
		for _, signal := range []syscall.Signal{syscall.SIGKILL, 0} {
			s := expect(t, faulty(newJob(), pool.Retry, fault{signal, 2}), answer(6000))
			if s.Pool.Retries != 4 || s.Rows.Read != 6002 || s.Rows.Skipped != 2 || len(s.Skipped) != 2 {
				t.Errorf("signal %d: summary %+v", signal, s)
			}
		}
	})
}

func TestStalledWorkerIsReplaced(t *testing.T) {
	eachSource(t, header+rows(0, 700)+poison+rows(700, 2000), func(t *testing.T, newJob func() Job) {
		job := faulty(newJob(), pool.Retry, fault{syscall.SIGSTOP, 1})
		job.Pool.StallTimeout, job.Pool.Retries = 200*time.Millisecond, 100 // on a busy machine, sound workers stall too
		if s := expect(t, job, answer(2000)); s.Pool.Retries == 0 {
			t.Error("nothing stalled")
		}
	})
}

func TestChaos(t *testing.T) {
	eachSource(t, header+rows(0, 3000)+decoy(3000, "k00,1,decoy\n")+rows(3001, 6000), func(t *testing.T, newJob func() Job) {
		for retries := 0; retries == 0; {
			job := newJob()
			job.Pool.Chaos, job.RangeSize = 0.4, 32<<10
			retries = expect(t, job, answer(6000)).Pool.Retries
		}
	})
}

func TestDeathsThatEndTheRun(t *testing.T) {
	eachSource(t, poisoned, func(t *testing.T, newJob func() Job) {
		for policy, attempts := range map[pool.Policy]int{pool.Retry: 3, pool.FailFast: 1} {
			_, _, err := try(t, faulty(newJob(), policy, fault{0, attempts}))
			crash, ok := errors.AsType[*pool.TaskError[*task]](err)
			if !ok || len(crash.Attempts) != attempts || !errors.Is(err, pool.ErrCrashed) {
				t.Fatalf("policy %d: got %v", policy, err)
			}
			if text := poisoned[crash.Task.parts[0].Start:crash.Task.parts[0].End]; !strings.Contains(text, poison) {
				t.Errorf("blamed the wrong range: %v", err)
			}
			if !strings.Contains(err.Error(), crash.Task.String()) || !strings.Contains(err.Error(), "poisoned") {
				t.Errorf("the message lacks the range or the worker's last words: %v", err)
			}
		}
	})
}

func TestKeepGoingLosesExactlyWhatItLists(t *testing.T) {
	eachSource(t, poisoned, func(t *testing.T, newJob func() Job) {
		got, s, err := try(t, faulty(newJob(), pool.KeepGoing, fault{syscall.SIGKILL, 3}))
		if err != nil || len(s.Missing) != 2 || !errors.Is(s.Missing[0].Err, pool.ErrCrashed) {
			t.Fatalf("got %v, and missing %v", err, s.Missing)
		}
		first, second := s.Missing[0], s.Missing[1]
		job := newJob()
		job.Inputs = files(t, poisoned[:first.Start]+poisoned[first.End:second.Start]+poisoned[second.End:])
		expect(t, job, got)

		incomplete, _, err := Collect(t.Context(), faulty(newJob(), pool.KeepGoing, fault{syscall.SIGKILL, 3}))
		must(err)
		if _, err := incomplete.WriteTo(io.Discard); err == nil {
			t.Error("it was saved as if it were whole")
		}
	})
}

// meanwhile calls change once, when the job's first range is done.
func meanwhile(job Job, change func() error) Job {
	once := sync.OnceFunc(func() { must(change()) })
	job.Progress = func(int64, int64) { once() }
	return job
}

func appendTo(name, text string) error {
	f, err := os.OpenFile(name, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = f.WriteString(text)
	return errors.Join(err, f.Close())
}

// eachWayToMap runs a test on a file that is named, and on one that is standard input.
func eachWayToMap(t *testing.T, text string, test func(t *testing.T, job Job, name string)) {
	t.Run("named", func(t *testing.T) {
		name := files(t, text)[0]
		test(t, newJob(name), name)
	})
	t.Run("stdin", func(t *testing.T) {
		name, job := files(t, text)[0], newJob("-")
		f, err := os.Open(name)
		must(err)
		defer f.Close()
		job.Read.Stdin = f
		test(t, job, name)
	})
}

func TestFileThatShrinks(t *testing.T) {
	text := header + rows(0, 20_000)
	for _, size := range []int{0, len(text) / 2, len(text) - 3} {
		for _, lenient := range []bool{false, true} {
			t.Run(fmt.Sprint(size, lenient), func(t *testing.T) {
				eachWayToMap(t, text, func(t *testing.T, job Job, name string) {
					if job.SkipBad = lenient; lenient {
						job.Pool.Policy = pool.KeepGoing
					}
					_, s, err := try(t, meanwhile(job, func() error { return os.Truncate(name, int64(size)) }))
					if !errors.Is(err, reader.ErrChanged) || s.Pool.Retries > 0 {
						t.Errorf("got %v after %d retries", err, s.Pool.Retries)
					}
				})
			})
		}
	}
}

func TestFileThatIsRewritten(t *testing.T) {
	eachWayToMap(t, header+rows(0, 20_000), func(t *testing.T, job Job, name string) {
		_, _, err := try(t, meanwhile(job, func() error { return os.WriteFile(name, []byte(header+rows(1, 30_000)), 0o600) }))
		if !errors.Is(err, reader.ErrChanged) {
			t.Errorf("got %v", err)
		}
	})
}

func TestFileThatGrows(t *testing.T) {
	eachWayToMap(t, header+rows(0, 20_000), func(t *testing.T, job Job, name string) {
		expect(t, meanwhile(job, func() error { return appendTo(name, rows(0, 50)) }), answer(20_000))
	})
}

func TestHalfWrittenLineIsLeftOut(t *testing.T) {
	eachWayToMap(t, header+rows(0, 20_000)+"k00,12", func(t *testing.T, job Job, name string) {
		job.Pool.Max = 1 // a second could reach the end before the first range is done
		s := expect(t, meanwhile(job, func() error { return appendTo(name, "34,plain\n") }), answer(20_000))
		if len(s.Warnings) != 1 || !strings.Contains(s.Warnings[0], "still being written") {
			t.Errorf("warnings %q", s.Warnings)
		}
	})
}

func TestRotationChangesNothing(t *testing.T) {
	job := newJob(files(t, header+rows(0, 20_000), header+rows(20_000, 21_000))...)
	job.Pool.Chaos = 0.1 // so that new workers need the files too
	expect(t, meanwhile(job, func() error {
		return errors.Join(os.Rename(job.Inputs[0], job.Inputs[1]), os.WriteFile(job.Inputs[0], []byte(header), 0o600))
	}), answer(21_000))
}
