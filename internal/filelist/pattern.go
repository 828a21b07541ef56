package filelist

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// IsPattern says whether a name is a pattern, provided that no file has it.
func IsPattern(name string) bool { return strings.ContainsAny(name, "*?[") }

// NoMatch returns the error of a pattern that matches no file.
func NoMatch(pattern string) error {
	return fmt.Errorf("%s: %w, and as a pattern it matches none", pattern, fs.ErrNotExist)
}

func (s *search) visitMatches(pattern string, missingOK bool) error {
	base, rest := doublestar.SplitPattern(pattern)
	root := tree{prefix: strings.TrimSuffix(base, "/") + "/", searched: &s.Directories}
	if base == "." && !strings.HasPrefix(pattern, "./") {
		root.prefix = ""
	}
	options := []doublestar.GlobOption{doublestar.WithNoHidden(), doublestar.WithFailOnIOErrors()}
	if strings.Contains(rest, "**") { // a link could lead it round in a circle
		options = append(options, doublestar.WithNoFollow())
	}
	names, err := doublestar.Glob(root, rest, options...)
	// Glob hides names only from * and ?, and gives . for the directory that ** starts in.
	names = slices.DeleteFunc(names, func(name string) bool { return name != "." && hides(rest, name) })
	switch {
	case errors.Is(err, doublestar.ErrBadPattern):
		return fmt.Errorf("%s: %w, and as a pattern it has an unclosed bracket or a stray backslash", pattern, fs.ErrNotExist)
	case err != nil:
		return fmt.Errorf("%s: %w", pattern, err)
	case len(names) == 0 && !missingOK:
		return NoMatch(pattern)
	}
	for i, name := range names {
		if names[i] = root.prefix + name; name == "." {
			names[i] = cmp.Or(root.prefix, ".")
		}
	}
	slices.Sort(names)
	return s.visitAll(names)
}

// A tree is os.DirFS, but takes names that are not UTF-8, and notes the directories that are read.
type tree struct {
	prefix   string
	searched *[]string
}

func (t tree) Open(name string) (fs.File, error) { return os.Open(t.prefix + name) }

func (t tree) Stat(name string) (fs.FileInfo, error) {
	info, err := os.Stat(t.prefix + name)
	if leadsNowhere(err) {
		return nil, fs.ErrNotExist
	}
	return info, err
}

func (t tree) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := os.ReadDir(t.prefix + name)
	if leadsNowhere(err) {
		return nil, nil
	}
	*t.searched = append(*t.searched, t.prefix+name)
	return entries, err
}
