package ledger

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rowfold/rowfold/internal/identity"
	"github.com/rowfold/rowfold/internal/saved"
)

// edit takes a file for a rotated text that has been changed, as by sed -i, and so for counted.
func (u *update) edit(t *text, f File) {
	all, ok := u.whole(f)
	if !ok || all.Length == 0 || u.isCopy(f) { // the text has expired, and a new copy of the log has its name
		return
	}
	if t.isCounted() && t.Text().Length == 0 { // it was empty, so all of this is new
		u.place(t, f)
		return
	}
	if t.isCounted() {
		u.warn("%s was edited after it was rotated, and is not read again: if it has lines that were not counted, they are lost", f.Name)
		t.Advance(identity.Record{Fingerprint: all, Start: t.Counted.Start}, nil)
	}
	u.place(t, f)
	t.Unread = false
}

func mayBeEdited(t *text) bool {
	return t.lost && t.wanted && t.was.Role != saved.Current && isUsualRotation(t.Path, t.Home)
}

// findEdits looks for rotated files that have been replaced although their names were not due to be used again.
func (u *update) findEdits(l *log) {
	for _, t := range l.texts {
		movedPast := func(later *text) bool { // so the file under this name came after it
			return later.isCounted() && later.Generation > t.Generation && later.hasFile() && !later.File.Held &&
				(later.hasOvertaken(t) || t.Text().Length == 0 && isAfter(u.files[t.Path], later.File))
		}
		f, ok := u.files[t.Path]
		if ok && mayBeEdited(t) && u.taken[f.ID] == nil && !slices.ContainsFunc(l.texts, movedPast) && !u.followsNewGeneration(f, t, l) {
			u.edit(t, f)
		}
	}
}

// hasOvertaken says whether a text's counter has moved up past the one that another had. Times cannot tell, since an edit changes them.
func (t *text) hasOvertaken(other *text) bool {
	if t.was == nil {
		return false
	}
	s := schemeOf(other.Home, other.Path)
	mark, _ := s.counter(other.Path)
	from, wasRotated := s.counter(t.was.Path)
	to, isRotated := s.counter(t.Path)
	return wasRotated && isRotated && from < mark && mark < to
}

// followsNewGeneration says whether a file comes after one that is newer than a text, and has a name that no text had.
func (u *update) followsNewGeneration(f File, t *text, l *log) bool {
	return slices.ContainsFunc(u.derived(filepath.Join(filepath.Dir(t.Path), filepath.Base(t.Home))), func(other File) bool {
		return other.Modified > max(t.Counted.Modified, u.looked) && isGeneration(other, t.Home, u.schemes(t.Log)) && isAfter(f, other) &&
			!slices.ContainsFunc(l.texts, func(known *text) bool { return known.Gone == 0 && known.Path == u.twinOf(other.Path) })
	})
}

// findShiftedEdits looks among a log's new generations for older ones that have been edited.
// Such a file has the date that the lost one had, or its counter has moved up with the others'.
func (u *update) findShiftedEdits(l *log, files []File, s scheme, movedTo string) {
	shift, counts := s.counter(movedTo)
	byCounter := map[int]File{}
	for _, f := range files {
		if n, ok := s.counter(f.Path); ok {
			byCounter[n] = f
		}
	}
	for n := 1; n < shift && counts; n++ {
		_, counts = byCounter[n]
	}
	for _, t := range l.texts {
		n, numbered := s.counter(t.Path)
		f, found := byCounter[n+shift]
		if found = found && counts; !numbered {
			i := slices.IndexFunc(files, func(f File) bool { return unpackedName(f.Path) == unpackedName(t.Path) })
			if found = i >= 0 && countDigits(filepath.Base(t.Path))-countDigits(filepath.Base(t.Home)) > counterDigits; found {
				f = files[i]
			}
		}
		if found && mayBeEdited(t) && u.taken[f.ID] == nil {
			u.edit(t, f)
		}
	}
}

// reportUnseen warns if a log had no file, or no row to know its text by, and nothing shows that no generation has expired since.
func (u *update) reportUnseen(l *log) {
	oldest, name := l.firstAdded, "" // of the generations that may have been written since
	switch i := slices.IndexFunc(l.texts, func(t *text) bool { return t.was != nil && t.was.Role == saved.Current && t.was.Gone == 0 }); {
	case i >= 0:
		oldest, name = l.texts[i], u.standIn(l.texts[i], l)
	case l.latest != nil && oldest != nil:
		name = oldest.Name
	}
	if name == "" || slices.ContainsFunc(l.texts, func(t *text) bool { return t != oldest && u.remains(t) }) {
		return
	}
	u.warn("%s had no rows when it was last read, and its oldest generation is %s: if an older one has expired, its lines are not counted",
		cmp.Or(u.leads[l.name].Name, l.name), name)
	for _, t := range l.texts {
		t.Gap = t.Gap || t.Generation < oldest.Generation && (!t.hasFile() || t.File.Deleted && t.movedTo == "")
	}
}

// reportAbandoned warns of a rotated file that has expired although the writer had not been seen to leave it for the next.
func (u *update) reportAbandoned(l *log) {
	if l.latest == nil {
		return
	}
	known := slices.DeleteFunc(slices.Clone(l.texts), func(t *text) bool { return t.was == nil || t.was.Gone != 0 || !t.wanted || !t.isCounted() })
	slices.SortFunc(known, func(a, b *text) int { return b.was.Generation - a.was.Generation })
	movedOn := l.current != nil && l.current.was == nil || l.next > l.latest.was.Generation+1
	var abandoned *text
	left := false   // the writer wrote no more to the older ones
	placed := false // a later one is known for sure, so a file before that cannot be a new generation
	for i, t := range known {
		if i > 0 {
			next := known[i-1]
			placed = placed || next.hasFile() && !next.File.Held && next.File.ID == next.was.Counted.ID
			left = left || next.hadRows() || t.was.Counted.Modified <= next.was.Counted.Modified && next.was.Counted.Modified < u.looked-int64(Quiet)
		}
		switch {
		case t.was.Role == saved.Current:
		case u.remains(t):
			abandoned = nil
		case left || t.was.Cut || t.was.Counted.Packed != "":
		case t.lost && movedOn, !placed && t.hasFile() && t.File.ID != t.was.Counted.ID && !t.hadRows() && unpackedName(t.Path) != t.Home:
			abandoned = t
		}
	}
	if abandoned != nil {
		abandoned.Gap = abandoned.Gap || abandoned.lost
		u.warn("%s had no rows when it was last read, and %s is gone: any lines that were still being added to that are lost",
			cmp.Or(u.leads[l.name].Name, l.name), abandoned.was.Name)
	}
}

// hadRows is showsRows, as of the last look.
func (t *text) hadRows() bool { return (&text{Entry: *t.was}).showsRows() }

// standIn names the file that is taken to have a log's last current text, if that showed no row and the file may hold a later one.
func (u *update) standIn(t *text, l *log) string {
	wasWatched := t.was.File.Path != "" && u.Now-u.looked <= stall
	switch {
	case !t.wanted || !t.hasFile() || t.hadRows():
		return ""
	case t.File.Held && (t.movedTo == "" || t.showsRows()):
		return ""
	case t.File.Held || t.File.ID != t.was.Counted.ID:
		if wasWatched || unpackedName(t.Path) == t.Home {
			return ""
		}
		return t.Name
	case t.Role != saved.Current || t.was.isSameAs(t.File):
		return ""
	}
	// It is the same file, but may have been truncated to copies that show nothing.
	var copies []File
	for _, path := range u.directory(filepath.Dir(t.Home)).derived[filepath.Base(t.Home)] {
		if f, ok := u.stat(path); ok && isGeneration(f, t.Home, u.schemes(t.Log)) {
			copies = append(copies, f)
		}
	}
	if len(copies) == 0 && t.Size == 0 && t.was.Size == 0 && len(l.texts) == 1 && len(u.archived(t.Home)) == 0 {
		u.warn("%s is empty again although it has been changed, and has no copy beside it: any lines that it had meanwhile are lost", t.Name)
	}
	isNew := func(f File) bool { return f.Modified > u.looked-clockSlack }
	if wasWatched || !slices.ContainsFunc(copies, isNew) || slices.ContainsFunc(copies, func(f File) bool { return u.copies[f.ID] != nil }) {
		return ""
	}
	return slices.MinFunc(copies, compareAge).Name
}

// remains says whether a rotated file that was there last time is known to be there still. No later one can then have expired.
func (u *update) remains(t *text) bool {
	return t.was != nil && t.was.Gone == 0 && t.hasFile() && (!t.File.Deleted || t.movedTo != "" && t.showsRows()) &&
		(t.hadRows() || t.File.ID == t.was.Counted.ID) && isGeneration(File{Path: t.was.Path}, t.was.Home, u.schemes(t.Log))
}

// wasOnlyMirrored says whether an empty log has been replaced by a later copy of itself. A copy
// that keeps its original's time is older than its own making, and no generation has expired.
func (u *update) wasOnlyMirrored(t *text) bool {
	now := u.leads[t.Log]
	return t.Size == 0 && now.Modified < now.Born && slices.ContainsFunc(u.texts, func(other *text) bool { return other.Log == t.Log && u.remains(other) })
}

// reportLeftOut warns of a file that has grown but is no longer named, when one of the next date is named in its place.
func (u *update) reportLeftOut() {
	for _, t := range u.texts {
		if t.wanted || t.Role != saved.Current || !t.hasFile() || t.File.Size <= t.Size {
			continue
		}
		like := shape(t.Log)
		isNext := func(next *text) bool { return next.was == nil && next.File.Explicit && shape(next.Log) == like }
		if strings.Contains(filepath.Base(like), "####") && slices.ContainsFunc(u.texts, isNext) {
			u.warn("%s has grown since it was read, but is no longer named, so its new lines are not counted: name both files, or a pattern", t.Name)
		}
	}
}

// reportLost warns of each text that is gone, if it may have had lines that were not counted.
func (u *update) reportLost() {
	const quiet = int64(time.Hour) // a file that was left alone for so long is taken to be finished
	vanished := map[string]bool{}
	for _, t := range u.texts {
		if !t.lost || !t.wanted || !t.isCounted() {
			continue
		}
		if t.Role == saved.Current {
			t.Role = saved.Rotated
		}
		_, replaced := u.leads[t.Log]
		mayHaveGrown := t.was.Role == saved.Current || len(t.Tail) > 0 && !t.Cut && t.Counted.Packed == ""
		t.Gap = t.Gap || mayHaveGrown || t.Unread && t.Size >= 0
		waits := func(later *text) bool { // for the end of the record that this one began
			return later.was != nil && later.Log == t.Log && later.Generation > t.Generation && later.isCounted() && later.was.Unread && later.was.Size > 0
		}
		switch {
		case t.was.Role != saved.Current && mayHaveGrown && !t.Unread && slices.ContainsFunc(u.texts, waits):
			u.warn("%s is gone, and ended within a record: the rest of that may be lost", t.Name)
		case t.was.Role != saved.Current && (!t.Unread || t.Size < 0):
		case t.Cut && t.movedTo != "":
			u.warn("%s was written to while it was copied and truncated: some lines of that moment may be lost", t.Name)
		case t.Cut:
			u.warn("%s was truncated or rewritten, and has no copy beside it: it is read from its start, and lines written just before that may be lost", t.Name)
		case replaced && u.wasOnlyMirrored(t):
		case replaced:
			u.warn("%s is not the file that was read before, which is gone: any lines added to that since then are lost", t.Name)
		case t.Unread || u.rank[t.Log] > 0 || t.Counted.Packed == "" && t.Counted.Modified > u.looked-quiet && !IsDraft(t.Path):
			vanished[t.Name] = true
		}
	}
	switch names := slices.Sorted(maps.Keys(vanished)); {
	case len(names) == 1:
		u.warn("%s is gone: any lines added to it since it was last read are lost", names[0])
	case len(names) > 1:
		u.warn("%s and %d more are gone: any lines added to them since they were last read are lost", names[0], len(names)-1)
	}
}
