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
	"github.com/rowfold/rowfold/internal/logtext"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/reader/internal/format"
)

// A Preview is what can be seen of an input before it is read.
type Preview struct {
	Name     string
	Head     []byte    // the first 64 KiB or so, which may end within a line
	Whole    bool      // Head is all of it
	Modified time.Time // zero if it is not known
}

// Read finds how to read an input. One with no rows and no header gets a layout with no Names.
func Read(in Preview, hints source.Options, needs source.Needs) (Reading, error) {
	if err := Validate(hints); err != nil {
		return Reading{}, err
	}
	if needs.Header != nil {
		return readBelow(in, hints, needs)
	}
	d := detector{Preview: in, hints: hints, needs: needs, reading: Reading{Mark: hints.Mark, Zone: needs.Zone}}
	err := d.findLayout()
	if err == nil {
		err = d.proposeColumns()
	}
	if advice := d.plainAdvice(); advice != "" {
		if d.reading.Layout.Advice = advice; err != nil && !strings.Contains(err.Error(), "--format lines") {
			err = fmt.Errorf("%w%s", err, advice)
		}
	}
	d.markColumns()
	if needs.Filter != nil && (d.reading.HasTotals() || d.reading.IsJSONLines()) {
		d.reading.filter, d.reading.name = needs.Filter, in.Name
	}
	if doubt, ok := errors.AsType[*doubt](err); ok {
		return d.reading, fmt.Errorf("%s:%d: %w", in.Name, 1+bytes.Count(in.Head[:doubt.offset], []byte("\n")), err)
	} else if err != nil {
		return d.reading, fmt.Errorf("%s: %w", in.Name, err)
	}
	return d.reading, nil
}

// markColumns says what the format implies for each of the query's fields.
func (d *detector) markColumns() {
	for i := range d.reading.Columns {
		d.reading.Columns[i].DashIsMissing = d.reading.Layout.Format == format.Access || d.reading.Layout.Format == format.W3C
		d.reading.Columns[i].Levels = d.reading.Layout.Format == format.App && strings.EqualFold(d.needs.Fields[i].Flat(), "level")
		d.reading.Columns[i].LogTime = logtext.TimeNames.Has(d.needs.Fields[i].Flat()) && d.isLog()
	}
}

// A doubt is a line of the head that two readings take differently.
type doubt struct {
	offset int
	cause  string
}

func (d *doubt) Error() string { return d.cause }

type detector struct {
	Preview
	hints source.Options
	needs source.Needs

	text     []byte     // the whole lines of Head
	start    int        // of the first line that is not skipped
	scanners *sync.Pool // of the precedent, if it has this layout
	reading  Reading

	extraSamples int // by how many times its usual size the sample of a log has grown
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

	if p := d.precedent(); p.fits(d.Head) {
		d.reading.Layout, d.reading.KeyValue, d.scanners = p.layout, p.keyValue, &p.scanners
		return nil
	}
	err := d.findFormat()
	layout := &d.reading.Layout
	layout.Comment, layout.Guessed = d.hints.Comment, d.hints.Format == ""
	d.planTimes()
	if err == nil && !d.Whole && layout.Start == len(d.text) && len(layout.Names) == 0 && !layout.SelfNamed() {
		return fmt.Errorf("the first %s hold no row to find the format from: remove any long run of comments or blank lines",
			english.Plural(len(d.Head), "byte", ""))
	}
	return err
}

// findFormat asks first whether the input is key;value rows, whose keys may look
// like anything, then whether its lines prove a log format, and then whether it is a table.
func (d *detector) findFormat() error {
	given, rest := givenLayout(d.hints), d.Head[d.start:]
	if given.Format != "" && !given.IsTable() {
		return d.takeGivenLog(given)
	}
	if pairs := d.samplePairs(); pairs != nil {
		return d.takeTable(pairs)
	}
	if !wantsTable(d.hints) {
		if err := format.Refuse(rest); err != nil {
			return err
		}
		if layout, ok := d.findLog(); ok {
			return d.takeLog(d.everyLine(layout))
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
