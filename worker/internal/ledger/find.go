package ledger

import (
	"path/filepath"
	"slices"

	"github.com/rowfold/rowfold/internal/saved"
)

// findFiles finds the file that held each text, and marks the text lost unless it still does.
func (u *update) findFiles() {
	var moved []*text
	leftOut := map[string]bool{} // a log that exists and is no input; all its texts must get the same answer
	for _, t := range u.texts {
		f, listed := u.byID[t.Counted.ID]
		if t.Gone != 0 { // it is back, as when a disk is mounted again
			if t.wanted = listed; listed && !t.Cut && t.Role != saved.Pipe && u.taken[f.ID] == nil && u.holds(f, t) {
				u.place(t, f)
			}
			continue
		}
		if t.wanted = u.rank[t.Log] > 0 || listed && f.Log != ""; !t.wanted {
			if _, asked := leftOut[t.Log]; !asked {
				_, leftOut[t.Log] = u.disk.Stat(t.Log)
			}
			t.wanted = !leftOut[t.Log]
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
		if _, found := u.byID[t.Counted.ID]; !found && u.mayBeAside(t) {
			u.archivedAside(t.Home)
		}
		if f, found := u.byID[t.Counted.ID]; found {
			u.verify(t, f)
		} else if f, held := u.held(t); held && !f.Deleted {
			u.verify(t, f)
		}
	}
}

// mayBeAside says whether a text is worth seeking further off: its log is an input, and it was written under that name until now.
func (u *update) mayBeAside(t *text) bool { return t.Role == saved.Current && u.rank[t.Log] > 0 }

// whereabouts returns the directories that a text may have been rotated within.
func (u *update) whereabouts(t *text) []string {
	dirs := []string{filepath.Dir(t.Path), filepath.Dir(t.Home)}
	if f, ok := u.leads[t.Log]; ok {
		dirs = append(dirs, filepath.Dir(f.Path))
	}
	if t.Role == saved.Current {
		dirs = append(dirs, u.archives(t.Log)...)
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
	case !u.holds(f, t):
		t.lost, t.Cut = true, t.Cut || t.wanted
	case t.wanted:
		u.place(t, f)
	default: // its entry stays as it is, for when its log is an input again
		t.File, t.lost, u.taken[f.ID] = f, false, t
	}
}

// checkShortText finds out whether a log was copied and truncated while it held too little to
// tell by, such as nothing or a header. A new file then has that text, and goes on otherwise.
func (u *update) checkShortText(t *text) {
	if t.Role != saved.Current || !t.wanted || !t.hasFile() || t.File.Held || t.was.Counted.ID != t.File.ID || t.was.Counted.Distinctive() || t.was.isSameAs(t.File) {
		return
	}
	schemes := u.schemes(t.Log)
	u.doubtful = u.doubtful || !t.was.Counted.HasRows() || len(u.directory(filepath.Dir(t.Home)).derived[filepath.Base(t.Home)]) > 0
	files := slices.Concat(u.derived(t.Home), u.archivedLike(t.Log, t.Home))
	for _, path := range u.directory(filepath.Dir(t.Home)).derived[filepath.Base(t.Home)] {
		if _, found := u.files[path]; !found { // it may be the copy, renamed since the directory was listed
			u.moves[move{path: path}] = true
		}
	}
	for _, f := range files {
		if f.Modified < t.was.Counted.Modified || f.Born != 0 && f.Born < t.File.Born || !isGeneration(f, t.Home, schemes) {
			continue
		}
		if head, _, _ := u.head(f); t.Path != t.Home && (compareAge(f, t.File) > 0 || int64(len(head)) <= t.was.Text().Length) {
			continue // the log was renamed, and this came after it
		}
		if now, exists := u.leads[t.Log]; exists && now.ID != t.File.ID && u.isStartOf(f, now) {
			continue // it is being copied from the new file
		}
		if isPackedName(f.Path) && t.Size > 0 && f.Modified >= t.File.Modified && u.isStartOf(f, t.File) {
			continue // it is being compressed straight from the log, which will then be deleted
		}
		showsTruncation := func(later File) bool { // so the log is like its copy only by chance
			return t.was.Text().Length > 0 && later.Size > 0 && isAfter(later, f) && isGeneration(later, t.Home, schemes) && !u.isCopy(later)
		}
		if starts, _ := u.startsWith(f, t.was.Text()); starts && (!u.isCopy(f) || slices.ContainsFunc(files, showsTruncation)) {
			delete(u.taken, t.File.ID)
			t.Entry = *t.was
			t.Cut, t.wanted = true, true
			u.place(t, f)
			return
		}
	}
}
