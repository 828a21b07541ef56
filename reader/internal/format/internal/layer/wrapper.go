package layer

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/reader/internal/format/internal/lines"
)

// An Envelope describes a format whose lines each carry a line of another log.
type Envelope struct {
	Names []string // its fields

	// Owned are those of Names that no field of the inner record replaces.
	Owned []string

	// Payload is the field that holds the inner line. A newline may end it.
	Payload string

	// Continued, if set, is a field that has a value where the next line with
	// the same Stream holds more of the payload.
	Continued, Stream string

	// PartSize is the least that a payload holds if more of it is sure to follow. A record
	// that the input ends after such a part is a bad row.
	PartSize uint32

	// Sources are the fields that say which program wrote a line. A bad line is apart
	// from the record above unless they all agree.
	Sources []string

	// Choices must all keep a line for it to be read.
	Choices []source.Choice

	// KeepsLine says that _line is the envelope's line, rather than its payload.
	KeepsLine bool

	// Advice is added to the cause of a line that the inner format refuses.
	Advice string
}

// Has says whether a field is one of the envelope's, or lies within one.
func (e *Envelope) Has(f field.Field) bool {
	return len(f.Path) > 0 && slices.ContainsFunc(e.Names, func(name string) bool { return strings.EqualFold(name, f.Path[0].Name) })
}

// Owns says whether a field is always the envelope's.
func (e *Envelope) Owns(f field.Field) bool {
	return len(f.Path) == 1 && slices.Contains(e.Owned, f.Path[0].Name)
}

// Within returns the inner record's name for a field: msg.host is the host of a payload called msg.
func (e *Envelope) Within(f field.Field) field.Field {
	if e.KeepsLine && len(f.Path) > 1 && f.Path[0].Name == e.Payload && !f.Path[1].IsIndex {
		f.Path = f.Path[1:]
	}
	return f
}

// A Builder makes a splitter for some fields.
type Builder func([]field.Field) (Splitter, error)

// A Wrapper splits a log that is inside an envelope. It copies the payloads of a
// batch into one text, which the inner format splits as it would a file.
type Wrapper struct {
	envelope     *Envelope
	outer, inner *stage
	innerMayLack bool
	columns      []wrappedColumn
	sources      []batch.Column // the outer stage's columns of Envelope.Sources
	chosenBy     []batch.Column // likewise of Envelope.Choices

	records
	payloads     buffer
	kept         []uint32 // the record that each row is
	starts, ends []uint32
}

// The first columns of the outer stage.
const (
	payloadColumn = iota
	continuedColumn
	streamColumn
)

type wrappedColumn struct {
	outer, inner      int // its column in each stage, or -1
	isLine, isPayload bool
	gathered, mixed   batch.Column
}

// NewWrapper returns a splitter for these fields. Where only some inner records may have
// a field, each that lacks one of the envelope's has the envelope's.
func NewWrapper(e *Envelope, outer, inner Builder, innerMayLack bool, fields []field.Field) (*Wrapper, error) {
	w := &Wrapper{envelope: e, innerMayLack: innerMayLack}
	outerFields, innerFields := []field.Field{field.Named(e.Payload)}, []field.Field(nil)
	if e.Continued != "" {
		outerFields = append(outerFields, field.Named(e.Continued), field.Named(e.Stream))
	}
	for _, f := range fields {
		c := wrappedColumn{outer: -1, inner: -1, isLine: f.IsLine(), isPayload: f.Flat() == e.Payload}
		if e.Has(f) || c.isPayload && e.KeepsLine {
			c.outer, outerFields = len(outerFields), append(outerFields, f)
		}
		if !e.Owns(f) {
			c.inner, innerFields = len(innerFields), append(innerFields, e.Within(f))
		}
		w.columns = append(w.columns, c)
	}
	firstChoice := len(outerFields)
	for _, choice := range e.Choices {
		outerFields = append(outerFields, field.Named(choice.Field))
	}
	firstSource := len(outerFields)
	for _, name := range e.Sources {
		outerFields = append(outerFields, field.Named(name))
	}
	outerSplitter, errOuter := outer(outerFields)
	innerSplitter, errInner := inner(innerFields)
	w.outer, w.inner = newStage(outerSplitter, len(outerFields)), newStage(innerSplitter, len(innerFields))
	w.chosenBy, w.sources = w.outer.Columns[firstChoice:firstSource], w.outer.Columns[firstSource:]
	return w, cmp.Or(errOuter, errInner)
}

// Split cuts the records of a batch whose parts are all in it.
func (w *Wrapper) Split(b *batch.Batch) int {
	used := w.outer.splitLike(b)
	if w.envelope.Continued == "" {
		w.takeEach(&w.outer.Batch)
	} else {
		used = w.join(&w.outer.Batch, w.envelope.PartSize)
	}
	if len(w.chosenBy) > 0 {
		w.choose()
	}
	w.copyPayloads()
	w.inner.Context = b.Context
	w.kept = w.payloads.split(w.inner, w.kept[:0])
	b.Context, b.Prose, b.NoControls = w.inner.Context, w.inner.Prose, w.outer.NoControls

	w.starts, w.ends = batch.Sized(w.starts, len(w.kept)), batch.Sized(w.ends, len(w.kept))
	for row, i := range w.kept {
		w.starts[row], w.ends[row] = w.outer.Starts[w.list[i].first], w.outer.Ends[w.list[i].last]
	}
	b.Starts, b.Ends = w.starts, w.ends
	w.listBad(b, used)
	b.Repeats = append(b.Repeats, w.outer.Repeats...)
	for _, repeat := range w.inner.Repeats {
		repeat.Start = w.outer.Starts[w.list[w.recordHolding(repeat.Start)].first]
		b.Repeats = append(b.Repeats, repeat)
	}
	for i := range w.columns {
		w.fill(&b.Columns[i], &w.columns[i])
	}
	return used
}

func (w *Wrapper) copyPayloads() {
	payload := &w.outer.Columns[payloadColumn]
	unescaped := len(payload.Text) > 0 && &payload.Text[0] != &w.outer.Text[0] // so it may hold newlines
	w.payloads.reset()
	for _, r := range w.list {
		w.payloads.startLine()
		part := r.first
		for ; r.split && w.next[part] != 0; part = w.next[part] {
			w.payloads.write(payload.Cell(int(part)))
		}
		if unescaped {
			w.payloads.write(bytes.TrimSuffix(payload.Cell(int(part)), []byte("\n")))
			w.payloads.flattenLine()
		} else {
			w.payloads.write(payload.Cell(int(part)))
		}
		w.payloads.endLine()
	}
}

func (w *Wrapper) listBad(b *batch.Batch, used int) {
	for _, bad := range w.outer.Bad {
		if int(bad.Start) < used {
			b.Bad = append(b.Bad, bad)
		}
	}
	for _, bad := range w.inner.Bad {
		i := w.recordHolding(bad.Start)
		bad.Start, bad.End = w.outer.Starts[w.list[i].first], w.outer.Ends[w.list[i].last]
		switch {
		case isLeftOut(bad), bad.Apart, bad.Fatal:
		case IsContinuation(bad):
			if w.followsOtherSource(i) {
				bad.Cause = lines.ErrOtherLine.Error()
			}
		case w.followsOtherSource(i):
			bad.Cause, bad.Apart = otherSource, true
		case !strings.Contains(bad.Cause, "--multiline"):
			bad.Cause += w.envelope.Advice
		}
		b.Bad = append(b.Bad, bad)
	}
	slices.SortFunc(b.Bad, func(a, b batch.BadRow) int { return cmp.Compare(a.Start, b.Start) })
}

// recordHolding returns the record that an offset in the inner text is in.
func (w *Wrapper) recordHolding(offset uint32) int {
	i, isStart := slices.BinarySearch(w.payloads.starts, offset)
	if !isStart {
		i--
	}
	return i
}

const otherSource = "the line does not fit the format, and the record above is another program's: " +
	"pick one with --where, as in _source = 'web-1' or program = 'app'"

// followsOtherSource says whether another program wrote the last good record above this one.
func (w *Wrapper) followsOtherSource(record int) bool {
	below, _ := slices.BinarySearch(w.kept, uint32(record))
	if below == 0 {
		return false
	}
	row, above := int(w.list[record].first), int(w.list[w.kept[below-1]].first)
	for i := range w.sources {
		if c := &w.sources[i]; !bytes.Equal(c.Cell(row), c.Cell(above)) {
			return true
		}
	}
	return false
}

func (w *Wrapper) fill(to *batch.Column, c *wrappedColumn) {
	if c.inner < 0 {
		lend(to, w.gather(c))
		return
	}
	inner := &w.inner.Columns[c.inner]
	switch {
	case c.isLine && w.envelope.KeepsLine:
		to.Found = false
	case c.isLine && !inner.Found:
		WholeRecords(&c.gathered, &w.inner.Batch)
		lend(to, &c.gathered)
	case c.outer < 0, inner.Found && (!w.innerMayLack || !slices.Contains(inner.Lens, 0)):
		lend(to, inner)
	case !inner.Found:
		lend(to, w.gather(c))
	default:
		outer := w.gather(c)
		compose(&c.mixed, len(w.kept), func(row int) (*batch.Column, int) {
			if inner.Lens[row] > 0 {
				return inner, row
			}
			return outer, row
		})
		c.mixed.Found = true
		lend(to, &c.mixed)
	}
}

// gather returns the envelope's cell for each row, which is that of its first part.
func (w *Wrapper) gather(c *wrappedColumn) *batch.Column {
	from, to := &w.outer.Columns[c.outer], &c.gathered
	if len(w.kept) == w.outer.Rows() {
		return from
	}
	to.Resize(len(w.kept))
	to.Text, to.Found = from.Text, from.Found
	if c.isPayload {
		to.Rewrite(func(dst []byte, row int) []byte {
			r := w.list[w.kept[row]]
			dst = append(dst, from.Cell(int(r.first))...)
			for part := r.first; r.split && w.next[part] != 0; part = w.next[part] {
				dst = append(dst, from.Cell(int(w.next[part]))...)
			}
			return dst
		})
		return to
	}
	for row, i := range w.kept {
		first := w.list[i].first
		to.Starts[row], to.Lens[row] = from.Starts[first], from.Lens[first]
	}
	return to
}

// recordAt returns the record of the last batch that starts at an offset, or -1.
func (w *Wrapper) recordAt(start uint32) int {
	i, found := slices.BinarySearchFunc(w.list, start, func(r record, start uint32) int { return cmp.Compare(w.outer.Starts[r.first], start) })
	if !found {
		return -1
	}
	return i
}

// payloadOf returns the inner line of a record of the last batch.
func (w *Wrapper) payloadOf(record int) []byte {
	line, _, _ := bytes.Cut(w.inner.Text[w.payloads.starts[record]:], []byte("\n"))
	return line
}
