package worker

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/merge"
)

func extend(name, text string) {
	f, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	must(err)
	_, err = f.WriteString(text)
	must(errors.Join(err, f.Close()))
}

func textOf(name string) string {
	text, err := os.ReadFile(name)
	must(err)
	return string(text)
}

func tableOf(saved *aggregate.Partial) string {
	result, err := merge.Finish(saved, merge.Options{AllowAbsent: true})
	must(err)
	return show(result)
}

// A state is a saved result that goes from run to run as bytes.
type state struct {
	file     []byte
	warnings []string
	summary  Summary
}

func (s *state) resume(job Job) (string, error) {
	live := Live{Warn: func(message string) { s.warnings = append(s.warnings, message) }}
	if s.file != nil {
		var m merge.Merger
		must(m.Read("state", bytes.NewReader(s.file)))
		live.From = m.Subtotal()
	}
	saved, summary, err := Resume(context.Background(), job, live)
	if err != nil {
		return "", err
	}
	var file bytes.Buffer
	_, err = saved.WriteTo(&file)
	s.file, s.summary = file.Bytes(), summary
	return tableOf(saved), err
}

func (s *state) expect(t rapid.TB, job Job, want string) {
	t.Helper()
	if got, err := s.resume(job); err != nil || got != want {
		t.Fatalf("got error %v and\n%swant\n%s", err, got, want)
	}
}

// rotate moves each generation of a log on by one, and makes room for the first.
func rotate(log string) (first string) {
	for n := 40; n > 0; n-- {
		for _, suffix := range []string{"", ".gz"} {
			if err := os.Rename(fmt.Sprint(log, ".", n, suffix), fmt.Sprint(log, ".", n+1, suffix)); !errors.Is(err, os.ErrNotExist) {
				must(err)
			}
		}
	}
	return log + ".1"
}

func compress(name string) {
	info, err := os.Stat(name)
	must(err)
	extend(name+".gz", gzipped(textOf(name)))
	must(errors.Join(os.Chtimes(name+".gz", info.ModTime(), info.ModTime()), os.Remove(name)))
}

func TestResumeCountsEachRowOnceThroughAnyRotation(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		log := filepath.Join(t.TempDir(), "app.log")
		pattern := rapid.SampledFrom([]string{log, log + "*", filepath.Dir(log)}).Draw(r, "inputs")
		var s, ends state
		written, unwritten := 0, "" // rows, and the rest of one that is half written
		write := func() {
			if info, err := os.Stat(log); err != nil || info.Size() == 0 {
				extend(log, header)
			}
			more := rapid.SampledFrom([]int{0, 1, 3, 200, 6000}).Draw(r, "rows")
			extend(log, unwritten+rows(written, written+more))
			written, unwritten = written+more, ""
		}
		check := func(want int) {
			inputs, err := filepath.Glob(pattern)
			must(err)
			job := newJob(inputs...)
			job.RangeSize = 50 << 10
			s.expect(r, job, answer(want))
			job.Query = aggregate.Query{Stats: []string{"first(n),last(n)"}}
			if got, err := ends.resume(job); err != nil || want > 0 && got != fmt.Sprintf("[0 %d]\n", want-1) {
				r.Fatalf("the first and last of %d rows are %s: %v", want, got, err)
			}
			time.Sleep(5 * time.Millisecond) // the clock of files ticks no faster
		}
		write()
		check(written)
		for range rapid.IntRange(1, 6).Draw(r, "steps") {
			switch rapid.SampledFrom([]string{"create", "copytruncate", "compress", "half", "run"}).Draw(r, "step") {
			case "create":
				must(os.Rename(log, rotate(log)))
			case "copytruncate":
				first, text := rotate(log), textOf(log)
				if cut := len(text) / 2 &^ 4095; cut > 0 && rapid.Bool().Draw(r, "caught copying") {
					extend(first, text[:cut])
					check(written)
					text = text[cut:]
				}
				extend(first, text)
				must(os.Truncate(log, 0))
			case "compress":
				plain, _ := filepath.Glob(log + ".[0-9]")
				for _, name := range plain {
					compress(name)
				}
			case "half":
				row := rows(written, written+1)
				cut := rapid.IntRange(0, len(row)-1).Draw(r, "cut")
				extend(log, row[:cut])
				check(written)
				written, unwritten = written+1, row[cut:]
			case "run":
				check(written)
			}
			write()
		}
		check(written)
	})
}

func TestResumeReadsOnlyWhatIsNew(t *testing.T) {
	old := header + rows(0, 60_000)
	names := files(t, old, gzipped(header+rows(60_000, 120_000)))
	var s state
	s.expect(t, newJob(names...), answer(120_000))
	for _, name := range names { // what is not read again cannot matter
		text := []byte(textOf(name))
		copy(text[len(text)/2:], "poison\npoison\n")
		must(os.WriteFile(name, text, 0o600))
	}
	extend(names[0], rows(120_000, 120_010))
	s.expect(t, newJob(names...), answer(120_010))

	extend(names[0], poison)
	_, err := s.resume(newJob(names...))
	if bad, ok := errors.AsType[*aggregate.RowError](err); !ok || bad.Line != nextLine(textOf(names[0]))-1 {
		t.Errorf("got %v", err)
	}
}

func TestResumeTellsFilesApart(t *testing.T) {
	count := func(names ...string) Job {
		job := newJob(names...)
		job.Query = aggregate.Query{Stats: []string{"count(n)"}}
		return job
	}
	t.Run("the same few bytes", func(t *testing.T) {
		var s state
		names := files(t, header+rows(0, 2), header+rows(0, 2))
		s.expect(t, count(names[0]), "[2]\n")
		s.expect(t, count(names...), "[4]\n")
		s.expect(t, count(names...), "[4]\n")
	})
	t.Run("two hosts that write the same lines", func(t *testing.T) {
		var s state
		names := files(t, header+rows(0, 1000), header+rows(0, 1000))
		s.expect(t, count(names...), "[2000]\n")
		extend(names[0], rows(1000, 1020))
		extend(names[1], rows(2000, 2003))
		s.expect(t, count(names...), "[2023]\n")
	})
	t.Run("a banner at the top of each generation", func(t *testing.T) {
		var s state
		log := files(t, header+rows(0, 1000))[0]
		s.expect(t, count(log), "[1000]\n")
		must(os.Rename(log, log+".1"))
		extend(log, header+rows(0, 500))
		s.expect(t, count(log), "[1500]\n")
		extend(log, rows(500, 1100))
		s.expect(t, count(log), "[2100]\n")
	})
	t.Run("the same head", func(t *testing.T) {
		var s state
		names := files(t, header+rows(0, 9000), gzipped(header+rows(0, 8000)+rows(0, 2000)))
		s.expect(t, count(names[0]), "[9000]\n")
		s.expect(t, count(names...), "[19000]\n")
	})
	t.Run("a pipe", func(t *testing.T) {
		var s state
		most := 0
		for _, n := range []int{300, 9000, 9000, 8000, 9005} {
			most = max(most, n)
			job := count("-")
			job.Read.Stdin = strings.NewReader(header + rows(0, n))
			s.expect(t, job, fmt.Sprintf("[%d]\n", most))
		}
	})
	t.Run("a writer that does not append", func(t *testing.T) {
		var s state
		log := files(t, header+rows(0, 9000))[0]
		s.expect(t, count(log), "[9000]\n")
		must(os.WriteFile(log, append(make([]byte, 200_000), header+rows(9000, 9004)...), 0o600))
		s.expect(t, count(log), "[9004]\n")
		if len(s.warnings) != 1 || !strings.Contains(s.warnings[0], "truncated") {
			t.Errorf("warnings: %q", s.warnings)
		}
	})
	t.Run("a log that is gone", func(t *testing.T) {
		var s state
		log := files(t, header+rows(0, 90))[0]
		s.expect(t, count(log), "[90]\n")
		extend(log+".new", header+rows(90, 95))
		must(os.Rename(log+".new", log))
		s.expect(t, count(log), "[95]\n")
		if len(s.warnings) != 1 || !strings.Contains(s.warnings[0], "lost") {
			t.Errorf("warnings: %q", s.warnings)
		}
	})
}

// A follower is a call of Follow that a test can watch.
type follower struct {
	t     *testing.T
	shown chan string
	stop  func() (string, Summary, error)
}

func follow(t *testing.T, job Job, live Live) *follower {
	f := &follower{t: t, shown: make(chan string)}
	ctx, cancel := context.WithCancel(t.Context())
	live.Every, live.Show = 10*time.Millisecond, func(saved *aggregate.Partial, _ Summary) error {
		select {
		case f.shown <- tableOf(saved):
		default:
		}
		return nil
	}
	var saved *aggregate.Partial
	var summary Summary
	var err error
	go func() {
		saved, summary, err = Follow(ctx, job, live)
		close(f.shown)
	}()
	f.stop = func() (string, Summary, error) {
		cancel()
		for range f.shown { //nolint:revive // it is closed when Follow returns
		}
		if err != nil {
			return "", summary, err
		}
		return tableOf(saved), summary, nil
	}
	t.Cleanup(func() { _, _, _ = f.stop() })
	return f
}

// await waits until a result is shown. With none, it waits for Follow to end by itself.
func (f *follower) await(want ...string) {
	f.t.Helper()
	var last string
	for timeout := time.After(30 * time.Second); ; {
		select {
		case shown, open := <-f.shown:
			if !open && len(want) > 0 {
				_, _, err := f.stop()
				f.t.Fatalf("it ended with %v", err)
			}
			if last = shown; !open || slices.Contains(want, shown) {
				return
			}
		case <-timeout:
			f.t.Fatalf("it shows\n%swant\n%s", last, want)
		}
	}
}

func TestFollowAFile(t *testing.T) {
	defer watchLeaks(t)()
	log := files(t, "")[0]
	job := newJob(log)
	job.Pool.Chaos = 0.2
	f := follow(t, job, Live{})
	f.await("")
	extend(log, header+rows(0, 3)+rows(3, 4)[:11]) // up to the newline in a quoted cell
	f.await(answer(3))
	extend(log, rows(3, 4)[11:]+rows(4, 9000))
	f.await(answer(9000))

	away := filepath.Join(t.TempDir(), "elsewhere")
	must(os.Rename(log, away))
	extend(log, header+rows(9000, 9001))
	f.await(answer(9001))
	extend(away, rows(9001, 9002))
	f.await(answer(9002))

	extend(log, rows(9002, 9003))
	extend(log+".1", textOf(log))
	must(os.WriteFile(log, []byte(header+rows(9003, 9004)), 0o600))
	f.await(answer(9004))
	extend(log, rows(9004, 9005))
	if got, _, err := f.stop(); err != nil || got != answer(9005) {
		t.Errorf("got %v and\n%s", err, got)
	}
}

func TestFollowADirectory(t *testing.T) {
	dir := t.TempDir()
	f := follow(t, newJob(dir), Live{})
	extend(dir+"/a", header+rows(0, 500))
	f.await(answer(500))
	must(os.Mkdir(dir+"/new", 0o700))
	packed := gzipped(header + rows(500, 9000))
	extend(dir+"/new/b.gz", packed[:len(packed)/2])
	compress(dir + "/a")
	time.Sleep(200 * time.Millisecond) // for a sweep to see it so
	extend(dir+"/new/b.gz", packed[len(packed)/2:])
	f.await(answer(9000))
}

func TestFollowAPipe(t *testing.T) {
	r, w := io.Pipe()
	send := func(text string) {
		_, err := io.WriteString(w, text)
		must(err)
	}
	job := newJob("-")
	job.Read.Stdin, job.SkipBad = r, true
	f := follow(t, job, Live{})
	send(header)
	send(rows(0, 2))
	f.await(answer(2))
	send(rows(2, 20_002) + rows(20_002, 20_003)[:14])
	f.await(answer(20_002))
	send(rows(20_002, 20_003)[14:] + poison + strings.TrimSuffix(rows(20_003, 20_004), "\n"))
	must(w.Close())
	f.await()
	got, summary, err := f.stop()
	if err != nil || got != answer(20_004) || len(summary.Skipped) != 1 {
		t.Fatalf("got %v, %v and\n%s", err, summary.Skipped, got)
	}
	expectBadRow(t, summary.Skipped[0], "-", nextLine(header+rows(0, 20_003)))
}

func TestFollowResumesAPipeThatIsReplayed(t *testing.T) {
	var s state
	s.expect(t, newJob(files(t, header+rows(0, 9000))...), answer(9000))
	var m merge.Merger
	must(m.Read("state", bytes.NewReader(s.file)))
	r, w := io.Pipe()
	job := newJob("-")
	job.Read.Stdin = r
	f := follow(t, job, Live{From: m.Subtotal()})
	for _, text := range []string{header + rows(0, 2), rows(2, 500), rows(500, 7000), rows(7000, 9010)} {
		_, err := io.WriteString(w, text)
		must(err)
		time.Sleep(200 * time.Millisecond) // for a sweep to see it so
	}
	f.await(answer(9010))
	must(w.Close())
}

func TestWindow(t *testing.T) {
	at := func(minutes ...int) (text string) {
		for _, minute := range minutes {
			text += fmt.Sprintf("t=2026-03-01T08:%02d:30Z v=1\n", minute)
		}
		return text
	}
	job := newJob(files(t, at(0, 0, 1, 2))...)
	job.Query = aggregate.Query{By: []string{"bucket(t,'1m')"}, Stats: []string{"sum(v)"}}
	f := follow(t, job, Live{Window: 2 * time.Minute})
	f.await("[2026-03-01T08:01:00Z 1]\n[2026-03-01T08:02:00Z 1]\n")
	extend(job.Inputs[0], at(0, 0, 0, 2, 3))
	got, summary, err := f.stop()
	if err != nil || got != "[2026-03-01T08:02:00Z 2]\n[2026-03-01T08:03:00Z 1]\n" || summary.Late != 3 || summary.Expired != 3 {
		t.Errorf("got %v, %d late, %d expired and\n%s", err, summary.Late, summary.Expired, got)
	}
}

// The pipe stays open, so only a prompt error can end these runs.
func TestBadRowInASlowPipe(t *testing.T) {
	for _, count := range []int{2, 9000} {
		r, w, err := os.Pipe()
		must(err)
		good := header + rows(0, count)
		go func() { _, _ = w.WriteString(good + poison) }()
		job := newJob("-")
		job.Read.Stdin, job.RangeSize = r, 0
		_, _, err = Run(t.Context(), job)
		expectBadRow(t, err, "-", nextLine(good))
		must(errors.Join(w.Close(), r.Close()))
	}
}
