// Package detect finds how to read an input, from its head, the user's flags and
// the fields that the query names.
//
// The head only proposes a [Reading]. Where it fits two that give different
// answers, [Read] refuses it and names the flag that settles the doubt. The rest of
// the input is checked as it is read: a splitter refuses each record that does not
// fit the layout, and package content checks what was proposed of each column.
package detect

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/format"
)

// A Preview is what can be seen of an input before it is read.
type Preview struct {
	Name     string
	Head     []byte    // the first 64 KiB or so, which may end within a line
	Whole    bool      // Head is all of it
	Modified time.Time // zero if it is not known
}

// Needs are what a query asks of an input.
type Needs struct {
	Fields    []field.Field
	Questions []content.Question // one for each field
	Known     []content.Set      // likewise, or nil: what an earlier attempt saw in all the rows
	OneInput  bool               // those rows were all this input's
	Nulls     content.Nulls
	Zone      string

	// Choices are what the query's filter asks of single fields. It keeps no row that fails one.
	Choices []format.Choice

	TimeFormats bool // it reads times by a format, which may lack a year

	Precedent   *Precedent // or nil
	AllowAbsent bool

	// Explore takes the likelier of two readings, with a note, where a query would refuse.
	Explore bool
}

// A Reading says how to read one input. It is plain data, the same for each of its ranges.
type Reading struct {
	Name    string
	Layout  format.Layout
	Columns []content.Column // one for each of the query's fields
	Mark    byte             // the decimal mark that a flag gives, which computed text has too
	Zone    string           // of times with no offset

	KeyValue bool     // it is a table of two columns, the second of them numbers
	Notes    []string // what was passed over, and what was guessed
}

// Read finds how to read an input. One with no rows and no header gets a layout with no Names.
func Read(in Preview, hints Hints, needs Needs) (Reading, error) {
	if err := hints.Validate(); err != nil {
		return Reading{}, err
	}
	d := detector{Preview: in, hints: hints, needs: needs, reading: Reading{Name: in.Name, Mark: hints.Mark, Zone: needs.Zone}}
	err := d.findLayout()
	if err == nil {
		err = d.proposeColumns()
	}
	if doubt, ok := errors.AsType[*doubt](err); ok {
		return d.reading, fmt.Errorf("%s:%d: %w", in.Name, 1+bytes.Count(in.Head[:doubt.offset], []byte("\n")), err)
	} else if err != nil {
		return d.reading, fmt.Errorf("%s: %w", in.Name, err)
	}
	return d.reading, nil
}

// A doubt is a line of the head that two readings take differently.
type doubt struct {
	offset int
	cause  string
}

func (d *doubt) Error() string { return d.cause }

type detector struct {
	Preview
	hints Hints
	needs Needs

	text     []byte     // the whole lines of Head
	start    int        // of the first line that is not skipped
	scanners *sync.Pool // of the precedent, if it has this layout
	reading  Reading
}

func (d *detector) note(format string, args ...any) {
	d.reading.Notes = append(d.reading.Notes, fmt.Sprintf(format, args...))
}

// refuse ends with a doubt, unless the input is only being explored.
func (d *detector) refuse(offset int, format string, args ...any) error {
	if d.needs.Explore {
		d.note(format, args...)
		return nil
	}
	return &doubt{offset, fmt.Sprintf(format, args...)}
}

func (d *detector) findLayout() error {
	if d.text = d.Head; !d.Whole {
		d.text = d.Head[:bytes.LastIndexByte(d.Head, '\n')+1]
	}
	d.start = len(d.text) - len(bytes.TrimPrefix(d.text, []byte(batch.ByteOrderMark)))
	for range d.hints.SkipLines {
		if d.start == len(d.text) {
			break
		}
		d.start = min(endOfLine(d.text, d.start)+1, len(d.text))
	}

	if p := d.needs.Precedent; p.fits(d.Head) {
		d.reading.Layout, d.reading.KeyValue, d.scanners = p.layout, p.keyValue, &p.scanners
		return nil
	}
	err := d.findFormat()
	layout := &d.reading.Layout
	layout.Comment, layout.Guessed = d.hints.Comment, d.hints.format() == ""
	layout.Year, layout.Written = d.hints.Year, d.lastDay()
	if err == nil && !d.Whole && layout.Start == len(d.text) && len(layout.Names) == 0 && !layout.SelfNamed() {
		return fmt.Errorf("the first %s hold no row to find the format from: remove any long run of comments or blank lines",
			english.Plural(len(d.Head), "byte", ""))
	}
	return err
}

// findFormat asks first whether the input is key;value rows, whose keys may look
// like anything, then whether its lines prove a log format, and then whether it is a table.
func (d *detector) findFormat() error {
	given, rest := d.hints.layout(), d.Head[d.start:]
	if given.Format != "" && !given.IsTable() {
		return d.takeGivenLog(given)
	}
	if pairs := d.samplePairs(); pairs != nil {
		return d.takeTable(pairs)
	}
	if !d.hints.wantTable() {
		if err := format.Refuse(rest); err != nil {
			return err
		}
		if layout, ok := d.findLog(); ok {
			return d.takeLog(layout)
		}
	}
	if isBinary(rest, d.hints.Delimiter) {
		return errors.New("this starts with NULs or other binary data, not text; if it is text in a wide encoding, name that with --encoding")
	}
	if t := d.bestTable(); !d.hints.Multiline && d.isTable(t) {
		return d.takeTable(t)
	}
	return d.takeLog(format.Layout{Format: format.Lines})
}

func isBinary(text []byte, delimiter byte) bool {
	const opening = 512
	text = text[:min(len(text), opening)]
	controls := 0
	for _, c := range text {
		if c < ' ' && c != delimiter && c != '\x1b' && (c < '\t' || c > '\r') {
			controls++
		}
	}
	return controls > opening/16 || bytes.IndexByte(text[:endOfLine(text, 0)], 0) >= 0 && (text[0] == 0 || controls > 1)
}

func endOfLine(text []byte, at int) int {
	if n := bytes.IndexByte(text[at:], '\n'); n >= 0 {
		return at + n
	}
	return len(text)
}

// isComment says whether a line is one that --comment leaves out.
func (d *detector) isComment(line []byte) bool {
	return d.hints.Comment != "" && bytes.HasPrefix(line, []byte(d.hints.Comment))
}

// Shape returns r without what is particular to one input, and does not change
// how its records are read. Inputs of equal shapes can share a compiled plan.
func (r Reading) Shape() Reading {
	r.Name, r.Layout.Start, r.Notes = "", 0, nil
	return r
}

// String describes the reading in a few words.
func (r Reading) String() string {
	l := r.Layout
	facts := []string{l.String()}
	if l.Format == format.CSV {
		facts = append(facts, fmt.Sprintf("delimiter %q", l.Delimiter))
	}
	if l.IsTable() && !l.Header && l.Format != format.Pairs {
		facts = append(facts, "no header")
	}
	for _, c := range r.Columns {
		if c.Mark == ',' {
			facts = append(facts, "decimal commas in "+c.Name)
		}
	}
	if r.Zone != "" {
		facts = append(facts, "times in "+r.Zone)
	}
	return strings.Join(facts, ", ")
}
