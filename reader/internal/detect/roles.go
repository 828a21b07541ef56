package detect

import (
	"slices"
	"strings"

	"github.com/rowfold/rowfold/internal/logtext"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/reader/internal/format"
)

// isLog says whether the records are events, and not rows of data. Those that name their own fields need a level or a message.
func (d *detector) isLog() bool {
	const enough = 4 << 10
	switch {
	case d.reading.HasTotals():
		return false
	case !d.reading.Layout.SelfNamed():
		return true
	}
	text := strings.ToLower(string(d.text[:min(len(d.text), enough)]))
	return slices.ContainsFunc(slices.Concat(logtext.LevelNames, logtext.MessageNames), func(name string) bool {
		return strings.Contains(text, `"`+name+`"`) || strings.Contains(text, name+"=")
	})
}

// assignRoles says what kind of log a description is of, and which fields are its time, level and message.
func assignRoles(d *source.Description, layout format.Layout) {
	present := func(names ...string) (found []string) {
		for _, name := range names {
			i := slices.IndexFunc(d.Fields, func(f source.FieldInfo) bool {
				return f.Present > 0 && strings.EqualFold(strings.Trim(f.Name, `"`), name)
			})
			if i >= 0 {
				found = append(found, d.Fields[i].Name)
			}
		}
		return found
	}
	first := func(names []string) string { return append(present(names...), "")[0] }

	// Whoever wrote a table, JSON or logfmt may have meant anything by two such names.
	namesAreFixed := d.OwnNames || len(layout.Wrappers) > 0
	if times := present(logtext.TimeNames...); len(times) == 1 || len(times) > 1 && namesAreFixed {
		d.Time = times[0]
	}
	if layout.IsTable() || layout.Format == format.Columns {
		return
	}
	d.Level, d.Message = first(logtext.LevelNames), first(logtext.MessageNames)
	switch hasTime := first(logtext.TimeNames) != ""; {
	case d.OwnNames && len(present("path", "status")) == 2:
		d.Log = source.WebLog
	case d.Message != "" && (d.OwnNames && !layout.SelfNamed() || hasTime && (d.Level != "" || d.Time == "__REALTIME_TIMESTAMP")):
		d.Log = source.AppLog
	}
}
