package layer

import (
	"bytes"
	"slices"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/reader/internal/format/internal/jsonl"
	"github.com/rowfold/rowfold/reader/internal/format/internal/logfmt"
)

// Embedded lets a path go on into JSON that is held in a cell. Where a batch lacks
// some value and may hold such JSON, it is split again for the cells along the
// paths, and those are split as JSON lines. Text that is not valid JSON holds nothing.
type Embedded struct {
	Holding
	kernel     kernel.Kernel
	indexed    bool // some path goes on with an index
	wantsPairs bool // some path goes on into logfmt

	// Both stages have the fields that were asked for, and wide has a column for each holder too.
	narrow, wide *stage
	heldJSON     bool // the last batch did, so the next starts wide
	holders      []*holder
	mixed        []batch.Column
	sources      [][]origin // by column, then by row; nil if no path leads on
}

// Holding says which cells of a format a path may go on into.
type Holding struct {
	// MayHold says whether the first steps of a field's path could be a cell.
	MayHold func(whole, start field.Field) bool

	IsJSON bool   // the format is, so only its strings are looked into
	Pairs  string // a field whose cells may be logfmt too
}

// A holder is a field whose cells may be an object, an array, or pairs.
type holder struct {
	path    []field.Step
	opener  byte          // of the object or array; 0 for pairs
	columns []int         // those whose paths lead through it
	rests   []field.Field // the rest of each path
	inside  *stage        // made when it is first needed, as it may be Embedded too

	lines       buffer
	rows, found []uint32 // the row that each line is from, and the line of each valid one
}

type origin struct {
	column *batch.Column
	row    int
}

// arrayOpening makes an object of an array, as JSON lines must be.
const arrayOpening = `{"":`

// WithEmbedded returns the splitter that build makes, with a layer on it if any field needs that.
func WithEmbedded(build Builder, fields []field.Field, holding Holding, k kernel.Kernel) (Splitter, error) {
	main, err := build(fields)
	e := &Embedded{Holding: holding, kernel: k, mixed: make([]batch.Column, len(fields)), sources: make([][]origin, len(fields))}
	for column, f := range fields {
		for n := 1; n < len(f.Path); n++ {
			start, rest := f.Path[:n], f.Path[n:]
			switch {
			case start[0].Name == "" && n == 1 || !e.MayHold(f, field.Field{Path: start}):
			case rest[0].IsIndex:
				e.lead(column, start, '[', slices.Concat([]field.Step{{}}, rest))
				e.indexed = true
			case n == 1 && start[0].Name == e.Pairs:
				e.lead(column, start, 0, rest)
				e.wantsPairs = true
				fallthrough
			default:
				e.lead(column, start, '{', rest)
			}
		}
	}
	var starts []field.Field
	for _, h := range e.holders {
		starts = append(starts, field.Field{Path: h.path})
	}
	if err != nil || len(starts) == 0 {
		return main, err
	}
	wide, err := build(slices.Concat(fields, starts))
	e.narrow, e.wide = newStage(main, len(fields)), newStage(wide, len(fields)+len(starts))
	return e, err
}

// lead notes that a column's path may go on within the cells of a field.
func (e *Embedded) lead(column int, path []field.Step, opener byte, rest []field.Step) {
	i := slices.IndexFunc(e.holders, func(h *holder) bool { return slices.Equal(h.path, path) && h.opener == opener })
	if i < 0 {
		i, e.holders = len(e.holders), append(e.holders, &holder{path: path, opener: opener})
	}
	h := e.holders[i]
	h.columns, h.rests, e.sources[column] = append(h.columns, column), append(h.rests, field.Field{Path: rest}), []origin{}
}

// Split cuts as much of a batch as the outer format does.
func (e *Embedded) Split(b *batch.Batch) int {
	if !e.heldJSON {
		if used := e.narrow.splitLike(b); used == 0 || !e.lacksValues() || !e.mayHoldJSON(b.Text) {
			e.narrow.lendTo(b)
			return used
		}
	}
	used := e.wide.splitLike(b)
	e.wide.lendTo(b)
	if e.heldJSON = false; used == 0 {
		return used
	}
	b.NoCommas = false
	for column, sources := range e.sources {
		if sources != nil {
			e.sources[column] = batch.Sized(sources, b.Rows())
			for row := range b.Rows() {
				e.sources[column][row] = origin{&e.wide.Columns[column], row}
			}
		}
	}
	for i, h := range e.holders {
		e.lookInto(b, h, &e.wide.Columns[len(b.Columns)+i])
	}
	for column, sources := range e.sources {
		if sources != nil && e.heldJSON {
			mixed := &e.mixed[column]
			compose(mixed, b.Rows(), func(row int) (*batch.Column, int) { return sources[row].column, sources[row].row })
			mixed.Found = b.Columns[column].Found
			lend(&b.Columns[column], mixed)
		}
	}
	return used
}

func (e *Embedded) lacksValues() bool {
	for column, sources := range e.sources {
		if sources != nil && slices.Contains(e.narrow.Columns[column].Lens, 0) {
			return true
		}
	}
	return false
}

// mayHoldJSON is a quick test. In a string of JSON, an escape comes straight after
// the brace of any object that has a member.
func (e *Embedded) mayHoldJSON(text []byte) bool {
	switch {
	case !e.IsJSON:
		return e.wantsPairs || bytes.IndexByte(text, '{') >= 0 || e.indexed && bytes.IndexByte(text, '[') >= 0
	case e.indexed && (bytes.Contains(text, []byte(`"[`)) || bytes.Contains(text, []byte(` [`)) || bytes.Contains(text, []byte(`n[`))):
		return true
	}
	for at := 0; ; at++ {
		i := bytes.IndexByte(text[at:], '\\')
		if i < 0 {
			return false
		}
		at += i
		if bytes.HasSuffix(bytes.TrimRight(text[:at], " "), []byte("{")) {
			return true
		}
	}
}

// lookInto splits a holder's cells, and takes from them the values that are still missing.
func (e *Embedded) lookInto(b *batch.Batch, h *holder, cells *batch.Column) {
	h.lines.reset()
	h.rows = h.rows[:0]
	for row := range b.Rows() {
		cell := bytes.TrimSpace(cells.Cell(row))
		if !h.holds(cell) || e.IsJSON && !cells.Quoted(row) {
			continue
		}
		h.rows = append(h.rows, uint32(row))
		h.lines.startLine()
		if h.opener == '[' {
			cell = slices.Concat([]byte(arrayOpening), cell, []byte("}"))
		}
		h.lines.write(cell)
		h.lines.flattenLine()
		h.lines.endLine()
	}
	if len(h.rows) == 0 {
		return
	}
	e.heldJSON = true
	if h.inside == nil {
		h.inside = newStage(h.newSplitter(e.kernel), len(h.rests))
	}
	h.found = h.lines.split(h.inside, h.found[:0])
	for i, column := range h.columns {
		values, sources := &h.inside.Columns[i], e.sources[column]
		b.Columns[column].Found = b.Columns[column].Found || values.Found
		for at, line := range h.found {
			if s := &sources[h.rows[line]]; s.column.Lens[s.row] == 0 {
				*s = origin{values, at}
			}
		}
	}
}

func (h *holder) holds(cell []byte) bool {
	if h.opener == 0 {
		return bytes.IndexByte(cell, '=') > 0 && cell[0] != '{'
	}
	return len(cell) > 0 && cell[0] == h.opener
}

func (h *holder) newSplitter(k kernel.Kernel) Splitter {
	if h.opener == 0 {
		return logfmt.New(h.rests, logfmt.Options{}, k)
	}
	build := func(fields []field.Field) (Splitter, error) { return jsonl.New(fields, k), nil }
	s, _ := WithEmbedded(build, h.rests, Holding{MayHold: func(_, _ field.Field) bool { return true }, IsJSON: true}, k) // build cannot fail
	return s
}
