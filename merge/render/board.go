package render

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rowfold/rowfold/merge/internal/pages"
)

// A Board is the results of a run's queries. A single query is a board of one section with no name.
type Board struct {
	Title    string
	Sections []Section
}

// A Section is the result of one query.
type Section struct {
	Name  string // its key in JSON, and a part of its metrics' names
	Title string // its heading; the default is Name
	Table Table

	// These two, if set, take the place of those in the board's Options.
	Precision *int
	Bars      bool
}

// options returns how to write the section in a board that is written with o.
func (s Section) options(o Options) Options {
	o.Precision, o.Bars = cmp.Or(s.Precision, o.Precision), s.Bars || o.Bars
	return o
}

// Check refuses options that cannot write a board whose sections have these names.
// It lets a command fail before it reads its input.
func (o Options) Check(names ...string) error {
	format, err := findFormat(o.Format)
	switch {
	case err != nil:
		return err
	case format.name == Parquet && o.Continues:
		return errors.New("a Parquet file holds one result, and no more can follow it")
	case format.name == Parquet && o.Precision != nil && *o.Precision > decimalDigits:
		return errTooPrecise
	case o.Only != "" && !slices.Contains(names, o.Only):
		if len(names) == 0 || names[0] == "" {
			return fmt.Errorf("--only %s: there is one query, and it has no name", o.Only)
		}
		return fmt.Errorf("--only %s: no query has that name; there are %s", o.Only, strings.Join(names, ", "))
	case o.Only == "" && len(names) != 1 && format.several == nil:
		return fmt.Errorf("-o %s holds one result, and there are %d: choose one with --only (%s), or use -o json or -o table",
			format.name, len(names), strings.Join(names, ", "))
	}
	return checkPrecision(o.Precision)
}

// WriteBoard writes b to w. Aligned and Markdown give each section a heading, and JSON is
// one object with a member for each. It buffers its output, and returns w's errors unchanged.
func WriteBoard(w io.Writer, b Board, o Options) (Notes, error) {
	names := make([]string, len(b.Sections))
	for i, section := range b.Sections {
		if err := checkPrecision(section.Precision); err != nil {
			return Notes{}, err
		}
		names[i] = section.Name
	}
	if err := o.Check(names...); err != nil {
		return Notes{}, err
	}
	if o.Only != "" {
		b = Board{Sections: b.Sections[slices.Index(names, o.Only):][:1]}
	}
	for _, section := range b.Sections {
		if err := pages.Check(section.Table); err != nil {
			return Notes{}, err
		}
	}

	format, _ := findFormat(o.Format)
	out := &output{w: w}
	switch alone := o.Only != "" || slices.Equal(names, []string{""}); {
	case o.Compact && o.Only == "" && format.name == Aligned:
		compactBoard(out, b, o)
	case format.several == nil || alone && format.one != nil:
		out.section(format.one, b.Sections[0], o)
	default:
		format.several(out, b, o)
	}
	if o.Continues {
		out.print("\n")
	}
	return out.notes, out.err
}

// An output is where the parts of a board go, until one fails.
type output struct {
	w     io.Writer
	notes Notes
	err   error
}

func (out *output) print(parts ...string) {
	if out.err == nil {
		_, out.err = io.WriteString(out.w, strings.Join(parts, ""))
	}
}

func (out *output) section(write writer, s Section, o Options) {
	if out.err == nil {
		var notes Notes
		notes, out.err = write(out.w, s.Table, s.options(o))
		out.notes.NotUTF8 = out.notes.NotUTF8 || notes.NotUTF8
	}
}

// underHeadings writes each section below its title. The board's title is of level 1, and theirs of level 2.
func (out *output) underHeadings(b Board, o Options, write writer, heading func(title string, level int) string) {
	if b.Title != "" {
		out.print(heading(b.Title, 1), "\n\n")
	}
	for i, section := range b.Sections {
		if i > 0 {
			out.print("\n")
		}
		out.print(heading(cmp.Or(section.Title, section.Name), 2), "\n\n")
		out.section(write, section, o)
	}
}

// spelled returns what add adds for text.
func spelled(text string, add func(*buffer, string)) string {
	var b buffer
	add(&b, text)
	return string(b.out)
}
