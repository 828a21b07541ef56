package worker

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/handle"
	"github.com/rowfold/rowfold/merge"
)

func TestAStateForgetsFilesThatHaveGone(t *testing.T) {
	var s state
	var sizes []int
	dir := t.TempDir()
	for round := range 6 {
		for n := 100 * round; n < 100*(round+1); n++ {
			extend(fmt.Sprintf("%s/%04d.csv", dir, n), header+rows(n, n+1))
		}
		s.expect(t, newJob(dir), answer(100*(round+1)))
		sizes = append(sizes, len(s.file))
		must(os.RemoveAll(dir))
		must(os.Mkdir(dir, 0o700))
	}
	if sizes[5] > sizes[3]*102/100 {
		t.Errorf("the state has sizes %d", sizes)
	}
}

// openDeleted returns the sizes of the files under a directory that this process keeps from being freed.
func openDeleted(t *testing.T, dir string) (sizes []int64) {
	descriptors, _ := filepath.Glob("/proc/self/fd/*")
	if len(descriptors) == 0 {
		t.Skip("there is no /proc")
	}
	for _, name := range descriptors {
		target, _ := os.Readlink(name)
		if info, err := os.Stat(name); err == nil && strings.HasPrefix(target, dir) && strings.HasSuffix(target, "(deleted)") {
			sizes = append(sizes, info.Size())
		}
	}
	return sizes
}

func TestFollowLetsGoOfReplacedFiles(t *testing.T) {
	dir := t.TempDir()
	f := follow(t, newJob(dir), Live{})
	for n := 1; n <= 5; n++ {
		extend(dir+"/.draft", header+rows(0, n))
		must(os.Rename(dir+"/.draft", dir+"/a.csv"))
		f.await(answer(n))
	}
	if open := openDeleted(t, dir); len(open) > 0 {
		t.Errorf("%d replaced files are open", len(open))
	}
}

func TestFollowSpillsEachKeyOnlyAFewTimes(t *testing.T) {
	const keys = 100_000
	var round strings.Builder
	for n := range keys {
		fmt.Fprintf(&round, "key=%0200d n=1\n", n)
	}
	job := newJob(files(t, round.String())...)
	job.Query, job.RangeSize = aggregate.Query{By: []string{"key"}, Stats: []string{"sum(n)"}}, 0
	job.Memory, job.TempDir = 64<<20, t.TempDir()
	var space []int64
	_, _, err := Follow(t.Context(), job, Live{Show: func(p *aggregate.Partial, _ Summary) error {
		if p.Rows().Read == int64(len(space)+1)*keys {
			space = append(space, 0)
			for _, size := range openDeleted(t, job.TempDir) {
				space[len(space)-1] += size
			}
			extend(job.Inputs[0], round.String())
		}
		if len(space) == 8 {
			return io.EOF
		}
		return nil
	}})
	if err != io.EOF || space[7] == 0 || space[7] > 4*int64(round.Len()) { //nolint:errorlint // it is passed on as it is
		t.Errorf("got %v, with %d bytes on disk after each round of %d", err, space, round.Len())
	}
}

func TestTheWindowOfASilentLogMovesWithTheClock(t *testing.T) {
	job := newJob(files(t, "t="+time.Now().Format(time.RFC3339)+" v=1\n")...)
	job.Query = aggregate.Query{By: []string{"bucket(t,'1s')"}}
	seen := false
	_, summary, err := Follow(t.Context(), job, Live{Window: time.Second, Show: func(p *aggregate.Partial, _ Summary) error {
		if seen = seen || p.Rows().Read == 1; seen && tableOf(p) == "" {
			return io.EOF
		}
		return nil
	}})
	if err != io.EOF || summary.Expired != 1 { //nolint:errorlint // it is passed on as it is
		t.Errorf("got %v, with %d rows expired", err, summary.Expired)
	}
}

func TestLiveRunsPrintEachRecordOnce(t *testing.T) {
	var printed bytes.Buffer
	var s state
	log := files(t, header+rows(0, 5))[0]
	job := newJob(log)
	job.Print = &printed
	s.expect(t, job, answer(5))
	extend(log, rows(5, 8))
	s.expect(t, job, answer(8))
	if want := header + rows(0, 5) + header + rows(5, 8); printed.String() != want {
		t.Errorf("Resume printed\n%s", &printed)
	}

	printed.Reset()
	job.Order.Top = 11
	f := follow(t, job, Live{})
	f.await(answer(8))
	must(os.Rename(log, log+".1"))
	extend(log, header+rows(8, 20))
	f.await()
	if _, _, err := f.stop(); err != nil || printed.String() != header+rows(0, 11) {
		t.Errorf("Follow gave %v, and printed\n%s", err, &printed)
	}
}

func TestAnUnendedLineIsNotResumedAsARow(t *testing.T) {
	log := files(t, header+strings.TrimSuffix(rows(0, 3), "n\n"))[0]
	must(os.Chtimes(log, time.Time{}, time.Now().Add(-time.Hour)))
	first, _, err := Resume(t.Context(), newJob(log), Live{})
	if err != nil || tableOf(first) != answer(3) || handle.Get(first).Settled == nil {
		t.Fatalf("got %v", err)
	}
	var m merge.Merger
	must(m.Add(first))
	if notes := m.Subtotal().Notes(); len(first.Notes()) > 0 || len(notes) != 1 || !strings.Contains(notes[0], "has not ended yet") {
		t.Errorf("the result has the notes %q, and once merged %q", first.Notes(), notes)
	}
	extend(log, "n\n"+rows(3, 4))
	for _, from := range []*aggregate.Partial{m.Subtotal(), first} {
		if next, _, err := Resume(t.Context(), newJob(log), Live{From: from}); err != nil || tableOf(next) != answer(4) {
			t.Errorf("got %v", err)
		}
	}
}

func TestAResultTellsOfALineThatItLeavesOut(t *testing.T) {
	unended := header + strings.TrimSuffix(rows(0, 3), "\n")
	logs := files(t, unended, unended)
	must(os.Chtimes(logs[1], time.Time{}, time.Now().Add(-time.Hour)))
	for _, inputs := range [][]string{logs[:1], logs} {
		result, summary, err := Resume(t.Context(), newJob(inputs...), Live{})
		must(err)
		want := logs[0] + ": its last line or record has not ended yet, and is not counted until it has"
		if !slices.Contains(result.Notes(), want) || !slices.Contains(summary.Notes, want) {
			t.Errorf("the result has the notes %q, and the summary %q", result.Notes(), summary.Notes)
		}
	}
}

// Release 0.2.0 wrote these states, beside the logs as they were then.
func TestStatesOfEveryVersionGoOn(t *testing.T) {
	for _, version := range []string{"v2", "v3"} { // the states of both are of the logs in v2
		t.Run(version, func(t *testing.T) { testStatesGoOn(t, "../testdata/saved/"+version+"/logs/") })
	}
}

func testStatesGoOn(t *testing.T, states string) {
	lines := func(format string, from, to int) (text string) {
		for n := from; n <= to; n++ {
			text += fmt.Sprintf(format, n)
		}
		return text
	}
	const line, row = "n=%d host=web\n", "%d,web\n"
	for _, c := range []struct {
		name, input string
		change      func()
		want        int
	}{
		{"rotated", "app.log", func() {}, 160},
		{"rotated", "app.log", func() {
			extend("app.log", "1 host=web\n")
			must(os.Rename("app.log", rotate("app.log")))
			extend("app.log", lines(line, 162, 165))
			must(os.Rename("app.log", rotate("app.log")))
			compress("app.log.2")
			extend("app.log", lines(line, 166, 170))
		}, 170},
		{"table", "t.csv", func() { extend("t.csv", lines(row, 306, 310)) }, 310},
		{"directory", "d", func() { extend("d/b.log", lines(line, 104, 110)) }, 110},
		{"pipe", "-", func() {}, 250},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir, s := t.TempDir(), state{file: []byte(textOf(states + c.name + ".rf"))}
			must(os.CopyFS(dir, os.DirFS("../testdata/saved/v2/logs")))
			t.Chdir(dir)
			must(os.Chtimes("app.log.2", time.Time{}, time.Unix(1, 0)))
			c.change()
			for range 2 {
				job := newJob(c.input)
				job.Query, job.Read.Stdin = aggregate.Query{Stats: []string{"count,sum(n),last(n)"}}, strings.NewReader(lines(line, 1, 250))
				s.expect(t, job, fmt.Sprintf("[%d %d %[1]d]\n", c.want, c.want*(c.want+1)/2))
			}
			if len(s.warnings) > 0 && c.want != 160 { // which has a line that has not ended
				t.Errorf("warnings: %q", s.warnings)
			}
		})
	}
}
