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

// prefix is what must be listed.
func (s *selection) prefix() string {
	if filelist.IsPattern(s.key) {
		return s.key[:strings.IndexAny(s.key, `*?[{\`)]
	}
	return strings.TrimPrefix(Join(s.key, ""), "/")
}

func (s *selection) offer(key string, object remote.Snapshot) {
	if strings.HasSuffix(key, "/") { // it only marks a directory
		return
	}
	if filelist.Under(s.key, key) {
		s.inDir = append(s.inDir, match{"", key, object})
	}
	if root, matches := filelist.Match(s.key, key); matches {
		s.matching = append(s.matching, match{root, key[len(root):], object})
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
