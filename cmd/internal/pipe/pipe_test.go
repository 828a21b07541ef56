package pipe

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rowfold/rowfold/reader"
	"github.com/rowfold/rowfold/worker/pool"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func save(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "input")
	check(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func numbers(n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintln(&b, i+1)
	}
	return b.String()
}

func gzipped(text string) string {
	var b bytes.Buffer
	w, _ := gzip.NewWriterLevel(&b, gzip.BestSpeed)
	_, _ = io.WriteString(w, text)
	w.Close()
	return b.String()
}

// script runs in a directory of its own, where it can leave marks for later attempts.
func script(t *testing.T, text string) []string {
	return []string{"sh", "-c", `cd "$0"; ` + text, t.TempDir()}
}

func output(t *testing.T, job Job) (string, Report, error) {
	t.Helper()
	var stdout strings.Builder
	job.Stdout = &stdout
	report, err := Run(t.Context(), job)
	return stdout.String(), report, err
}

func descriptors(t *testing.T) int {
	t.Helper()
	dir, err := os.Open("/dev/fd")
	check(t, err)
	defer dir.Close()
	names, err := dir.Readdirnames(0)
	check(t, err)
	return len(names)
}

// eachSource runs a test on text as a file, as standard input and as a gzip file.
func eachSource(t *testing.T, text string, test func(*testing.T, Job)) {
	for name, job := range map[string]Job{
		"file":  {Input: save(t, text)},
		"stdin": {Input: "-", Stdin: strings.NewReader(text)},
		"gzip":  {Input: save(t, gzipped(text))},
	} {
		job.Pool.Max = 3
		t.Run(name, func(t *testing.T) { test(t, job) })
	}
}

func TestOutputs(t *testing.T) {
	big := numbers(500_000)
	tests := []struct {
		name, input, script string
		job                 Job
		want                string
	}{
		{"empty", "", "echo ran", Job{}, ""},
		{"bytes as they are", "a\r\n\xff\rb", "cat", Job{RangeSize: 1}, "a\r\n\xff\rb"},
		{"larger than a pipe", big, "cat", Job{RangeSize: 2 << 20}, big},
		{"input left unread", big, "head -n 1", Job{}, "1\n"},
		{"first range last", "1\n2\n3\n", `read n; [ $n = 3 ] && touch go; until [ -e go ]; do sleep 0.01; done; echo $n`, Job{RangeSize: 1}, "1\n2\n3\n"},
		{"header", "h\n1\n2", "cat", Job{RangeSize: 1, Header: true}, "h\n1\nh\n2"},
		{
			"quoted newlines stay in their row", "id,\"long\nname\"\n1,\"x\n2,y\n3,z\"\n4,5\" disk\nTotal,\n", "cat; echo --", Job{RangeSize: 1, Header: true},
			"id,\"long\nname\"\n1,\"x\n2,y\n3,z\"\n--\nid,\"long\nname\"\n4,5\" disk\n--\nid,\"long\nname\"\nTotal,\n--\n",
		},
		{"header alone", "h", "cat", Job{Header: true}, ""},
		{"grep finds nothing", numbers(30), "grep 7", Job{RangeSize: 9, OKExit: []int{1}}, "7\n17\n27\n"},
		{
			"failed attempts print nothing", "1\n2\n3\n",
			`read n; mkdir $n.a && echo bad && exit 9; mkdir $n.b && echo worse && kill -9 $$; echo $n`,
			Job{RangeSize: 1, Pool: pool.Settings{Retries: 2}}, "1\n2\n3\n",
		},
		{"stall", "1\n", `mkdir seen && sleep 600; cat`, Job{Pool: pool.Settings{Retries: 5, StallTimeout: 300 * time.Millisecond}}, "1\n"},
		{"chaos", big, "cat", Job{RangeSize: 150 << 10, Pool: pool.Settings{Chaos: 0.5}}, big},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			eachSource(t, test.input, func(t *testing.T, source Job) {
				job := test.job
				job.Input, job.Stdin, job.Pool.Max, job.Command = source.Input, source.Stdin, 3, script(t, test.script)
				before := descriptors(t)
				if got, _, err := output(t, job); got != test.want || err != nil {
					t.Errorf("got %.40q (%d bytes), %v; want %.40q", got, len(got), err, test.want)
				}
				if leaked := descriptors(t) - before; leaked > 0 {
					t.Errorf("%d descriptors leaked", leaked)
				}
			})
		})
	}
}

func TestPolicies(t *testing.T) {
	for policy, attempts := range map[pool.Policy]int{pool.Retry: 2, pool.FailFast: 1, pool.KeepGoing: 2} {
		eachSource(t, "1\n2\n3\n", func(t *testing.T, job Job) {
			var stderr strings.Builder
			job.Command = script(t, `read n; echo $n; echo said $n >&2; [ $n != 2 ]`)
			job.RangeSize, job.Stderr, job.Pool = 1, &stderr, pool.Settings{Max: 1, Retries: 1, Policy: policy}
			got, report, err := output(t, job)

			want, wantStderr := "1\n", "said 1\n"
			if policy == pool.KeepGoing {
				if err != nil || len(report.Missing) != 1 || report.Missing[0].Start != 2 || report.Missing[0].End != 4 {
					t.Fatalf("got %+v, %v", report, err)
				}
				want, wantStderr, err = "1\n3\n", "said 1\nsaid 3\n", report.Missing[0].Err
			}
			if got != want || stderr.String() != wantStderr {
				t.Errorf("policy %d printed %q and %q", policy, got, &stderr)
			}
			message := fmt.Sprint(err)
			if !errors.Is(err, pool.ErrCrashed) || strings.Count(message, "status 1") != attempts ||
				!strings.Contains(message, "bytes 2 to 4") || !strings.Contains(message, "said 2") {
				t.Errorf("policy %d: %v", policy, err)
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	input := save(t, "1\n")
	cat := []string{"cat"}
	for _, test := range []struct {
		job  Job
		want error
	}{
		{Job{Input: input}, pool.ErrSettings},
		{Job{Input: input, Command: cat, RangeSize: -1}, pool.ErrSettings},
		{Job{Input: input, Command: cat, OKExit: []int{256}}, pool.ErrSettings},
		{Job{Input: input, Command: cat, Pool: pool.Settings{Retries: -1}}, pool.ErrSettings},
		{Job{Input: input + ".absent", Command: cat}, os.ErrNotExist},
		{Job{Input: input, Command: []string{"no-such-command"}}, exec.ErrNotFound},
	} {
		before := descriptors(t)
		if _, _, err := output(t, test.job); !errors.Is(err, test.want) || descriptors(t) > before {
			t.Errorf("%+v: got %v, want %v and no leak", test.job, err, test.want)
		}
	}
}

func TestJobLog(t *testing.T) {
	log := new(bytes.Buffer)
	_, _, err := output(t, Job{
		Input: save(t, "h\nabc\n"), Header: true, JobLog: log, Pool: pool.Settings{Retries: 1},
		Command: script(t, `[ -e seen ] && exec cat; touch seen; echo oh >&2; kill -9 $$`),
	})
	check(t, err)
	text := log.Bytes()
	var got []record
	for line := range bytes.Lines(text) {
		var r record
		check(t, json.Unmarshal(line, &r))
		if r.Range != 1 || r.Offset != 2 || r.Length != 4 || r.Attempt != len(got)+1 || r.PID == 0 || r.End.Before(r.Start) {
			t.Errorf("got %s", line)
		}
		got = append(got, r)
	}
	if len(got) != 2 || got[0].OK || got[0].Exit != nil || got[0].Signal != "SIGKILL" || got[0].Stderr != "oh\n" ||
		!got[1].OK || *got[1].Exit != 0 || got[1].StdoutBytes != 6 {
		t.Errorf("got %s", text)
	}
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func TestWriteErrors(t *testing.T) {
	for _, cause := range []error{syscall.EPIPE, syscall.ENOSPC} {
		eachSource(t, numbers(1000), func(t *testing.T, job Job) {
			job.Command, job.RangeSize = []string{"cat"}, 1
			job.Stdout = writerFunc(func([]byte) (int, error) { return 0, cause })
			if report, err := Run(t.Context(), job); !errors.Is(err, cause) || report.Tasks > 3*aheadPerWorker+1 {
				t.Errorf("got %v after %d tasks", err, report.Tasks)
			}
		})
	}
}

func TestBlockedOutputStopsTheRunButNotItsEnd(t *testing.T) {
	eachSource(t, numbers(1000), func(t *testing.T, job Job) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		job.Command, job.RangeSize = []string{"cat"}, 1
		job.Stdout = writerFunc(func([]byte) (int, error) {
			time.AfterFunc(100*time.Millisecond, cancel)
			<-t.Context().Done()
			return 0, io.ErrClosedPipe
		})
		if report, err := Run(ctx, job); !errors.Is(err, context.Canceled) || report.Tasks > 3*aheadPerWorker+1 {
			t.Errorf("got %v after %d tasks", err, report.Tasks)
		}
	})
}

func TestCancelWhileInputIsSilent(t *testing.T) {
	for _, start := range []string{"", numbers(50_000)} {
		silent, w := io.Pipe()
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		_, err := Run(ctx, Job{Input: "-", Stdin: io.MultiReader(strings.NewReader(start), silent), Command: []string{"cat"}})
		if !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
		cancel()
		w.Close()
	}
}

func TestFileThatChanges(t *testing.T) {
	text := numbers(400_000)
	run := func(change string, policy pool.Policy) (string, Report, error) {
		path := save(t, text+"12")
		return output(t, Job{
			Input: path, RangeSize: 2 << 20, Pool: pool.Settings{Max: 1, Policy: policy},
			Command: append(script(t, "mkdir once && "+change+"; cat"), path),
		})
	}
	for _, change := range []string{`: >"$1"`, `: >"$1" && exit 1`} {
		for _, policy := range []pool.Policy{pool.Retry, pool.KeepGoing} {
			if got, _, err := run(change, policy); got != "" || !errors.Is(err, reader.ErrChanged) {
				t.Errorf("%s: got %d bytes, %v", change, len(got), err)
			}
		}
	}
	if got, report, err := run(`echo 34 >>"$1"`, pool.Retry); got != text || !report.HalfWritten || err != nil {
		t.Errorf("growth: got %d bytes, %+v, %v", len(got), report, err)
	}
	if got, _, err := run(`mv "$1" moved`, pool.Retry); got != text+"12" || err != nil {
		t.Errorf("rename: got %d bytes, %v", len(got), err)
	}
}

func TestInputCutShort(t *testing.T) {
	text := numbers(200_000)
	packed := gzipped(text)
	got, _, err := output(t, Job{Input: save(t, packed[:len(packed)/2]), Command: []string{"cat"}, RangeSize: 100 << 10})
	if !errors.Is(err, io.ErrUnexpectedEOF) || !strings.HasPrefix(text, got) || !strings.HasSuffix(got, "\n") {
		t.Errorf("got %d bytes, %v", len(got), err)
	}
}

func TestProgress(t *testing.T) {
	eachSource(t, numbers(100), func(t *testing.T, job Job) {
		want := [2]int64{int64(len(numbers(100))), -1}
		if info, err := os.Stat(job.Input); err == nil {
			want = [2]int64{info.Size(), info.Size()}
		}
		var got [2]int64
		job.Command, job.Header, job.RangeSize = []string{"true"}, true, 100
		job.Progress = func(done, total int64) { got = [2]int64{done, total} }
		if _, _, err := output(t, job); got != want || err != nil {
			t.Errorf("got %v, %v; want %v", got, err, want)
		}
	})
}

func TestLongStderrIsMarked(t *testing.T) {
	var stderr strings.Builder
	_, _, err := output(t, Job{Input: save(t, numbers(50_000)), Command: script(t, "cat >&2"), Stderr: &stderr})
	if got := stderr.String(); err != nil || !strings.Contains(got, "only the last") || !strings.HasSuffix(got, "\n50000\n") {
		t.Errorf("got %.80q, %v", got, err)
	}
}

func TestSpoolSpillsPastItsBudget(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	const taken = maxHeld - 2*chunkSize
	s := spool{memory: new(budget)}
	s.memory.held.Store(taken)

	text := numbers(100_000)
	_, err := io.CopyBuffer(&s, io.LimitReader(strings.NewReader(text), 1<<30), make([]byte, 9999))
	check(t, err)
	var got strings.Builder
	check(t, s.copyTo(&got))
	if left, _ := os.ReadDir(dir); got.String() != text || len(s.chunks) != 2 || len(left) > 0 {
		t.Errorf("got %d bytes from %d chunks, and left %v", got.Len(), len(s.chunks), left)
	}
	if s.reset(); s.memory.held.Load() != taken {
		t.Error("the memory was not given back")
	}

	t.Setenv("TMPDIR", dir+"/absent")
	if _, err := io.WriteString(&s, text); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("with nowhere to spill: %v", err)
	}
}

func TestCopyRange(t *testing.T) {
	from, err := os.Open(save(t, "abcdef"))
	check(t, err)
	defer from.Close()
	r, w, err := os.Pipe()
	check(t, err)
	defer r.Close()
	check(t, copyRange(w, from, 1, 2))
	err = copyRange(w, from, 5, 2)
	w.Close()
	if got, _ := io.ReadAll(r); string(got) != "bcf" || !errors.Is(err, reader.ErrChanged) {
		t.Errorf("got %q, %v", got, err)
	}
}

// Each line is written only once the last has come out, so a run that waits for more never ends.
func TestSlowPipeIsPassedOn(t *testing.T) {
	for header, want := range map[string]string{"": "1\n2\n3\n", "h\n": "h\n1\nh\n2\nh\n3\n"} {
		stdin, source, err := os.Pipe()
		check(t, err)
		defer stdin.Close()
		var got string
		next := 0
		writeNext := func() (err error) {
			if next++; next > 3 {
				return source.Close()
			}
			_, err = fmt.Fprintln(source, next)
			return err
		}
		_, err = source.WriteString(header)
		check(t, errors.Join(err, writeNext()))
		ctx, stop := context.WithTimeout(t.Context(), time.Minute)
		defer stop()
		_, err = Run(ctx, Job{Input: "-", Stdin: stdin, Header: header != "", Command: []string{"cat"}, Stdout: writerFunc(func(p []byte) (int, error) {
			got += string(p)
			return len(p), writeNext()
		})})
		if got != want || err != nil {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
}
