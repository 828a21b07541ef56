package ledger

import (
	"bytes"
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rowfold/rowfold/internal/identity"
	"github.com/rowfold/rowfold/internal/saved"
)

// claimable returns the fingerprint that a file must start with to go on from a text.
func (t *text) claimable() identity.Fingerprint {
	if t.Counted.HasRows() { // what was seen beyond that may have been written after a copy was made
		return t.Counted.Fingerprint
	}
	return t.Text()
}

// showsRows says whether more is known of a text than a header, the end of an earlier record, or a part of its first row.
func (t *text) showsRows() bool {
	return t.Counted.HasRows() && t.Counted.Length > t.Joined || t.Counted.Length == 0 && t.claimable().HasLines()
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
		if f, held := u.held(t); held && (f.Size > t.Size || t.showsRows()) {
			atHand = append(atHand, t)
		} else {
			lost = append(lost, t)
		}
	}
	slices.SortStableFunc(lost, longestFirst)
	lost = slices.Concat(atHand, lost)
	for _, candidates := range []func(*text) []File{u.rotatedTo, u.replacedBy, u.madeBeside, u.movedAside} {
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
		u.checkStaleLog(t)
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
	files := slices.Concat(u.derived(t.Home), u.derived(unstagedName(t.Path)), u.archived(t.Home))
	old, held := u.held(t)
	var siblings []File
	// It may be a rotated file that was taken for a log of its own. If it is held, all of it is compared, so a little will do.
	if t.Role == saved.Current && (t.showsRows() || held && old.Size > 0) {
		for _, base := range originals(filepath.Base(t.Home)) {
			siblings = append(siblings, u.derived(filepath.Join(filepath.Dir(t.Home), base))...)
		}
	}
	if !t.showsRows() { // a link's next target starts with the same header
		siblings = slices.DeleteFunc(siblings, func(f File) bool { return f.ID == u.leads[t.Log].ID })
	}
	files = append(files, siblings...)
	for _, dir := range u.whereabouts(t) {
		if home := filepath.Join(dir, filepath.Base(cmp.Or(u.leads[t.Log].Path, t.Home))); home != t.Home {
			files = append(files, u.derived(home)...)
		}
	}
	slices.SortFunc(files, compareAge)
	showsRows := t.showsRows()
	if held && !showsRows { // it may have been written to since
		head, _, _ := u.head(old)
		showsRows = identity.OfHead(head).HasLines()
	}
	if !held && !showsRows { // nothing after a later generation can be this one
		files = sortGenerations(files, "")
		if i := slices.IndexFunc(files, func(f File) bool { return isGeneration(f, t.Home, u.schemes(t.Log)) && u.startsLater(f, t) }); i >= 0 {
			files = files[:i]
		}
	}
	files = slices.DeleteFunc(files, func(f File) bool {
		if t.isDistinctive() { // a copy that was left beside the log has less right to it than the log, restored
			return slices.ContainsFunc(u.replacedBy(t), func(now File) bool { return now.ID != f.ID && u.isStartOf(f, now) })
		}
		return f.Modified < t.Counted.Modified-copySlack || !showsRows && !slices.Contains(siblings, f) && !u.isInPlaceOf(f, t)
	})
	if !held && !showsRows { // if the oldest does not have the text, that has expired
		isUnexplained := func(f File) bool { // neither a copy of another text, nor older than this one
			return !u.isKnownCopy(f) && u.taken[u.files[u.twinOf(f.Path)].ID] == nil && f.Modified >= t.Counted.Modified-copySlack
		}
		if oldest := slices.IndexFunc(files, isUnexplained); oldest >= 0 {
			return files[:oldest+1]
		}
	}
	return files
}

// isInPlaceOf judges by name and age whether a file is of a text that shows no row, since any generation may start so.
func (u *update) isInPlaceOf(f File, t *text) bool {
	if known := u.copies[f.ID]; known != nil && known.Path == t.Path {
		return true // the text was compressed to it, and then read from the deleted file
	}
	if !isGeneration(f, t.Home, u.schemes(t.Log)) && unpackedName(f.Path) != t.Home {
		return false
	}
	head, _, _ := u.head(f)
	if int64(len(head)) < t.claimable().Length {
		return false
	}
	length := max(t.claimable().Length, t.Offset()+int64(len(t.Tail)))
	hasGrown := int64(len(head)) > length
	if hasGrown && (t.Counted.Packed != "" || isPackedName(t.Path)) { // a compressed file is written only once
		return false
	}
	isJustIt := !hasGrown && length > t.Counted.Start // then it is no matter that a later one starts alike
	return !u.startsLater(f, t) && !slices.ContainsFunc(u.texts, func(later *text) bool {
		if later.Log != t.Log || later.Generation <= t.Generation || !later.isCounted() {
			return false
		}
		if rest := head[min(later.Offset(), int64(len(head))):]; later.lost && !isJustIt && len(later.Tail) > 0 && bytes.HasPrefix(rest, later.Tail) {
			return true
		}
		isRotated := later.hasFile() && later.Path != later.Home
		isNewer := !isJustIt && !isPackedName(f.Path) && f.Modified > later.Counted.Modified // such as a copy that has just been begun
		return (hasGrown || isNewer) && later.Counted.HasRows() || isRotated && isAfter(f, later.File)
	})
}

// startsLater says whether a file has more than a text, and starts with a later one of its log that is being sought.
func (u *update) startsLater(f File, t *text) bool {
	return slices.ContainsFunc(u.texts, func(later *text) bool {
		if !later.lost || later.Log != t.Log || later.Generation <= t.Generation || !later.isCounted() || later.claimable().Length <= later.Counted.Start {
			return false
		}
		head, _, _ := u.head(f)
		starts, _ := u.startsWith(f, later.claimable())
		return starts && int64(len(head)) > max(t.claimable().Length, t.Offset()+int64(len(t.Tail)))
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
	if t.Path != t.Home && !t.showsRows() && !u.isKnownCopy(f) { // a counter is used again, and any generation may start so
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
		if isNew && !u.onlyPlaceTells(f, t) && f.Path != t.Path && (t.isDistinctive() || t.Counted.Packed == "" && isPackedName(f.Path)) {
			files = append(files, f)
		}
	}
	return files
}

// onlyPlaceTells says whether a file is a generation beside a log whose text shows no row. Any
// generation may start so, and only rotatedTo, which goes by their order, can tell which has the text.
func (u *update) onlyPlaceTells(f File, t *text) bool {
	return t.lost && !t.showsRows() && filepath.Dir(f.Path) == filepath.Dir(t.Path) && isGeneration(f, t.Home, u.schemes(t.Log))
}

// movedAside returns the files of a log's name that have appeared in the directories beside its own.
func (u *update) movedAside(t *text) []File {
	if old, _ := u.held(t); !u.mayBeAside(t) || !t.showsRows() && old.Size == 0 {
		return nil
	}
	return slices.DeleteFunc(u.archivedAside(t.Home), func(f File) bool { return f.Modified < t.Counted.Modified-copySlack })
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
			sameName := unpackedName(filepath.Base(f.Path)) == unpackedName(t.Counted.Base)
			mayBeAHeader := !t.showsRows() && t.Offset() == 0 && len(t.Tail) == 0 // it has only been seen, not read
			wasMoved := !mayBeAHeader && !u.onlyPlaceTells(f, t) && t.claimable().Length > t.Counted.Start && (sameName || isDerived(f.Path, t.Path)) && (t.lost || f.Modified == t.Counted.Modified)
			wasArchived := t.lost && t.showsRows() && f.Modified >= t.Counted.Modified-copySlack && strings.HasPrefix(filepath.Dir(f.Path), filepath.Dir(t.Path)+"/")
			if _, held := u.held(t); !held && f.ID != t.Counted.ID && (t.isDistinctive() || wasMoved || wasArchived) && !u.isAnothers(f, t) && u.offer(t, []File{f}) {
				break
			}
		}
	}
}

// isAnothers says whether a file is a generation of a log that goes on in another directory than a text's, and may write the same lines.
func (u *update) isAnothers(f File, t *text) bool {
	isElsewhere := func(log *text) bool { return log.Log != t.Log && filepath.Dir(log.Home) != filepath.Dir(t.Home) }
	isItsOriginal := func(log *text) bool { return log.Role == saved.Current && log.hasFile() && isElsewhere(log) }
	isItsLog := func(log *text) bool {
		return log.Log == f.Log && log.isCounted() && isElsewhere(log) && (log.hasFile() || u.rank[t.Log] > 0)
	}
	return u.isByANamesake(f, t) || slices.ContainsFunc(u.originalsOf(f), isItsOriginal) || !isDerived(f.Log, t.Home) && slices.ContainsFunc(u.texts, isItsLog)
}

// isByANamesake says whether a file is named after an input beside or above it, which only shares the name of a text's log.
func (u *update) isByANamesake(f File, t *text) bool {
	if u.rank[t.Log] == 0 || !isDerived(f.Path, t.Home) {
		return false
	}
	for _, dir := range []string{filepath.Dir(f.Path), filepath.Dir(filepath.Dir(f.Path))} {
		if path := filepath.Join(dir, filepath.Base(t.Home)); path == t.Home || u.files[path].Log != "" {
			return path != t.Home
		}
	}
	return false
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

// hasRotatedSince says whether a text's log has a rotated file that was written after it.
func (u *update) hasRotatedSince(t *text) bool {
	return slices.ContainsFunc(slices.Concat(u.derived(t.Home), u.archived(t.Home)), func(f File) bool {
		return f.Modified > t.Counted.Modified && isGeneration(f, t.Home, u.schemes(t.Log))
	})
}

// offer gives a text to the first of some files that starts with it, and says whether one did.
func (u *update) offer(t *text, files []File) bool {
	for _, f := range files {
		if u.taken[f.ID] != nil || f.Path == t.Home && !t.showsRows() && u.hasRotatedSince(t) { // any generation may start so
			continue
		}
		head, packed, _ := u.head(f)
		if packed == "" || packed != t.Counted.Packed {
			if starts, _ := u.startsWith(f, t.claimable()); !starts {
				continue
			}
		}
		old, held := u.held(t)
		isReplacement := packed == "" && slices.Contains(u.replacedBy(t), f)
		if held && old.Size == 0 && twinName(f.Path) == f.Path && !isReplacement {
			continue // that two files are empty does not make one a copy of the other
		}
		goesOn := held && t.showsRows() && u.goesBeyond(f, old) // as in a mirror, where the held file is only an earlier copy
		if held && !isReplacement && !goesOn && (!u.isStartOf(f, old) || (packed == "" || !identity.OfHead(head).HasLines()) && !u.isStartOf(old, f)) {
			continue // all of the text is at hand, and this is no copy of it
		}
		if held && packed != "" && !goesOn { // its writer may go on adding to the deleted file
			t.Path, t.movedTo = f.Path, f.Path
			u.verify(t, old)
			u.add(f, t.Log, t.Home, saved.Copy)
			return true
		}
		// A file and the one that it is being compressed from hold one text, and the original stands for both.
		if original, ok := u.files[u.twinOf(f.Path)]; ok && original.ID != f.ID && u.isStartOf(f, original) {
			if u.taken[original.ID] != nil {
				continue
			}
			f = original
		}
		if t.Role == saved.Pipe {
			t.Log, t.Home, t.Role, t.Ending, t.Marks, t.LastLines = f.Log, f.Path, saved.Current, nil, nil, nil
		}
		t.wanted = true
		u.place(t, f)
		return true
	}
	return false
}
