package store

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rowfold/rowfold/cmd/internal/remote"
	"github.com/rowfold/rowfold/internal/filelist"
)

// A selection picks from a listing what a name would stand for if the objects were files.
type selection struct {
	key      string // the name, less its bucket
	inDir    []match
	matching []match
}

// A match is an object, with its key cut after the part that the name stands for.
type match struct {
	root, below string
	remote.Snapshot
}

func (s *selection) dir() string { return strings.TrimPrefix(Join(s.key, ""), "/") }

// prefix is what must be listed.
func (s *selection) prefix() string {
	if filelist.IsPattern(s.key) {
		return s.key[:strings.IndexAny(s.key, `*?[{\`)]
	}
	return s.dir()
}

func (s *selection) offer(key string, object remote.Snapshot) {
	isHidden := func(below string) bool { return strings.Contains("/"+below, "/.") }
	if strings.HasSuffix(key, "/") { // it only marks a directory
		return
	}
	if below, isBelow := strings.CutPrefix(key, s.dir()); isBelow && !isHidden(below) {
		s.inDir = append(s.inDir, match{"", below, object})
	}
	if !filelist.IsPattern(s.key) {
		return
	}
	pattern, onlyDirs := strings.CutSuffix(s.key, "/")
	for end, c := range []byte(key + "/") { // a pattern may match any directory on the way
		root, below := key[:end], key[end:]
		if c == '/' && !isHidden(below) && (below != "" || !onlyDirs) && filelist.Match(pattern, root) {
			s.matching = append(s.matching, match{root, below, object})
			return
		}
	}
}

// objects returns those of the directory or else of the pattern, in the order of a walk.
func (s *selection) objects() (objects []remote.Snapshot) {
	matches := s.inDir
	if matches == nil {
		matches = s.matching
	}
	for i := range matches { // so that a/b comes before a.csv
		matches[i].below = strings.ReplaceAll(matches[i].below, "/", "\x00")
	}
	slices.SortFunc(matches, func(a, b match) int { return cmp.Or(cmp.Compare(a.root, b.root), cmp.Compare(a.below, b.below)) })
	for _, m := range matches {
		objects = append(objects, m.Snapshot)
	}
	return objects
}
