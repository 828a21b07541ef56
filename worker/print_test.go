package worker

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"syscall"
	"testing"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/partial"
	"github.com/rowfold/rowfold/worker/pool"
)

// printed runs a job that prints the rows where a condition holds.
func printed(t *testing.T, job Job, where string) (string, Summary, error) {
	t.Helper()
	var out strings.Builder
	job.Print, job.Query = &out, aggregate.Query{Stats: []string{"count"}, Where: where}
	_, summary, err := try(t, job)
	return out.String(), summary, err
}

func expectPrinted(t *testing.T, job Job, where, want string) Summary {
	t.Helper()
	got, summary, err := printed(t, job, where)
	if err != nil || got != want {
		t.Fatalf("got error %v and %d bytes, want %d:\n%.300s", err, len(got), len(want), got)
	}
	return summary
}

func TestPrintsEachRecordOnceInOrder(t *testing.T) {
	kept := rows(100, 3000) + decoy(3000, "k00,1000,decoy\n") + rows(3001, 6000)
	eachSource(t, header+rows(0, 100)+kept, func(t *testing.T, newJob func() Job) {
		job := newJob()
		job.Pool.Max, job.Pool.Chaos, job.RangeSize = 3, 0.2, 32<<10
		expectPrinted(t, job, "n >= 100", header+kept)
	})
}

func TestPrintsNoSkippedRowAfterADeath(t *testing.T) {
	job := faulty(newJob(files(t, poisoned)...), pool.Retry, fault{syscall.SIGKILL, 2})
	expectPrinted(t, job, "n >= 0", header+rows(0, 6000))
}

func TestPrintsLikeHeadersOnce(t *testing.T) {
	job := newJob(files(t,
		"\ufeff"+header+rows(0, 3000), gzipped(header+rows(3000, 9000)), header, "n;key\r\n9000;k\r\n9001;k",
		"n,other\n-1,x\n", header+rows(9002, 9003), "Report of May\n\nn,\"two\nlines\"\n5,x\n6,y\n")...)
	want := header + rows(0, 9000) + "n;key\r\n9000;k\r\n9001;k\n" + header + rows(9002, 9003) + "n,\"two\nlines\"\n5,x\n6,y\n"
	for _, job.RangeSize = range []int64{0, 4096} {
		expectPrinted(t, job, "n >= 0", want)
	}
}

func TestPrintsSmallFilesInOrder(t *testing.T) {
	job := smallFiles(t, nil)
	job.Pool.Chaos = 0.2
	expectPrinted(t, job, "n >= 0", header+rows(0, bundledFiles))
}

func TestPrintingStopsEarly(t *testing.T) {
	eachSource(t, header+rows(0, 50_000)+poison, func(t *testing.T, newJob func() Job) {
		job := newJob()
		job.Order.Top = 1000
		if s := expectPrinted(t, job, "n >= 7", header+rows(7, 1007)); s.Rows.Read > 25_000 {
			t.Errorf("read %d rows", s.Rows.Read)
		}

		r, w := io.Pipe()
		must(r.Close())
		job = newJob()
		job.Print = w
		if _, _, err := try(t, job); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("got %v", err)
		}
	})
}

func TestPrintsUpToABadRow(t *testing.T) {
	good := header + rows(0, 2000)
	job := newJob(files(t, good+poison+rows(0, 2000), header+rows(0, 5))...)
	for _, job.RangeSize = range []int64{0, 1000} {
		got, _, err := printed(t, job, "n >= 0")
		expectBadRow(t, err, job.Inputs[0], nextLine(good))
		if got != good {
			t.Errorf("printed %d bytes of %d", len(got), len(good))
		}
	}
	job.Order.Top = 2000
	expectPrinted(t, job, "n >= 0", good)
}

// Only the last row shows whether 1.250 is over a thousand.
func TestPrintsNothingOnAGuessThatIsRefuted(t *testing.T) {
	var plain strings.Builder
	for n := range 9000 {
		fmt.Fprintf(&plain, "key%d;%d\n", n, n%10)
	}
	const head = "key;v\n"
	text := head + plain.String() + "doubtful;1.250\n" + plain.String()
	expectPrinted(t, newJob(files(t, text+"last;1,5\n")...), "v < 10", head+plain.String()+plain.String()+"last;1,5\n")
	expectPrinted(t, newJob(files(t, text+"last;1.5\n")...), "v < 10", text+"last;1.5\n")

	job := newJob("-")
	job.Read.Stdin = strings.NewReader(text + "last;1,5\n")
	if _, _, err := printed(t, job, "v < 10"); !errors.As(err, new(*partial.ReadingError)) {
		t.Errorf("a pipe gave %v", err)
	}
}
