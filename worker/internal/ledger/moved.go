package ledger

import (
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rowfold/rowfold/internal/identity"
	"github.com/rowfold/rowfold/internal/saved"
)

// followMoves finds the logs that are now in another directory with their rotated files, as
// after a restore from backup. Their texts are then sought there, as if they had always been.
// A log that is still in its place has not moved, unless the state has, and so was copied with it.
func (u *update) followMoves(stateMoved bool) {
	var left []string // the logs that are no inputs
	textsOf, known := map[string][]*text{}, make(map[string]bool, len(u.rank))
	for _, t := range u.texts {
		if known[t.Log] = true; u.rank[t.Log] == 0 && t.Gone == 0 {
			if textsOf[t.Log] = append(textsOf[t.Log], t); len(textsOf[t.Log]) == 1 {
				left = append(left, t.Log)
			}
		}
	}
	if len(left) == 0 {
		return
	}
	fresh := map[string][]File{} // the new inputs, by each of their endings
	for _, f := range u.Files {
		if !known[f.Log] {
			for ending := range endings(f.Log) {
				fresh[ending] = append(fresh[ending], f)
			}
		}
	}
	for _, log := range left {
		texts := textsOf[log]
		if len(fresh["/"+filepath.Base(log)]) == 0 {
			continue
		}
		remains, tries := u.anyRemains(texts), mostTries
		switch {
		case stateMoved:
		case remains:
			tries = 1
		case len(texts) == 1: // it is claimed as any other text
			continue
		}
		f, ending := successor(log, fresh, tries, func(f File) bool { return !known[f.Log] && u.goesOnFrom(f, texts, stateMoved) })
		switch {
		case ending == "":
		case stateMoved || !remains:
			for _, t := range texts {
				if remains { // or its text would be found in the original again
					t.Counted.ID = identity.ID{}
				}
				t.move(strings.TrimSuffix(log, ending), strings.TrimSuffix(f.Log, ending))
			}
			known[f.Log], u.Changed = true, true
		case !slices.ContainsFunc(texts, func(t *text) bool { return t.Counted.ID == f.ID }):
			u.warn("%s starts with the counted lines of %s, which still exists: if it is a copy, they are now counted twice", f.Name, log)
		}
	}
}

// mostTries is how many inputs of a log's name are compared with it.
const mostTries = 1024

// successor returns the first input that passes a test, and the ending that its name shares with a log's. Those that
// share most come first, so that of two hosts that wrote the same lines each goes on under its own path.
func successor(log string, byEnding map[string][]File, tries int, test func(File) bool) (File, string) {
	for ending := range endings(log) {
		for _, f := range byEnding[ending] {
			if test(f) {
				return f, ending
			} else if tries--; tries == 0 {
				return File{}, ""
			}
		}
	}
	return File{}, ""
}

// endings yields what follows each directory of an absolute path, longest first: /a/b, and then /b.
func endings(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := range len(path) {
			if path[i] == '/' && !yield(path[i:]) {
				return
			}
		}
	}
}

func (u *update) anyRemains(texts []*text) bool {
	return slices.ContainsFunc(texts, func(t *text) bool {
		_, exists := u.disk.Stat(t.Path)
		return exists
	})
}

// goesOnFrom says whether an input, or a file that is named after it, has one of some texts. If that is likely, a short one will do.
func (u *update) goesOnFrom(input File, texts []*text, likely bool) bool {
	for _, path := range append([]string{input.Path}, u.directory(filepath.Dir(input.Path)).derived[filepath.Base(input.Path)]...) {
		f, ok := u.stat(path)
		if ok && slices.ContainsFunc(texts, func(t *text) bool {
			isEnough := t.Counted.HasRows() && (t.isDistinctive() || t.Role == saved.Current)
			if !isEnough && (!likely || t.claimable().Length == 0) {
				return false
			}
			starts, _ := u.startsWith(f, t.claimable())
			return starts
		}) {
			return true
		}
	}
	return false
}

// move rewrites those of a text's paths that are under a directory.
func (t *text) move(from, to string) {
	was := *t.was
	for _, path := range []*string{&t.Log, &t.Home, &t.Path, &was.Log, &was.Home, &was.Path} {
		if rest, under := strings.CutPrefix(*path, from+"/"); under {
			*path = filepath.Join(to, rest)
		}
	}
	t.was = &was
}
