package worker

import (
	"bytes"
	"path/filepath"
	"slices"

	"github.com/rowfold/rowfold/internal/identity"
	"github.com/rowfold/rowfold/worker/internal/ledger"
)

// inWrittenOrder puts the files of each log together and the oldest first, so that
// first and last see the lines in the order in which they were written.
func (t *tracker) inWrittenOrder(files []*file) []*file {
	byName := make(map[string]*file, len(files))
	for _, f := range files {
		byName[f.Name] = f
	}
	generations := make(map[string][]*file, len(files))
	for _, f := range files {
		if f.hasNews() {
			f.log = t.logOf(f.Name, byName)
		}
		generations[f.log] = append(generations[f.log], f)
	}

	ordered := make([]*file, 0, len(files))
	for _, f := range files {
		if f.log == f.Name && t.ledger.WasRenamed(f.id, f.Name) && len(generations[f.log]) == 1 {
			ordered = append(ordered, f) // its name does not tell which log it is older than
			delete(generations, f.log)
		}
	}
	for _, f := range files {
		ordered = append(ordered, t.oldestFirst(generations[f.log], byName[f.log])...)
		delete(generations, f.log)
	}
	return ordered
}

// logOf returns the name of the log that a file was rotated from, or else its own.
func (t *tracker) logOf(name string, listed map[string]*file) string {
	dir, base := filepath.Split(name)
	for _, stem := range slices.Backward(identity.Stems(base)) {
		if listed[dir+stem] != nil || t.logs[ledger.Path(dir+stem)] != 0 {
			return dir + stem
		}
	}
	return name
}

// oldestFirst sorts the files of one log. A copy comes after the log until that has
// been truncated, since it could not be told from a log of its own before then.
func (t *tracker) oldestFirst(files []*file, log *file) []*file {
	if len(files) < 2 {
		return files
	}
	slices.SortStableFunc(files, func(a, b *file) int { return identity.CompareGenerations(a.log, a.Name, b.Name) })
	if log == nil || !log.hasNews() {
		return files
	}
	head, _ := t.headOf(log.Name) // what cannot be read is reported in its turn
	var older, copies []*file
	for _, f := range files {
		if f != log && t.mayBeCopy(f, head) {
			copies = append(copies, f)
		} else {
			older = append(older, f)
		}
	}
	return append(older, copies...)
}

// mayBeCopy says whether a file that has changed starts as a log still does.
func (t *tracker) mayBeCopy(f *file, logHead []byte) bool {
	if !f.hasNews() || identity.UnpackedName(f.Name) != f.Name && t.ledger.Knows(f.id) {
		return false
	}
	head, err := t.headOf(f.Name)
	return err != nil || bytes.HasPrefix(logHead, head)
}

func (t *tracker) headOf(name string) (head []byte, err error) {
	err = t.peek(name, func(text ledger.Text) error {
		head, _ = text.Head()
		head = bytes.Clone(head[:min(len(head), identity.HeadSize)])
		return nil
	})
	return head, err
}
