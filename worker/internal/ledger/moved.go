package ledger

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/rowfold/rowfold/internal/saved"
)

// followMoves finds the logs that are now in another directory with their rotated files, as
// after a restore from backup. Their texts are then sought there, as if they had always been.
func (u *update) followMoves() {
	var left []string // the logs that are no inputs
	textsOf, known := map[string][]*text{}, make(map[string]bool, len(u.rank))
	for _, t := range u.texts {
		if known[t.Log] = true; u.rank[t.Log] == 0 && t.Gone == 0 {
			if textsOf[t.Log] = append(textsOf[t.Log], t); len(textsOf[t.Log]) == 2 { // a lone text is claimed as any other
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
		if len(fresh[base]) == 0 || u.anyRemains(texts) {
			continue
		}
		if i := slices.IndexFunc(fresh[base], func(f File) bool { return u.goesOnFrom(f, texts) }); i >= 0 {
			for _, t := range texts {
				t.move(filepath.Dir(log), filepath.Dir(fresh[base][i].Log))
			}
			fresh[base], u.Changed = slices.Delete(fresh[base], i, i+1), true
		}
	}
}

func (u *update) anyRemains(texts []*text) bool {
	return slices.ContainsFunc(texts, func(t *text) bool {
		_, exists := u.disk.Stat(t.Path)
		return exists
	})
}

// goesOnFrom says whether an input, or a file that is named after it, has one of some texts.
func (u *update) goesOnFrom(input File, texts []*text) bool {
	for _, path := range append([]string{input.Path}, u.directory(filepath.Dir(input.Path)).derived[filepath.Base(input.Path)]...) {
		f, ok := u.stat(path)
		if ok && slices.ContainsFunc(texts, func(t *text) bool {
			if !t.Counted.HasRows() || !t.isDistinctive() && t.Role != saved.Current {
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
