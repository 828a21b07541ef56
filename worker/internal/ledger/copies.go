package ledger

import (
	"bytes"
	"path/filepath"
	"slices"

	"github.com/rowfold/rowfold/internal/identity"
	"github.com/rowfold/rowfold/internal/saved"
)

// index files a text under the names that its copies would be made from.
func (u *update) index(t *text) {
	if u.ofName != nil && t.Role != saved.Pipe {
		for _, base := range slices.Compact([]string{filepath.Base(unstagedName(t.Path)), filepath.Base(t.Home)}) {
			u.ofName[base] = append(u.ofName[base], t)
		}
	}
}

// namedBy returns the texts whose file or log has a base name.
func (u *update) namedBy(base string) []*text {
	if u.ofName == nil {
		u.ofName = map[string][]*text{}
		for _, t := range u.texts {
			u.index(t)
		}
	}
	return u.ofName[base]
}

// originalsOf returns the texts that a file is named after.
func (u *update) originalsOf(f File) (texts []*text) {
	dir := filepath.Dir(f.Path)
	for _, base := range originals(filepath.Base(f.Path)) {
		for _, t := range u.namedBy(base) {
			if home := filepath.Dir(t.Home); filepath.Dir(t.Path) != dir && home != dir {
				isAmbiguous := home != filepath.Dir(dir) && (f.Log == "" || u.isBesideALog(dir, base) ||
					slices.ContainsFunc(u.ofName[base], func(other *text) bool { return other.Log != t.Log }))
				if _, hasItsOwn := u.stat(filepath.Join(dir, base)); hasItsOwn || isAmbiguous || base != filepath.Base(t.Home) || !isUsualRotation(f.Path, t.Home) {
					continue
				}
			}
			if t.File.ID != f.ID {
				texts = append(texts, t)
			}
		}
	}
	return texts
}

func (u *update) isBesideALog(dir, base string) bool {
	_, exists := u.stat(filepath.Join(filepath.Dir(dir), base))
	return exists
}

func (u *update) isKnownCopy(f File) bool {
	known := u.copies[f.ID]
	return known != nil && known.isSameAs(f)
}

// isCopy says whether a free file holds only the start of a text that is accounted for: it
// is being copied or compressed from a file that it is named after, or was made too early.
func (u *update) isCopy(f File) bool {
	if u.isKnownCopy(f) {
		return true
	}
	if twin := u.twinOf(f.Path); twin != f.Path {
		if _, exists := u.stat(twin); exists {
			if _, _, readable := u.head(f); !readable { // it is being compressed
				return true
			}
		}
	}
	named, missing := u.originalsOf(f), u.missingLike(f)
	if len(named)+len(missing) == 0 {
		return false
	}
	head, _, readable := u.head(f)
	start := identity.Record{Fingerprint: identity.OfHead(head)}
	for _, t := range named {
		original, isTwin := t.File, u.twinOf(f.Path) == t.Path && !t.File.Held
		switch {
		case t.Role == saved.Copy && !isTwin:
		case t.Role == saved.Bystander && f.Log != "": // an input is counted, even if it is the copy of a file that is not
		case !t.hasFile():
			if t.lost && u.isCoveredBy(f, t) {
				return true
			}
		case !readable || len(head) > 0 && !start.Agrees(t.Text()):
		case isTwin && isPackedName(f.Path): // it may not be whole yet
			if originalHead, _, _ := u.head(original); bytes.HasPrefix(originalHead, head) || u.supersedes(f, t) {
				return true
			}
		case !isTwin && !start.Distinctive() && (t.Role != saved.Current || !start.HasLines() && !u.mayBeInTheMaking(f, t)):
		case isTwin || mayBeMadeFrom(f, original, start.Distinctive()):
			if u.isStartOf(f, original) {
				return true
			}
		}
	}
	return start.Distinctive() && slices.ContainsFunc(missing, func(t *text) bool { return !u.isOfAnotherHost(f, named, t) && u.isCoveredBy(f, t) })
}

// A mirror that deletes nothing keeps a stale file beside the one that its original was rotated or compressed to.

// supersedes says whether a file was made from more of a text than the text's own plain file has.
func (u *update) supersedes(f File, t *text) bool {
	if IsDraft(f.Path) || !t.hasFile() || t.File.Held || t.Counted.Packed != "" || f.Modified < t.File.Modified {
		return false
	}
	head, _, _ := u.head(t.File)
	return identity.OfHead(head).HasLines() && u.goesBeyond(f, t.File)
}

// checkStaleLog moves a log's text to a new rotated file that supersedes the log, which is then a copy.
func (u *update) checkStaleLog(t *text) {
	if t.Role != saved.Current || !t.wanted || !t.hasFile() || t.Path != t.Home {
		return
	}
	for _, f := range u.derived(t.Home) {
		if stale := t.File; f.Modified > stale.Modified && u.twinOf(f.Path) != t.Path && !u.isKnownCopy(f) && isGeneration(f, t.Home, u.schemes(t.Log)) && u.supersedes(f, t) {
			u.place(t, f)
			u.add(stale, t.Log, t.Home, saved.Copy)
			return
		}
	}
}

// preferLongerCopies moves each text to a compressed copy that supersedes its file, which is then the copy.
func (u *update) preferLongerCopies() {
	for _, c := range u.texts {
		if c.Role != saved.Copy || !c.hasFile() || !isPackedName(c.Path) || u.isKnownCopy(c.File) {
			continue
		}
		if isGrowing := c.was != nil && c.File.Modified > u.Now-copySlack; isGrowing { // not worth unpacking at each look
			continue
		}
		t := u.taken[u.files[u.twinOf(c.Path)].ID]
		if t == nil || !t.wanted || !t.isCounted() || !u.supersedes(c.File, t) {
			continue
		}
		plain, packed := t.File, c.File
		u.place(t, packed)
		t.Role, c.Entry, c.was = saved.Rotated, Entry{Tracking: saved.Tracking{Log: c.Log, Home: c.Home, Role: saved.Copy}}, nil
		u.place(c, plain)
	}
}

// isOfAnotherHost says whether a file belongs to a known log in another directory than a text's, which may write the same lines.
func (u *update) isOfAnotherHost(f File, originals []*text, t *text) bool {
	isElsewhere := func(log *text) bool { return log.Log != t.Log && filepath.Dir(log.Home) != filepath.Dir(t.Home) }
	return slices.ContainsFunc(originals, isElsewhere) ||
		slices.ContainsFunc(u.texts, func(log *text) bool { return log.Log == f.Log && log.isCounted() && isElsewhere(log) })
}

// mayBeInTheMaking says whether a file is the newest of those named after a log, and is not compressed.
func (u *update) mayBeInTheMaking(f File, log *text) bool {
	isNewer := func(other File) bool {
		return u.twinOf(other.Path) != f.Path && isUsualRotation(other.Path, log.Home) && compareAge(other, f) > 0 && other.Size > 0
	}
	var others []File
	for _, path := range u.directory(filepath.Dir(f.Path)).derived[filepath.Base(log.Home)] {
		if other, ok := u.stat(path); ok && !isPackedName(path) {
			others = append(others, other)
		}
	}
	return !isPackedName(f.Path) && !slices.ContainsFunc(others, isNewer)
}

// mayBeMadeFrom rules out a file that is older than the other, and so starts alike for another reason, such as a banner.
func mayBeMadeFrom(f, original File, distinctive bool) bool {
	return f.Born == 0 || f.Modified >= original.Born && (f.Born > original.Born || f.Born == original.Born && distinctive)
}

// isCoveredBy says whether all of a file was counted as part of a text that is in no file now.
func (u *update) isCoveredBy(f File, t *text) bool {
	all, ok := u.whole(f)
	hasRow := all.HasLines() || t.Counted.Start == 0 && len(all.Lines) > 0 // less agrees with any text
	covered := ok && hasRow && f.ID != t.Counted.ID && t.Counted.Start < all.Length && all.Length < t.Counted.Length && all.Agrees(t.Counted.Fingerprint)
	if covered && t.lost {
		t.movedTo = f.Path
	}
	return covered
}
