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
		"d/e/**":         "d/e/f.log",
		"[!ab]*.log":     "[a].log",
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

// Files and keys are found by the same rules.
func TestHiddenNames(t *testing.T) {
	t.Chdir(t.TempDir())
	keys := strings.Fields("d/.h d/ELBAccessLogTestFile d/_.access.log d/_SUCCESS d/_old/a d/_temporary/0/part d/e/.x/a d/e/_committed_1 d/e/part d/part")
	for _, key := range keys {
		if err := errors.Join(os.MkdirAll(filepath.Dir(key), 0o700), os.WriteFile(key, nil, 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	const data = "d/_.access.log d/_old/a d/e/part d/part"
	for name, want := range map[string]string{
		"d": data, "d/": data, "d/*": data, "d/**": data, "d/**/*": data, "d/[!a]*": data, "?": data,
		"d/*/":           "d/_old/a d/e/part",
		"d/**/part":      "d/e/part d/part",
		"d/.*":           "d/.h",
		"d/*/.x/*":       "d/e/.x/a",
		"d/_S*":          "d/_SUCCESS",
		"d/_temporary":   "d/_temporary/0/part",
		"d/_temporary/*": "d/_temporary/0/part",
		"d/[":            "",
	} {
		var gotFiles, gotKeys []string
		files, _ := Expand([]string{name})
		for _, f := range files {
			gotFiles = append(gotFiles, f.Name)
		}
		for _, key := range keys {
			if _, matches := Match(name, key); matches || Under(name, key) {
				gotKeys = append(gotKeys, key)
			}
		}
		if strings.Join(gotFiles, " ") != want || strings.Join(gotKeys, " ") != want {
			t.Errorf("%s: got the files %q and the keys %q, want %s", name, gotFiles, gotKeys, want)
		}
	}
}
