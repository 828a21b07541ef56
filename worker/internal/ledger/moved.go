package ledger

import (
	"path/filepath"
	"slices"
	"strings"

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
	fresh := map[string][]File{} // the new inputs, by base name
	for _, f := range u.Files {
		if base := filepath.Base(f.Log); !known[f.Log] {
			fresh[base] = append(fresh[base], f)
		}
	}
	for _, log := range left {
		base, texts := filepath.Base(log), textsOf[log]
		if len(fresh[base]) == 0 {
			continue
		}
		remains := u.anyRemains(texts)
		if len(texts) == 1 && !remains && !stateMoved { // it is claimed as any other text
			continue
		}
		// Of two hosts that wrote the same lines, each goes on under the path that is most like its own.
		slices.SortStableFunc(fresh[base], func(a, b File) int { return sharedEnd(log, b.Log) - sharedEnd(log, a.Log) })
		i := slices.IndexFunc(fresh[base], func(f File) bool { return u.goesOnFrom(f, texts, stateMoved) })
		if i < 0 {
			continue
		}
		f := fresh[base][i]
		if fresh[base] = slices.Delete(fresh[base], i, i+1); remains && !stateMoved {
			if !slices.ContainsFunc(texts, func(t *text) bool { return t.Counted.ID == f.ID }) {
				u.warn("%s starts with the counted lines of %s, which still exists: if it is a copy, they are now counted twice", f.Name, log)
			}
			continue
		}
		shared := sharedEnd(log, f.Log)
		for _, t := range texts {
			t.move(log[:len(log)-shared], f.Log[:len(f.Log)-shared])
		}
		u.Changed = true
	}
}

// sharedEnd returns the length of the last elements that two paths have in common, with the slash before them.
func sharedEnd(a, b string) (length int) {
	for i := 1; i <= min(len(a), len(b)) && a[len(a)-i] == b[len(b)-i]; i++ {
		if a[len(a)-i] == '/' {
			length = i
		}
	}
	return length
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
