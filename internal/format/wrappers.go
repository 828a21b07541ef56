package format

import (
	"slices"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/format/internal/layer"
	"github.com/rowfold/rowfold/internal/kernel"
)

// IsWrapper says whether each line of the format can carry a line of another log.
func (f Format) IsWrapper() bool { return f.entry().envelope != nil }

// SplitsRecords says whether a wrapper may write one record as several lines. Only the outermost can.
func (f Format) SplitsRecords() bool { return f.entry().hasNoParts != nil }

// Judge says whether a line fits a wrapper, and whether it could hardly be anything else.
func (f Format) Judge(line []byte) (fits, proves bool) { return f.entry().judge(line) }

// Has says whether a wrapper has a field.
func (f Format) Has(wanted field.Field) bool { return f.entry().envelope.Has(wanted) }

// Owns says whether a field is a wrapper's, whatever the log inside it has.
func (f Format) Owns(wanted field.Field) bool { return f.entry().envelope.Owns(wanted) }

// Unwrap returns the log that a wrapper's lines carry. Those that do not fit are left out.
func (f Format) Unwrap(text []byte) (inner []byte) {
	layout, payload := Layout{Format: Lines, Wrappers: []Format{f}, isSample: true}, field.Named("_line")
	if e := f.entry().envelope; e.KeepsLine {
		layout, payload = Layout{Format: f}, field.Named(e.Payload)
	}
	scanner, err := New(layout, []field.Field{payload}, kernel.Auto)
	if err != nil {
		return nil
	}
	_, _ = scanner.Scan(text, len(text), func(b *batch.Batch) error { // the run itself reports any fault
		for row := range b.Rows() {
			inner = append(append(inner, b.Columns[0].Cell(row)...), '\n')
		}
		return nil
	})
	return inner
}

// Inside returns the layout of l inside a wrapper.
func (l Layout) Inside(wrapper Format) Layout {
	if wrapper == Syslog && l.Format == Lines && len(l.Wrappers) == 0 {
		l.Format = Syslog
	} else {
		l.Wrappers = slices.Concat([]Format{wrapper}, l.Wrappers)
	}
	return l
}

// Inner returns the layout of what the outermost wrapper carries.
func (l Layout) Inner() Layout {
	l.Wrappers = l.Wrappers[1:]
	return l
}

// Uses says whether a format is the layout's, or one of its wrappers.
func (l Layout) Uses(f Format) bool { return l.Format == f || slices.Contains(l.Wrappers, f) }

// envelope describes the outermost wrapper, as this layout reads it.
func (l Layout) envelope() *layer.Envelope {
	e := *l.Wrappers[0].entry().envelope
	if !l.JoinLines {
		e.Sources = nil
	}
	if l.Wrappers[0] == Syslog {
		e.Owned = l.Owned
	}
	if l.isSample {
		e.PartSize = batch.MaxRecord
	}
	return &e
}

// Lacking returns l, made to check that no line has the fields which plain text cannot give.
func (l Layout) Lacking(fields []field.Field) Layout {
	if l.Format != Lines && l.Format != Syslog {
		return l
	}
	l.Absent = slices.DeleteFunc(slices.Clone(fields), func(f field.Field) bool { return len(f.Path) == 0 || l.Reaches(f) })
	if len(l.Absent) > 0 && l.Format == Syslog {
		l.Format, l.Wrappers = Lines, append(slices.Clip(l.Wrappers), Syslog)
	}
	return l
}
