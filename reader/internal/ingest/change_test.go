package ingest

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func appendTo(t *testing.T, path, text string) {
	t.Helper()
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	check(t, err)
	defer f.Close()
	_, err = f.WriteString(text)
	check(t, err)
}

// statLate returns a source for path that is past the ones held open.
func statLate(t *testing.T, path string) *Source {
	return stat(t, slices.Repeat([]string{path}, maxHeld+1)...)[maxHeld]
}

func TestStatNamesTheCause(t *testing.T) {
	good, dir := save(t, "a\n"), t.TempDir()
	before := descriptors(t)
	_, err := Stat([]string{good, dir + "/absent"})
	wantError(t, err, dir+"/absent: no such file")
	_, err = Stat([]string{dir})
	wantError(t, err, dir+": the directory has no files")
	if leaked := descriptors(t) - before; leaked > 0 {
		t.Errorf("%d descriptors leaked", leaked)
	}
}

func TestManyFilesNeedFewDescriptors(t *testing.T) {
	var limit unix.Rlimit
	check(t, unix.Getrlimit(unix.RLIMIT_NOFILE, &limit))
	check(t, unix.Setrlimit(unix.RLIMIT_NOFILE, &unix.Rlimit{Cur: 64, Max: limit.Max}))
	defer func() { check(t, unix.Setrlimit(unix.RLIMIT_NOFILE, &limit)) }()

	names := slices.Repeat([]string{save(t, "a\n"), save(t, gzipped("a\n"))}, 500)
	for _, s := range stat(t, names...) {
		if got, err := readAll(s, Options{}); got != "a\n" || err != nil {
			t.Fatalf("got %q, %v", got, err)
		}
	}
}

func TestVirtualFilesAreStreamed(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs /proc and /sys")
	}
	for _, path := range []string{"/proc/version", "/sys/devices/system/cpu/online"} {
		want, err := os.ReadFile(path)
		if err != nil {
			t.Logf("not tried: %v", err)
			continue
		}
		s := stat(t, path)[0]
		for range 2 {
			if got, err := readAll(s, Options{}); got != string(want) || err != nil {
				t.Errorf("%s: got %q, %v", path, got, err)
			}
		}
	}
}

func TestRename(t *testing.T) {
	path := save(t, "old\n")
	held, late := stat(t, path)[0], statLate(t, path)
	check(t, os.Rename(path, path+".1"))
	_, err := late.Open(Options{})
	wantChanged(t, err, path)

	check(t, os.WriteFile(path, []byte("new\n"), 0o600))
	_, err = late.Open(Options{})
	wantChanged(t, err, path)
	if got, err := readAll(held, Options{}); got != "old\n" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestReusedInodeIsAnotherFile(t *testing.T) {
	path := save(t, "old\n")
	late := stat(t, append(slices.Repeat([]string{"-"}, maxHeld), path)...)[maxHeld]
	time.Sleep(20 * time.Millisecond) // a tick of the clock that stamps files
	check(t, os.Remove(path))
	check(t, os.WriteFile(path, []byte("new\nand longer\n"), 0o600))
	_, err := late.Open(Options{})
	wantChanged(t, err, path)
}

func TestChangesAreCaught(t *testing.T) {
	text := rows(60_000)
	changes := map[string]func(path string, size int64) error{
		"emptied":          func(path string, _ int64) error { return os.Truncate(path, 0) },
		"one byte shorter": func(path string, size int64) error { return os.Truncate(path, size-1) },
		"emptied and regrown": func(path string, size int64) error {
			return os.WriteFile(path, []byte(strings.Repeat("new\n", int(size))), 0o600)
		},
		"written in place": func(path string, _ int64) error { return os.Chtimes(path, time.Time{}, time.Unix(1, 0)) },
	}
	for name, change := range changes {
		for kind, data := range map[string]string{"plain": text, "gzip": gzipped(text)} {
			t.Run(name+", "+kind, func(t *testing.T) {
				path := save(t, data)
				held, late, in := stat(t, path)[0], statLate(t, path), byName(t, path)
				check(t, change(path, int64(len(data))))
				_, err := pieces(in, every(100<<10))
				wantChanged(t, err, "changed")
				wantChanged(t, in.Verify(), path)
				_, err = readAll(held, Options{})
				wantChanged(t, err, "changed")
				if name != "emptied and regrown" { // which, unopened, is read as what it now is
					_, err = readAll(late, Options{})
					wantChanged(t, err, path)
				}
			})
		}
	}
}

var sink byte

func TestMapSurvivesShrinking(t *testing.T) {
	const size = 1<<20 - 100
	for _, left := range []int64{0, size - 1} {
		path := save(t, strings.Repeat("a\n", size/2))
		r := byName(t, path).Range(2, size)
		wantChanged(t, r.Map(func(text []byte) error {
			check(t, os.Truncate(path, left))
			sink = text[len(text)-1]
			return fmt.Errorf("a bad row, made of %q", sink)
		}), "changed")
	}
}

func TestMapPassesOnOtherPanics(t *testing.T) {
	r := byName(t, save(t, rows(20_000))).Range(0, 10)
	guard, err := unix.Mmap(-1, 0, 1, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	check(t, err)
	defer func() {
		if _, ok := recover().(runtime.Error); !ok {
			t.Error("a fault outside the window was swallowed")
		}
		check(t, unix.Munmap(guard))
	}()
	t.Error(r.Map(func([]byte) error {
		sink = guard[0]
		return nil
	}))
}

func TestGrowth(t *testing.T) {
	tests := []struct {
		name, last, added, want string
		half                    bool
	}{
		{"no final newline", "a;12", "", "a;12", false},
		{"whole lines", "a;12\n", "b;3\n", "a;12\n", false},
		{"half a line", "a;12", "3.4\n", "", true},
		{"all but the newline", "a;12", "\nb;3\n", "a;12", false},
		{"nothing", "", "b;3", "", false},
	}
	for _, test := range tests {
		for _, before := range []string{"", rows(3), rows(20_000)} {
			for _, o := range []Options{{}, {Encoding: "latin1"}} {
				path := filepath.Join(t.TempDir(), test.name)
				check(t, os.WriteFile(path, []byte(before+test.last), 0o600))
				s := stat(t, path)[0]
				early := open(t, s, o)
				appendTo(t, path, test.added)
				for _, in := range []*Input{early, open(t, s, o)} {
					texts, err := pieces(in, every(50<<10))
					if got := strings.Join(texts, ""); got != before+test.want || err != nil || in.HalfWritten() != test.half {
						t.Errorf("%s after %d bytes, %+v: got %d bytes, %v, %v", test.name, len(before), o, len(got), in.HalfWritten(), err)
					}
				}
			}
		}
	}
}

func TestLineThatProvesHalfWrittenTooLate(t *testing.T) {
	path := save(t, "a;12")
	in := byName(t, path)
	_, err := pieces(in, every(100))
	check(t, err)
	appendTo(t, path, "3\n")
	wantChanged(t, in.Verify(), "half written")
}
