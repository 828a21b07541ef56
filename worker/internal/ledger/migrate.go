package ledger

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/rowfold/rowfold/internal/saved"
	"github.com/rowfold/rowfold/internal/source"
)

// track completes entries that have only a name and a content: those of a state of
// version 2, or of a result that was saved by a plain run.
func (l *Ledger) track(entries []*Entry, origin saved.Origin, resolve func(string) string) {
	headers, logs := map[string]*source.Header{}, map[string]bool{}
	for path, header := range origin.Headers {
		headers[resolve(path)] = header
	}
	originalOf := map[uint64]*Entry{} // by lineage: the file that its copies were made from
	for _, e := range entries {
		e.Log = resolve(e.Name)
		logs[e.Log] = true
		if c := &e.Counted; c.Lineage != 0 && !c.Copy && !c.Absent && !c.Truncated {
			originalOf[c.Lineage] = e
		}
	}
	for path := range origin.Logs {
		logs[resolve(path)] = true
	}
	slices.SortStableFunc(entries, func(a, b *Entry) int { return cmp.Compare(a.Counted.Modified, b.Counted.Modified) })
	for i, e := range entries {
		c := &e.Counted
		e.Home, e.Path, e.Generation, e.Size, e.Unread = e.Log, e.Log, len(entries), -1, true
		l.looked = max(l.looked, c.Modified)
		for _, base := range originals(filepath.Base(e.Path)) {
			if log := filepath.Join(filepath.Dir(e.Path), base); logs[log] && isUsualRotation(e.Path, log) {
				e.Log, e.Home, e.Role, e.Generation = log, log, saved.Rotated, i
			}
		}
		if header := headers[e.Log]; header != nil {
			e.Format = &source.Format{Delimiter: header.Delimiter, Columns: header.Names}
		}
		switch original := originalOf[c.Lineage]; {
		case c.Inode == 0 && c.Base == "":
			e.Tracking = saved.Tracking{Role: saved.Pipe, Gone: int64(i + 1)}
		case c.Copy && original != nil && original.Counted.Length >= c.Length && isDerived(e.Path, original.Name):
			e.Role = saved.Copy
		case c.Absent || c.Truncated:
			e.Role, e.Generation, e.Gone, e.Cut = saved.Rotated, i, max(c.Modified, 1), c.Truncated
		}
		c.Lineage, c.Copy, c.Absent, c.Truncated = 0, false, false, false
	}
}
