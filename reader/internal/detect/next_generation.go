package detect

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/reader/internal/format"
)

// A program that is not told of rotation writes no new header, and one that restarts may
// write a banner first. So a later generation of a log is read as the one before was,
// unless its own start plainly shows another format that has the query's fields.

// Inheritance returns what the next generation should know of a reading. It is nil for an input with no rows.
func (r Reading) Inheritance() *source.Format {
	l := &r.Layout
	if l.Format == "" || len(l.Names) == 0 && !l.SelfNamed() && l.Format != format.Lines {
		return nil
	}
	f := &source.Format{Name: string(l.Format), LogFormat: l.LogFormat, Declaration: l.Declaration}
	for _, w := range l.Wrappers {
		f.Wrappers = append(f.Wrappers, string(w))
	}
	if l.IsTable() {
		if f.Delimiter = l.Delimiter; l.Header {
			f.Columns = l.Names
		}
	}
	return f
}

// ReadSequel is [Read] for an input that goes on from an earlier one.
func ReadSequel(in Preview, hints source.Options, needs source.Needs, s source.Sequel) (r Reading, err error) {
	needs.Continues = s.Only
	if s.Only = s.Only || s.Start > 0; s.Only {
		hints.SkipLines, needs.Precedent = 0, nil
		in.Head, in.Whole = in.Head[min(s.Start, len(in.Head)):], in.Whole || s.Start >= len(in.Head)
	}
	switch {
	case s.Format == nil:
		r, err = Read(in, hints, needs)
	case s.Format.Delimiter != 0:
		r, err = readLaterTable(in, hints, needs, s)
	default:
		r, err = readLaterLog(in, hints, needs, s)
	}
	r.Layout.Start += s.Start
	return r, err
}

func readLaterTable(in Preview, hints source.Options, needs source.Needs, s source.Sequel) (Reading, error) {
	earlier := s.Format
	if s.Only {
		hints.Header, hints.Delimiter, hints.Columns, hints.NoHeader = false, earlier.Delimiter, earlier.Columns, earlier.Columns == nil
		if earlier.Name == string(format.Pairs) {
			hints.Format, hints.Delimiter, hints.NoHeader = earlier.Name, 0, false
		}
		return Read(in, hints, needs)
	}
	own, err := Read(in, hints, needs)
	provesItself := own.Layout.Header && len(own.Layout.Typed) > 0 || !own.Layout.IsTable() && own.Layout.Format != format.Lines
	if earlier.Columns == nil || err == nil && provesItself && own.hasAll(needs.Fields) {
		return own, err
	}
	needs.Header = &source.Header{Names: earlier.Columns, Delimiter: earlier.Delimiter}
	if below, unfit := Read(in, hints, needs); unfit == nil {
		return below, nil
	}
	if err != nil && !hints.NoHeader { // a header with no row under it yet is known by its names
		hints.Header, needs.Header = true, nil
		if headed, unfit := Read(in, hints, needs); unfit == nil && slices.Equal(headed.Layout.Names, earlier.Columns) {
			return headed, nil
		}
	}
	return own, err
}

func readLaterLog(in Preview, hints source.Options, needs source.Needs, s source.Sequel) (Reading, error) {
	earlier := s.Format
	own, err := Read(in, hints, needs)
	found, l := cmp.Or(own.Inheritance(), new(source.Format)), &own.Layout
	isSame := found.Name == earlier.Name && found.LogFormat == earlier.LogFormat && slices.Equal(found.Wrappers, earlier.Wrappers)
	isPlain := func(f *source.Format) bool { return f.Name == string(format.Lines) && len(f.Wrappers) == 0 }
	provesItself := !isPlain(found) && (!l.IsTable() || l.Header && len(needs.Fields) > 0) && own.hasAll(needs.Fields)
	if err == nil && isSame && (!s.Only || earlier.Declaration == "") || !s.Only && (err == nil && provesItself || isPlain(earlier)) {
		return own, err
	}

	if givenLayout(hints).Format == "" {
		hints.Format, hints.LogFormat = earlier.Name, earlier.LogFormat
		if earlier.Name == string(format.Lines) && len(earlier.Wrappers) > 0 {
			hints.Format = earlier.Wrappers[0]
		}
	}
	declaration := ""
	if earlier.Declaration != "" && len(earlier.Wrappers) == 0 {
		declaration = strings.TrimSuffix(earlier.Declaration, "\n") + "\n"
		in.Head = slices.Concat([]byte(declaration), in.Head)
	}
	inherited, unfit := Read(in, hints, needs)
	if unfit != nil {
		return own, err
	}
	inherited.Layout.Start = max(inherited.Layout.Start-len(declaration), 0)
	return inherited, nil
}

// hasAll says whether the start of an input shows some fields.
func (r Reading) hasAll(fields []field.Field) bool {
	return !slices.ContainsFunc(fields, func(f field.Field) bool {
		if r.Layout.SelfNamed() && !f.IsLine() {
			return !slices.Contains(r.Layout.Names, f.String())
		}
		return !r.Layout.Reaches(f)
	})
}
