package filelist

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestPatterns(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"a.log", "b.txt", "[a].log", ".h.log", "d/c.log", "d/e/f.log", "d/.git/g.log", "\xff/i.log"} {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, nil, 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	if err := errors.Join(os.Symlink("..", "d/up"), os.Symlink("nowhere", "d/dangling.log")); err != nil {
		t.Fatal(err)
	}
	for patterns, want := range map[string]string{
		"*.log":          "[a].log a.log",
		"[a].log":        "[a].log",
		"[ab].*":         "a.log b.txt",
		"./?.txt":        "./b.txt",
		".*.log":         ".h.log",
		"d/**/*.log":     "d/c.log d/e/f.log",
		"**/?.log":       "a.log d/c.log d/e/f.log \xff/i.log",
		"d/e*":           "d/e/f.log",
		"d/u*/a.log":     "d/up/a.log",
		"?.log *.{log,}": "a.log [a].log",
		"*.log a.log":    "[a].log a.log",
	} {
		files, err := Expand(strings.Fields(patterns))
		var got []string
		for _, f := range files {
			got = append(got, f.Name)
		}
		if err != nil || strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, %v", patterns, got, err)
		}
	}
	for _, pattern := range []string{"*.csv", "missing/**", "a[.log", "d/dang*"} {
		if _, err := Expand([]string{pattern}); !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), "pattern") {
			t.Errorf("%s: got %v", pattern, err)
		}
	}
	if list, err := SearchExisting([]string{"*.csv"}); err != nil || len(list.Files) > 0 {
		t.Errorf("got %v, %v", list, err)
	}
}

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		pattern, name string
		want          bool
	}{
		{"l/**/*.gz", "l/a.gz", true}, {"l/**/*.gz", "l/x/y/a.gz", true}, {"l/*.gz", "l/x/a.gz", false},
		{"l/**/*.gz", "l/.x/a.gz", false}, {"l/.x/*", "l/.x/a", true}, {"l/[", "l/[", false},
	} {
		if Match(c.pattern, c.name) != c.want {
			t.Errorf("%s against %s: want %t", c.name, c.pattern, c.want)
		}
	}
}
