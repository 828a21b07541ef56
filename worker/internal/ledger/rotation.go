package ledger

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rowfold/rowfold/internal/fault"
	"github.com/rowfold/rowfold/internal/saved"
)

// A log is the texts that have been written under one name.
type log struct {
	name    string
	texts   []*text
	current *text // the text that the name led to last time, or nil
	latest  *text // its last generation
	next    int   // the generation of a new text

	waits      bool  // it has rotated, but is named after another log, whose generations are found first
	firstAdded *text // the oldest rotated file that has come while it had no file, or nil
}

// followLogs gives an entry to each new input, and to each generation of a log that has come and gone unseen.
func (u *update) followLogs() {
	logs := u.gatherLogs()
	u.adoptFalseCopies()
	var later []*log
	for _, l := range logs {
		f, exists := u.leads[l.name]
		switch {
		case l.current != nil && l.current.hasFile() && l.current.File.ID == f.ID:
			l.current.Home = f.Path
		case l.current != nil && !l.current.wanted:
		case l.current != nil && !exists && l.current.Path == l.current.Home && l.current.hasFile() && !l.current.File.Held:
			// Only its link has gone.
		case l.current != nil && len(u.originalsOf(File{Path: l.current.Home, Log: l.name, ID: l.current.File.ID})) == 0:
			u.rotate(l)
		case l.current != nil || u.rank[l.name] > 0 || l.latest != nil && l.latest.wanted && l.latest.Gone == 0:
			later, l.waits = append(later, l), l.current != nil
		}
	}
	for _, l := range logs {
		if !l.waits {
			u.findEdits(l)
		}
	}
	// An original has the first right to its generations, and what is named after it has a longer name.
	slices.SortStableFunc(later, func(a, b *log) int { return len(filepath.Base(a.name)) - len(filepath.Base(b.name)) })
	for _, l := range later {
		if l.waits {
			u.rotate(l)
			u.findEdits(l)
		} else {
			u.begin(l)
		}
	}
	u.addCompressed()
	for _, l := range logs {
		if l.current != nil && l.current.wanted && l.current.hasFile() {
			u.noteBystanders(l)
		}
	}
	for _, l := range logs {
		u.reportUnseen(l)
		u.reportAbandoned(l)
	}
	u.reportLost()
	u.reportLeftOut()
}

// gatherLogs groups the texts by log, and adds the logs that are new.
func (u *update) gatherLogs() (logs []*log) {
	byName := make(map[string]*log, len(u.rank))
	find := func(name string) *log {
		if byName[name] == nil {
			byName[name] = &log{name: name}
			logs = append(logs, byName[name])
		}
		return byName[name]
	}
	for _, t := range u.texts {
		if t.Role == saved.Pipe {
			continue
		}
		l := find(t.Log)
		if t.isCounted() && t.Generation >= l.next {
			l.latest, l.next = t, t.Generation+1
		}
		if t.Role == saved.Current && t.Gone == 0 {
			if l.current != nil { // of two results that were merged
				l.current.Role = saved.Rotated
			}
			l.current = t
		}
	}
	u.texts = slices.DeleteFunc(u.texts, func(t *text) bool {
		isInput := t.Role == saved.Bystander && t.File.Log != ""
		if isInput {
			delete(u.taken, t.File.ID)
		}
		return isInput
	})
	for _, t := range u.texts {
		if name := t.File.Log; name != "" && name != t.Log && t.isCounted() && !isDerived(t.Path, t.Home) &&
			(u.rank[t.Log] == 0 || find(name).current != nil) { // it was not rotated, but given another log's name or one of its own
			if old := find(t.Log); old.current == t {
				old.current = nil
			}
			t.Log, t.Role, u.Changed = name, saved.Rotated, true
		}
		if t.Role != saved.Pipe {
			find(t.Log).texts = append(find(t.Log).texts, t)
		}
	}
	for _, f := range u.Files {
		if t := u.taken[f.ID]; t == nil || t.Log == f.Log {
			find(f.Log)
		}
	}
	for _, name := range u.Missing {
		find(name)
	}
	return logs
}

// adoptFalseCopies finds the rotated files that passed for copies only because they had no row yet.
func (u *update) adoptFalseCopies() {
	var files []File
	for id, known := range u.copies {
		if known.Generation == 0 || known.Text().HasLines() {
			continue
		}
		u.derived(known.Home) // it may have been renamed
		u.stat(known.Path)
		if f, ok := u.byID[id]; ok && u.taken[id] == nil && !u.isCopy(f) {
			files = append(files, f)
		}
	}
	slices.SortFunc(files, compareAge)
	for _, f := range files {
		known := u.copies[f.ID]
		t := u.add(f, known.Log, known.Home, saved.Rotated)
		t.Generation, t.wanted = known.Generation, true
	}
}

// rotated returns the entries of a log's rotated files, as they were.
func (u *update) rotated(log string) []*Entry {
	if u.rotatedOf == nil {
		u.rotatedOf = map[string][]*Entry{}
		for _, t := range u.texts {
			if was := t.was; was != nil && was.Role == saved.Rotated && unpackedName(was.Path) != was.Home {
				u.rotatedOf[was.Log] = append(u.rotatedOf[was.Log], was)
			}
		}
	}
	return u.rotatedOf[log]
}

// schemes returns how a log's rotated files have been seen to be named.
func (u *update) schemes(log string) (schemes []scheme) {
	for _, e := range u.rotated(log) {
		if s := schemeOf(e.Home, e.Path); !slices.Contains(schemes, s) {
			schemes = append(schemes, s)
		}
	}
	return schemes
}

// isGeneration says whether a file is named as a rotated file of a log would be.
func isGeneration(f File, home string, schemes []scheme) bool {
	if len(schemes) == 0 {
		return isUsualRotation(f.Path, home)
	}
	return slices.ContainsFunc(schemes, func(s scheme) bool { return s.fits(f.Path) })
}

// archivedLike is archived, for a log that is known to be rotated into another directory, below its own or elsewhere.
func (u *update) archivedLike(log, home string) []File {
	if !slices.ContainsFunc(u.schemes(log), func(s scheme) bool { return s.dir != shape(filepath.Dir(home)) }) {
		return nil
	}
	return u.derivedIn(slices.Concat(u.directory(filepath.Dir(home)).subdirs, u.archives(log)), home)
}

// archives returns the directories that have a log's rotated files, but for those below its own.
func (u *update) archives(log string) (dirs []string) {
	for _, e := range u.rotated(log) {
		if dir := filepath.Dir(e.Path); e.Gone == 0 && !strings.HasPrefix(e.Path, filepath.Dir(e.Home)+"/") && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// stall is too long a time between looks to be sure that a log was rotated only once in it.
const stall = int64(5 * time.Second)

// rotate finds the generations of a log whose name no longer leads to the text that it did.
func (u *update) rotate(l *log) {
	old := l.current
	l.current, old.Role, u.Changed = nil, saved.Rotated, true
	now, exists := u.leads[l.name]
	home, movedTo := old.Home, old.movedTo
	if old.hasFile() && !old.File.Held {
		movedTo = old.Path
	}
	if exists && home == l.name && filepath.Dir(movedTo) == filepath.Dir(now.Path) { // version 2 did not note where a link led
		home = now.Path
	}

	schemes, dirs := u.schemes(l.name), u.whereabouts(old)
	switch {
	case movedTo != "" && unpackedName(movedTo) != home:
		// Generations may wait beside the log before they are moved to where this one is.
		schemes = []scheme{schemeOf(home, movedTo), schemeOf(home, filepath.Join(filepath.Dir(home), filepath.Base(movedTo)))}
		dirs = append(dirs, filepath.Dir(movedTo))
	case len(schemes) == 0 && u.rank[l.name] == 0 && (movedTo != "" || !u.hasRotatedSince(old)):
		if suffix := filepath.Ext(movedTo); movedTo != "" && !slices.Contains(u.packedAs, suffix) {
			u.packedAs = append(u.packedAs, suffix)
		}
		return // it was deleted, and nothing else is known to have been written under its name
	}
	var paths []string
	for _, dir := range dirs {
		paths = append(paths, u.directory(dir).paths...)
	}
	relinked := exists && now.Path != home
	files := slices.DeleteFunc(slices.Concat(u.free(paths), u.archived(home)), func(f File) bool {
		switch {
		case f.ID == now.ID:
			return true
		case f.Modified <= old.was.Counted.Modified && (f.Size > 0 || f.Log == ""):
			return true // but an empty input may have been made before the writer left the old file
		case f.Path == home:
			return false // a link has moved on or gone, after its target was rotated
		case relinked && (schemeOf(home, now.Path).fits(f.Path) || isUsualRotation(f.Path, now.Path)):
			isNewer := cmp.Or(f.Born, f.Modified) > cmp.Or(now.Born, now.Modified)
			return isNewer && !isPackedName(f.Path) // the link has yet to get there
		}
		return !isGeneration(f, home, schemes) || u.rank[l.name] == 0 && home == l.name && !isDerived(f.Path, home)
	})
	files = sortGenerations(files, movedTo)
	if i := slices.IndexFunc(files, func(f File) bool { return f.Path == home }); i >= 0 && !exists {
		files = slices.Concat(files[:i], files[i+1:], files[i:i+1])
	}
	if movedTo == "" && old.File.Held && (len(files) > 0 || exists && u.Now-u.looked > stall) {
		u.warn("%s was deleted or moved away while it was not being watched: if it was rotated again meanwhile, lines may be lost", old.Name)
		old.Gap = true
	}
	u.findShiftedEdits(l, files, schemeOf(home, cmp.Or(movedTo, home)), movedTo)
	u.extend(l, home, files, old.Cut)
	if !exists && home != l.name && l.current == nil {
		if f, ok := u.stat(home); ok && u.taken[f.ID] != nil && u.taken[f.ID].Log == l.name {
			u.taken[f.ID].Role = saved.Current // its link has gone, and it may yet be rotated again
		}
	}
}

// addCompressed adds the files that a pattern would have matched, had they not been started and compressed since the last look.
func (u *update) addCompressed() {
	for _, suffix := range u.packedAs {
		for _, found := range u.disk.Compressed(suffix) {
			f, ok := u.stat(found.Path)
			if ok && u.taken[f.ID] == nil && f.Modified > u.looked-clockSlack && !u.isCopy(f) {
				t := u.add(f, unpackedName(f.Path), unpackedName(f.Path), saved.Rotated)
				t.Generation, t.wanted = 1, true
			}
		}
	}
}

// clockSlack is how far the times of files may lag behind the clock.
const clockSlack = int64(10 * time.Millisecond)

// begin starts a log that had no file last time. It may have been rotated already, but of the
// files that are not inputs themselves only those count that were written since then.
func (u *update) begin(l *log) {
	now, exists := u.leads[l.name]
	if t := u.taken[now.ID]; exists && t != nil && t.Log != l.name {
		return // it has proved to be a generation of another log
	}
	home, since := cmp.Or(now.Path, l.name), int64(math.MaxInt64)
	if u.looked != 0 {
		since = u.looked - clockSlack
	}
	if l.latest != nil { // its name has been missing, so nothing beside it has been looked at
		since = min(since, l.latest.was.Counted.Modified)
	}
	if l.latest != nil && !exists {
		home = l.latest.Home
	}
	schemes := u.schemes(l.name)
	files := slices.Concat(u.derived(home), u.archivedLike(l.name, home))
	if l.latest != nil && u.rank[l.name] > 0 {
		files = slices.Concat(u.archived(home), u.derivedIn(u.archives(l.name), home), u.free(u.directory(filepath.Dir(home)).paths))
	}
	files = slices.DeleteFunc(files, func(f File) bool {
		isOlder := f.Modified <= now.Modified || now.Size == 0 || isPackedName(f.Path)
		return f.ID == now.ID || !isGeneration(f, home, schemes) || f.Modified <= since && (f.Log == "" || !isOlder)
	})
	for _, t := range u.extend(l, home, sortGenerations(files, ""), false) {
		// A rotated file that is younger than the log itself was copied from it.
		t.Cut = exists && t.Counted.Packed == "" && now.Born != 0 && t.File.Born > now.Born
		t.Finished = t.File.Modified <= since
		if l.firstAdded == nil || t.Generation < l.firstAdded.Generation {
			l.firstAdded = t
		}
	}
}

// extend adds some generations to a log, and then the file that its name leads to.
func (u *update) extend(l *log, home string, files []File, cut bool) (added []*text) {
	now, exists := u.leads[l.name]
	if exists {
		switch t := u.taken[now.ID]; {
		case t == nil && u.isCopy(now):
			u.addCopy(now, l.name, now.Path)
		case t == nil:
			l.current = u.add(now, l.name, now.Path, saved.Current)
		case t.Log == l.name && t.isCounted():
			l.current, t.Role, t.Home, u.Changed = t, saved.Current, now.Path, true
		}
	}
	// A compressed file may be older by its time than the one that it is being made from.
	// A file that was renamed is no copy. It may be one if the log is truncated, or is itself another's generation, or is older.
	first := max(l.next, 1)
	mayCopy := len(files) > 0 && (cut || l.latest == nil || len(u.originalsOf(File{Path: home, Log: l.name})) > 0)
	for _, twins := range []bool{false, true} {
		for i, f := range files {
			switch {
			case u.taken[f.ID] != nil || (u.twinOf(f.Path) != f.Path) != twins:
			case (twins || mayCopy || exists && f.Born != 0 && f.Born >= now.Born) && u.isCopy(f):
				if t := u.addCopy(f, l.name, home); !twins && t.was == nil {
					t.Generation = first + i // in case it proves to be none
				}
			default:
				t := u.add(f, l.name, home, saved.Rotated)
				t.Generation, t.Cut, t.wanted = first+i, cut, true
				added = append(added, t)
			}
		}
	}
	l.next = first + len(files)
	if t := l.current; t != nil {
		if len(added) > 0 { // they were told from copies by the log's text, so that must not have been truncated meanwhile
			if same, ok := u.startsWith(t.File, t.Text()); ok && !same {
				u.check(t.File, fmt.Errorf("%s: %w", t.Name, fault.ErrChanged))
			}
		}
		t.Generation, t.wanted = l.next, true
	}
	return added
}

func (u *update) addCopy(f File, log, home string) *text {
	if f.Explicit && f.Size > 0 && !u.isKnownCopy(f) {
		u.Notes = append(u.Notes, f.Name+" holds only the start of a file that it was copied from, so its lines are counted once")
	}
	return u.add(f, log, home, saved.Copy)
}

// claimLate gives a log's text that was taken for gone to a rotated file that has arrived since, as in a mirror.
func (u *update) claimLate(f File, l *log) bool {
	return !u.isKnownCopy(f) && slices.ContainsFunc(u.missingLike(f), func(t *text) bool {
		return t.Log == l.name && t.Gone != 0 && t.isDistinctive() && isGeneration(f, t.Home, u.schemes(t.Log)) && u.offer(t, []File{f})
	})
}

// noteBystanders remembers the files that are named after a log although it was not rotated to
// them, so that they are not taken for its generations when they are compressed or written to.
func (u *update) noteBystanders(l *log) {
	now := l.current.File
	files := slices.Concat(u.derived(now.Path), u.archivedLike(l.name, now.Path))
	if now.Path != l.name { // the link may be moved on, to a file that was started after this one
		like := shape(filepath.Base(now.Path))
		paths := slices.DeleteFunc(slices.Clone(u.directory(filepath.Dir(now.Path)).paths), func(path string) bool {
			return shape(unpackedName(filepath.Base(path))) != like
		})
		files = append(files, slices.DeleteFunc(u.free(paths), func(f File) bool { return cmp.Or(f.Born, f.Modified) >= now.Modified })...)
	}
	for _, f := range files {
		switch {
		case u.taken[f.ID] != nil || f.Log != "" || u.claimLate(f, l):
		case u.isCopy(f):
			u.addCopy(f, l.name, now.Path)
		case f.Size > 0:
			u.add(f, l.name, now.Path, saved.Bystander)
		}
	}
}
