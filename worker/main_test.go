package worker

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/merge"
	"github.com/rowfold/rowfold/worker/internal/child"
	"github.com/rowfold/rowfold/worker/internal/protocol"
	"github.com/rowfold/rowfold/worker/pool"
)

func TestMain(m *testing.M) {
	if encoded := os.Getenv(faultVariable); encoded != "" {
		var f fault
		must(json.Unmarshal([]byte(encoded), &f))
		f.serve()
	}
	Main()
	must(os.Setenv("GORACE", "atexit_sleep_ms=0"))
	os.Exit(m.Run())
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

const (
	faultVariable = "ROWFOLD_TEST_FAULT"
	poison        = "poison,poison,poison\n"
)

// A fault strikes a real worker that has folded a range with a poison row, before it can reply.
type fault struct {
	Signal   syscall.Signal // zero is a panic
	Attempts int            // how many of a range's attempts it strikes
}

func (f fault) env() []string {
	encoded, err := json.Marshal(f)
	must(err)
	return []string{faultVariable + "=" + string(encoded)}
}

func (f fault) serve() {
	var c child.Child
	pool.Serve(protocol.Handler, func(call *pool.Call) ([]byte, error) {
		message, err := c.Fold(call)
		if call.Attempt > f.Attempts || !bytes.Contains(message, []byte(strings.TrimSpace(poison))) {
			return message, err
		}
		if f.Signal == 0 {
			panic("poisoned")
		}
		must(syscall.Kill(os.Getpid(), f.Signal))
		time.Sleep(time.Hour)
		return nil, nil
	})
}

const header = "key,n,note\n"

var countAndSum = aggregate.Query{By: []string{"key"}, Stats: []string{"count,sum(n)"}}

// rows returns the rows with these numbers. Some have a newline in a quoted cell.
func rows(from, to int) string {
	var text strings.Builder
	for n := from; n < to; n++ {
		note := "plain"
		if n%7 == 3 {
			note = "\"two\nlines, \"\"quoted\"\"\""
		}
		fmt.Fprintf(&text, "k%02d,%d,%s\n", n%13, n, note)
	}
	return text.String()
}

// answer is what countAndSum gives for rows(0, to), worked out without reading them.
func answer(to int) string {
	counts, sums := map[int]int{}, map[int]int{}
	for n := range to {
		counts[n%13]++
		sums[n%13] += n
	}
	var text strings.Builder
	for _, key := range slices.Sorted(maps.Keys(counts)) {
		fmt.Fprintf(&text, "[k%02d %d %d]\n", key, counts[key], sums[key])
	}
	return text.String()
}

// decoy returns row n with a quoted cell of lines that look like rows, too long
// for any guess to see its end.
func decoy(n int, line string) string {
	return fmt.Sprintf("k%02d,%d,\"\n%s\"\n", n%13, n, strings.Repeat(line, 200<<10/len(line)))
}

// nextLine returns the number of the line that follows text.
func nextLine(text string) int64 { return int64(strings.Count(text, "\n") + 1) }

func show(result *merge.Result) string {
	var text strings.Builder
	for row := range result.Rows() {
		fmt.Fprintln(&text, row)
	}
	return text.String()
}

func gzipped(text string) string {
	var packed bytes.Buffer
	w, err := gzip.NewWriterLevel(&packed, gzip.HuffmanOnly)
	must(err)
	_, err = io.WriteString(w, text)
	must(errors.Join(err, w.Close()))
	return packed.String()
}

func zstandard(text string) string {
	w, err := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest))
	must(err)
	return string(w.EncodeAll([]byte(text), nil))
}

// files writes each text to a file, and returns their names.
func files(t *testing.T, texts ...string) (names []string) {
	dir := t.TempDir()
	for i, text := range texts {
		names = append(names, filepath.Join(dir, fmt.Sprint(i, ".csv")))
		must(os.WriteFile(names[i], []byte(text), 0o600))
	}
	return names
}

// eachSource runs a test with a job that reads text in each of the ways there are.
func eachSource(t *testing.T, text string, test func(t *testing.T, newJob func() Job)) {
	for _, source := range []struct {
		name, stored string
		piped        bool
	}{{"file", text, false}, {"stdin", text, true}, {"gzip", gzipped(text), false}, {"zstd on stdin", zstandard(text), true}} {
		t.Run(source.name, func(t *testing.T) {
			names := files(t, source.stored)
			test(t, func() Job {
				job := newJob(names...)
				if source.piped {
					job.Inputs, job.Read.Stdin = []string{"-"}, strings.NewReader(source.stored)
				}
				return job
			})
		})
	}
}

func newJob(inputs ...string) Job {
	return Job{Inputs: inputs, Query: countAndSum, RangeSize: 8 << 10, Pool: &pool.Settings{Max: 2}}
}

// try runs a job, and checks that it leaves nothing behind.
func try(t *testing.T, job Job) (output string, summary Summary, err error) {
	t.Helper()
	defer watchLeaks(t)()
	result, summary, err := Run(t.Context(), job)
	if err != nil {
		return "", summary, err
	}
	return show(result), summary, nil
}

func expect(t *testing.T, job Job, want string) Summary {
	t.Helper()
	got, summary, err := try(t, job)
	if err != nil || got != want {
		t.Fatalf("got error %v and\n%swant\n%s", err, got, want)
	}
	return summary
}

func expectBadRow(t *testing.T, err error, file string, line int64) {
	t.Helper()
	if file == "-" {
		file = "<stdin>"
	}
	if bad, ok := errors.AsType[*aggregate.RowError](err); !ok || bad.File != file || bad.Line != line {
		t.Fatalf("got %v, want a bad row at %s:%d", err, file, line)
	}
}

// watchLeaks returns a check that no process, descriptor or goroutine has been added.
func watchLeaks(t *testing.T) (check func()) {
	count := func() (descriptors, goroutines int) {
		open, err := os.ReadDir("/dev/fd")
		must(err)
		return len(open), runtime.NumGoroutine()
	}
	r, w, err := os.Pipe() // starts the runtime's poller, which stays
	must(errors.Join(err, r.Close(), w.Close()))
	descriptors, goroutines := count()
	return func() {
		t.Helper()
		if pid, err := syscall.Wait4(-1, nil, syscall.WNOHANG, nil); !errors.Is(err, syscall.ECHILD) {
			t.Errorf("a child is left: wait gave %d, %v", pid, err)
		}
		for deadline := time.Now().Add(20 * time.Second); ; time.Sleep(time.Millisecond) {
			d, g := count()
			if d <= descriptors && g <= goroutines {
				return
			} else if time.Now().After(deadline) {
				t.Errorf("leaked %d descriptors and %d goroutines", d-descriptors, g-goroutines)
				return
			}
		}
	}
}
