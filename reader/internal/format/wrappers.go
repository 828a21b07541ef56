package format

import (
	"maps"
	"slices"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/reader/internal/format/internal/container"
	"github.com/rowfold/rowfold/reader/internal/format/internal/layer"
)

// IsWrapper says whether each line of the format can carry a line of another log.
func (f Format) IsWrapper() bool { return f.entry().envelope != nil }

// SplitsRecords says whether a wrapper may write one record as several lines. Only the outermost can.
func (f Format) SplitsRecords() bool { return f.entry().hasNoParts != nil }

// Judge says whether a line fits a wrapper, and whether it could hardly be anything else.
func (f Format) Judge(line []byte) (fits, proves bool) { return f.entry().judge(line) }

// Has says whether a wrapper has a field.
func (f Format) Has(wanted field.Field) bool { return f.entry().envelope.Has(wanted) }

// TellsWriter says whether a wrapper's field tells apart the programs, or the streams, that write to it.
func (f Format) TellsWriter(name string) bool {
	e := f.entry().envelope
	return slices.Contains(e.Sources, name) || e.Stream != "" && (name == e.Stream || name == "_stream")
}

// Owns says whether a field is a wrapper's, whatever the log inside it has.
func (f Format) Owns(wanted field.Field) bool { return f.entry().envelope.Owns(wanted) }

// Within returns the name that the log inside a wrapper has for a field, as host for msg.host.
func (f Format) Within(wanted field.Field) field.Field { return f.entry().envelope.Within(wanted) }

// IsShared says whether several programs may write to a wrapper.
func (f Format) IsShared() bool { return len(f.entry().envelope.Sources) > 0 }

// Unwrap returns the log that a wrapper's lines carry. Those that do not fit are left out, as
// are those that some choice does not keep.
func (f Format) Unwrap(text []byte, choices ...source.Choice) (inner []byte) {
	layout, payload := Layout{Format: Lines, Wrappers: []Format{f}, Choices: map[Format][]source.Choice{f: choices}, isSample: true}, field.Named("_line")
	if e := f.entry().envelope; e.KeepsLine {
		payload = field.Named(e.Payload)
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

// Payloads returns the log that lies inside all the wrappers of text.
func (l Layout) Payloads(text []byte) []byte {
	for _, w := range l.Wrappers {
		text = w.Unwrap(text, l.Choices[w]...)
	}
	return text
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

// outer returns the layout of the outermost wrapper alone.
func (l Layout) outer() Layout {
	return Layout{
		Format: l.Wrappers[0], Year: l.Year, Written: l.Written, FirstMonth: l.FirstMonth,
		EveryLine: l.EveryLine, Traces: l.Traces, JoinLines: l.JoinLines,
	}
}

// HoldsRecord says whether a field is all of a record, with its stack trace: _line, or Docker's log.
func (l Layout) HoldsRecord(f field.Field) bool {
	return f.IsLine() || len(l.Wrappers) > 0 && l.Wrappers[0] == Docker && f.Flat() == container.Docker.Payload
}

// Uses says whether a format is the layout's, or one of its wrappers.
func (l Layout) Uses(f Format) bool { return l.Format == f || slices.Contains(l.Wrappers, f) }

// IsShared says whether several programs may write to some wrapper of the layout.
func (l Layout) IsShared() bool { return slices.ContainsFunc(l.Wrappers, Format.IsShared) }

// Plain returns a layout in which every line of l's log is a row. It keeps the wrappers that are no part of _line.
func (l Layout) Plain() Layout {
	keepsLine := func(w Format) bool { return w.entry().envelope.KeepsLine }
	return Layout{Format: Lines, Wrappers: slices.DeleteFunc(slices.Clone(l.Wrappers), keepsLine), EveryLine: true}
}

// envelope describes the outermost wrapper, as this layout reads it.
func (l Layout) envelope() *layer.Envelope {
	e := *l.Wrappers[0].entry().envelope
	e.Choices = l.Choices[l.Wrappers[0]]
	if !l.joins() {
		e.Sources = nil
	}
	if l.Wrappers[0] == Syslog && l.SyslogOwnsAll {
		e.Owned = e.Names
	}
	if l.RuntimeOwnsTime {
		e.Owned = append(slices.Clip(e.Owned), "time")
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

// Choosing returns l, to read only the lines of a wrapper that some choices keep. Plain
// text refuses no line, so it has no need of them.
func (l Layout) Choosing(wrapper Format, choices []source.Choice) Layout {
	if len(choices) == 0 || l.Format == Lines {
		return l
	}
	all := map[Format][]source.Choice{wrapper: choices}
	maps.Copy(all, l.Choices)
	l.Choices = all
	return l
}
