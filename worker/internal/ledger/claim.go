package ledger

import (
	"bytes"
	"cmp"
	"path/filepath"
	"slices"
	"time"

	"github.com/rowfold/rowfold/internal/identity"
	"github.com/rowfold/rowfold/internal/saved"
)

// findFiles finds the file that held each text, and marks the text lost unless it still does.
func (u *update) findFiles() {
	var moved []*text
	for _, t := range u.texts {
		f, listed := u.byID[t.Counted.ID]
		if t.Gone != 0 { // it is back, as when a disk is mounted again
			if t.wanted = listed; listed && !t.Cut && t.Role != saved.Pipe && u.taken[f.ID] == nil && u.holds(f, t) {
				u.place(t, f)
			}
			continue
		}
		if t.wanted = u.rank[t.Log] > 0 || listed && f.Log != ""; !t.wanted {
			_, stillExists := u.disk.Stat(t.Log) // and so has been left out on purpose
			t.wanted = !stillExists
		}
		if !listed {
			f, listed = u.stat(t.Path)
		}
		if listed && f.ID == t.Counted.ID {
			u.verify(t, f)
		} else {
			t.lost, moved = true, append(moved, t)
		}
	}
	searched := map[string]bool{}
	for _, t := range moved {
		if !t.wanted {
			continue
		}
		for _, dir := range u.whereabouts(t) {
			if !searched[dir] {
				searched[dir] = true
				u.free(u.directory(dir).paths)
			}
		}
		if _, found := u.byID[t.Counted.ID]; !found {
			u.archived(t.Home)
		}
		if f, found := u.byID[t.Counted.ID]; found {
			u.verify(t, f)
		} else if f, held := u.held(t); held && !f.Deleted {
			u.verify(t, f)
		}
	}
}

// whereabouts returns the directories that a text may have been rotated within.
func (u *update) whereabouts(t *text) []string {
	dirs := []string{filepath.Dir(t.Path), filepath.Dir(t.Home)}
	if f, ok := u.leads[t.Log]; ok {
		dirs = append(dirs, filepath.Dir(f.Path))
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

func (u *update) held(t *text) (File, bool) {
	i := slices.IndexFunc(u.Held, func(f File) bool { return f.ID == t.Counted.ID })
	if i < 0 || u.taken[t.Counted.ID] != nil {
		return File{}, false
	}
	return u.Held[i], true
}

// holds says whether a text's own file still starts with it. One that cannot be read yet may.
func (u *update) holds(f File, t *text) bool {
	if t.isSameAs(f) {
		return true
	}
	if _, packed, _ := u.head(f); packed != "" && packed == t.Counted.Packed {
		return true
	}
	starts, ok := u.startsWith(f, t.Text())
	return starts || !ok
}

func (u *update) verify(t *text, f File) {
	switch {
	case u.taken[f.ID] != nil: // two results that were merged both have the file
		t.lost = true
	case !t.wanted:
		t.lost = !u.holds(f, t)
	case u.holds(f, t):
		u.place(t, f)
	default:
		t.lost, t.Cut = true, true
	}
}

// checkShortText finds out whether a log was copied and truncated while it held too little to
// tell by, such as nothing or a header. A new file then has that text, and goes on otherwise.
func (u *update) checkShortText(t *text) {
	if t.Role != saved.Current || !t.hasFile() || t.File.Held || t.was.Counted.ID != t.File.ID || t.was.Counted.Distinctive() || t.was.isSameAs(t.File) {
		return
	}
	schemes := u.schemes(t.Log)
	u.doubtful = u.doubtful || !t.was.Counted.HasRows() || len(u.directory(filepath.Dir(t.Home)).derived[filepath.Base(t.Home)]) > 0
	for _, f := range slices.Concat(u.derived(t.Home), u.archivedLike(t.Home, schemes)) {
		if f.Modified < t.was.Counted.Modified || f.Born != 0 && f.Born < t.File.Born || !isGeneration(f, t.Home, schemes) {
			continue
		}
		if head, _, _ := u.head(f); t.Path != t.Home && (compareAge(f, t.File) > 0 || int64(len(head)) <= t.was.Text().Length) {
			continue // the log was renamed, and this came after it
		}
		if starts, _ := u.startsWith(f, t.was.Text()); starts && !u.isCopy(f) {
			delete(u.taken, t.File.ID)
			t.Entry = *t.was
			t.Cut, t.wanted = true, true
			u.place(t, f)
			return
		}
	}
}

// claimable returns the fingerprint that a file must start with to go on from a text.
func (t *text) claimable() identity.Fingerprint {
	if t.Counted.HasRows() { // what was seen beyond that may have been written after a copy was made
		return t.Counted.Fingerprint
	}
	return t.Text()
}

// showsRows says whether more is known of a text than a header, or a part of its first row.
func (t *text) showsRows() bool {
	return t.Counted.HasRows() || t.Counted.Length == 0 && t.claimable().HasLines()
}

// isDistinctive says whether a text is too long for another file to start with by chance.
func (t *text) isDistinctive() bool {
	return (&identity.Record{Fingerprint: t.claimable(), Start: t.Counted.Start}).Distinctive()
}

// claimTexts gives each text that is in no file to one free file that starts with it.
// Files with a better reason to have the text, and longer texts, come first.
func (u *update) claimTexts() {
	var atHand, lost []*text
	for _, t := range u.texts {
		if !t.lost {
			continue
		}
		if _, held := u.held(t); held {
			atHand = append(atHand, t)
		} else {
			lost = append(lost, t)
		}
	}
	slices.SortStableFunc(lost, longestFirst)
	lost = slices.Concat(atHand, lost)
	for _, candidates := range []func(*text) []File{u.rotatedTo, u.replacedBy, u.madeBeside} {
		for _, t := range lost {
			if t.lost && t.wanted {
				u.offer(t, candidates(t))
			}
		}
	}
	u.claimByInputs(len(lost) > 0)
	for _, t := range lost {
		if f, held := u.held(t); t.lost && held {
			u.verify(t, f)
		}
	}
	for _, t := range u.texts {
		u.checkShortText(t)
	}
}

func longestFirst(a, b *text) int {
	length := func(t *text) int64 {
		if !t.showsRows() {
			return 0
		}
		return t.claimable().Length
	}
	return cmp.Or(cmp.Compare(length(b), length(a)), a.Generation-b.Generation)
}

// copySlack allows for compressors and file systems that keep times to the second or two.
const copySlack = int64(2 * time.Second)

// rotatedTo returns the files that are named after a text's log or file.
func (u *update) rotatedTo(t *text) []File {
	files := slices.Concat(u.derived(t.Home), u.derived(t.Path), u.archived(t.Home))
	for _, dir := range u.whereabouts(t) {
		if home := filepath.Join(dir, filepath.Base(cmp.Or(u.leads[t.Log].Path, t.Home))); home != t.Home {
			files = append(files, u.derived(home)...)
		}
	}
	slices.SortFunc(files, compareAge)
	files = slices.DeleteFunc(files, func(f File) bool {
		if t.isDistinctive() { // a copy that was left beside the log has less right to it than the log, restored
			return slices.ContainsFunc(u.replacedBy(t), func(now File) bool { return now.ID != f.ID && u.isStartOf(f, now) })
		}
		return f.Modified < t.Counted.Modified-copySlack || !t.showsRows() && !u.isInPlaceOf(f, t)
	})
	if _, held := u.held(t); !held && !t.showsRows() { // if the oldest does not have the text, that has expired
		if oldest := slices.IndexFunc(files, func(f File) bool { return !u.isKnownCopy(f) }); oldest >= 0 {
			return files[:oldest+1]
		}
	}
	return files
}

// isInPlaceOf judges by name and age whether a file is of a text that shows no row, since any generation may start so.
func (u *update) isInPlaceOf(f File, t *text) bool {
	if !isGeneration(f, t.Home, u.schemes(t.Log)) && identity.UnpackedName(f.Path) != t.Home {
		return false
	}
	head, _, _ := u.head(f)
	if int64(len(head)) < t.claimable().Length {
		return false
	}
	hasGrown := int64(len(head)) > t.claimable().Length
	return !slices.ContainsFunc(u.texts, func(later *text) bool {
		if later.Log != t.Log || later.Generation <= t.Generation || !later.isCounted() {
			return false
		}
		isRotated := later.hasFile() && later.Path != later.Home
		return hasGrown && later.Counted.HasRows() || isRotated && compareAge(f, later.File) > 0
	})
}

// replacedBy returns the file that has taken a text's path, as rsync and editors do it.
func (u *update) replacedBy(t *text) []File {
	f, ok := u.stat(t.Path)
	if !ok || f.ID == t.Counted.ID || t.claimable().Length <= t.Counted.Start {
		return nil
	}
	if old, held := u.held(t); held && !u.isStartOf(old, f) {
		return nil
	}
	return []File{f}
}

// madeBeside returns the files of any name that have appeared beside a log since it was written.
func (u *update) madeBeside(t *text) (files []File) {
	if u.rank[t.Log] == 0 || t.claimable().Length <= t.Counted.Start {
		return nil
	}
	for _, f := range u.free(u.directory(filepath.Dir(t.Path)).paths) {
		isNew := f.Modified >= t.Counted.Modified-copySlack && (f.Born == 0 || f.Born >= t.Counted.Modified-copySlack)
		if isNew && f.Path != t.Path && (t.isDistinctive() || t.Counted.Packed == "" && identity.UnpackedName(f.Path) != f.Path) {
			files = append(files, f)
		}
	}
	return files
}

// claimByInputs lets a new input have any text that is gone, if more than chance speaks for it.
func (u *update) claimByInputs(someLost bool) {
	for _, f := range u.Files {
		if u.taken[f.ID] != nil || u.isKnownCopy(f) && !someLost {
			continue
		}
		texts := u.missingLike(f)
		slices.SortStableFunc(texts, longestFirst)
		for _, t := range texts {
			sameName := identity.UnpackedName(filepath.Base(f.Path)) == identity.UnpackedName(t.Counted.Base)
			wasMoved := t.claimable().Length > t.Counted.Start && (sameName || isDerived(f.Path, t.Path)) && (t.lost || f.Modified == t.Counted.Modified)
			isAnothers := slices.ContainsFunc(u.originalsOf(f), func(log *text) bool {
				return log.Log != t.Log && log.Role == saved.Current && log.hasFile() && filepath.Dir(log.Home) != filepath.Dir(t.Home)
			})
			if _, held := u.held(t); !held && !isAnothers && f.ID != t.Counted.ID && (t.isDistinctive() || wasMoved) && u.offer(t, []File{f}) {
				break
			}
		}
	}
}

// missingLike returns the texts that are in no file, and start as one does.
func (u *update) missingLike(f File) []*text {
	isMissing := func(t *text) bool { return (t.lost || t.Gone != 0) && t.isCounted() && t.claimable().Length > 0 }
	if u.missing == nil {
		u.missing = new(identity.Index[*text])
		for _, t := range u.texts {
			if isMissing(t) {
				u.missing.Add(t.claimable(), t)
			}
		}
	}
	if u.missing.IsEmpty() {
		return nil
	}
	head, _, _ := u.head(f)
	if len(head) == 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Collect(u.missing.StartingAlike(identity.OfHead(head))), func(t *text) bool { return !isMissing(t) })
}

// offer gives a text to the first of some files that starts with it, and says whether one did.
func (u *update) offer(t *text, files []File) bool {
	for _, f := range files {
		if u.taken[f.ID] != nil {
			continue
		}
		head, packed, _ := u.head(f)
		if packed == "" || packed != t.Counted.Packed {
			if starts, _ := u.startsWith(f, t.claimable()); !starts {
				continue
			}
		}
		old, held := u.held(t)
		isReplacement := f.Path == t.Path && packed == "" && t.claimable().Length > t.Counted.Start
		if held && !isReplacement && (!u.isStartOf(f, old) || (packed == "" || !identity.OfHead(head).HasLines()) && !u.isStartOf(old, f)) {
			continue // all of the text is at hand, and this is no copy of it
		}
		if held && packed != "" { // its writer may go on adding to the deleted file
			t.Path, t.movedTo = f.Path, f.Path
			u.verify(t, old)
			u.add(f, t.Log, t.Home, saved.Copy)
			return true
		}
		if t.Role == saved.Pipe {
			t.Log, t.Home, t.Role, t.Ending = f.Log, f.Path, saved.Current, nil
		}
		t.wanted = true
		u.place(t, f)
		return true
	}
	return false
}

// index files a text under the names that its copies would be made from.
func (u *update) index(t *text) {
	if u.ofName != nil && t.Role != saved.Pipe {
		for _, base := range slices.Compact([]string{filepath.Base(t.Path), filepath.Base(t.Home)}) {
			u.ofName[base] = append(u.ofName[base], t)
		}
	}
}

// originalsOf returns the texts that a file is named after.
func (u *update) originalsOf(f File) (texts []*text) {
	dir := filepath.Dir(f.Path)
	for _, base := range originals(filepath.Base(f.Path)) {
		if u.ofName == nil {
			u.ofName = map[string][]*text{}
			for _, t := range u.texts {
				u.index(t)
			}
		}
		for _, t := range u.ofName[base] {
			if home := filepath.Dir(t.Home); filepath.Dir(t.Path) != dir && home != dir {
				isAmbiguous := home != filepath.Dir(dir) && (f.Log == "" || u.isBesideALog(dir, base) ||
					slices.ContainsFunc(u.ofName[base], func(other *text) bool { return other.Log != t.Log }))
				if _, hasItsOwn := u.stat(filepath.Join(dir, base)); hasItsOwn || isAmbiguous || !isUsualRotation(f.Path, t.Home) {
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
	if twin := twinName(f.Path); twin != f.Path {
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
		original, isTwin := t.File, twinName(f.Path) == t.Path && !t.File.Held
		switch {
		case t.Role == saved.Copy && !isTwin:
		case t.Role == saved.Bystander && f.Log != "": // an input is counted, even if it is the copy of a file that is not
		case !t.hasFile():
			if t.lost && u.isCoveredBy(f, t) {
				return true
			}
		case !readable || len(head) > 0 && !start.Agrees(t.Text()):
		case isTwin && identity.UnpackedName(f.Path) != f.Path: // it may not be whole yet
			if originalHead, _, _ := u.head(original); bytes.HasPrefix(originalHead, head) {
				return true
			}
		case !isTwin && !start.Distinctive() && (t.Role != saved.Current || !start.HasLines() && !u.mayBeInTheMaking(f, t)):
		case isTwin || mayBeMadeFrom(f, original, start.Distinctive()):
			if u.isStartOf(f, original) {
				return true
			}
		}
	}
	return start.Distinctive() && slices.ContainsFunc(missing, func(t *text) bool { return u.isCoveredBy(f, t) })
}

// mayBeInTheMaking says whether a file is the newest of those named after a log, and is not compressed.
func (u *update) mayBeInTheMaking(f File, log *text) bool {
	isNewer := func(other File) bool {
		return twinName(other.Path) != f.Path && isUsualRotation(other.Path, log.Home) && compareAge(other, f) > 0 && other.Size > 0
	}
	var others []File
	for _, path := range u.directory(filepath.Dir(f.Path)).derived[filepath.Base(log.Home)] {
		if other, ok := u.stat(path); ok && identity.UnpackedName(path) == path {
			others = append(others, other)
		}
	}
	return identity.UnpackedName(f.Path) == f.Path && !slices.ContainsFunc(others, isNewer)
}

// mayBeMadeFrom rules out a file that is older than the other, and so starts alike for another reason, such as a banner.
func mayBeMadeFrom(f, original File, distinctive bool) bool {
	return f.Born == 0 || f.Modified >= original.Born && (f.Born > original.Born || f.Born == original.Born && distinctive)
}

// isCoveredBy says whether all of a file was counted as part of a text that is in no file now.
func (u *update) isCoveredBy(f File, t *text) bool {
	all, ok := u.whole(f)
	covered := ok && f.ID != t.Counted.ID && t.Counted.Start < all.Length && all.Length < t.Counted.Length && all.Agrees(t.Counted.Fingerprint)
	if covered && t.lost {
		t.movedTo = f.Path
	}
	return covered
}
