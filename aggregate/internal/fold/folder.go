package fold

import (
	"cmp"
	"errors"
	"reflect"
	"slices"

	"github.com/rowfold/rowfold/aggregate/internal/eval"
	"github.com/rowfold/rowfold/aggregate/internal/groups"
	"github.com/rowfold/rowfold/aggregate/internal/tally"
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/blocks"
	"github.com/rowfold/rowfold/internal/fault"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/partial"
	"github.com/rowfold/rowfold/internal/source"
)

// A Folder is a [partial.Folder].
type Folder struct {
	run     *Run
	options partial.Options
	inputs  int64  // above the place of every input that was folded
	file    string // the name of the one that is being folded

	census  *RunCensus
	tables  []*tables // by query
	encoder *groups.Encoder

	shape     source.Reading // what the next two were made for
	pipelines []*pipeline
	scanner   source.Scanner

	outcomes outcomes // of the current batch, if there are several queries
}

// NewFolder returns a Folder with nothing folded yet.
func (r *Run) NewFolder(o partial.Options) (*Folder, error) {
	o, err := o.Resolve()
	if err != nil {
		return nil, err
	}
	f := &Folder{run: r, options: o, census: r.NewCensus(), encoder: groups.NewEncoder(o.Partitions)}
	for i, q := range r.Queries {
		f.tables = append(f.tables, q.newTables(o, f.census.Queries[i]))
	}
	return f, nil
}

// fewGroups leave room for larger batches even in a second cache of 512 KiB.
const fewGroups = 2048

// Fold is part of [partial.Folder].
func (f *Folder) Fold(t partial.Text) (end source.Boundary, findings partial.Findings, err error) {
	if err := f.prepare(t); err != nil {
		return end, findings, err
	}
	f.inputs = max(f.inputs, t.Input+1)
	end, err = f.scanner.ScanFrom(t.From.Context, t.Bytes, t.Stop, func(b *batch.Batch) error {
		if err := f.checkBatch(b); err != nil {
			return err
		}
		findings.AddBatch(b)
		for _, row := range f.foldBatch(b, tally.Position{Input: t.Input, Offset: t.From.Offset + int64(b.Offset)}) {
			if err := reject(&t, row); err != nil {
				return err
			}
		}
		if t.Print != nil && !b.Again {
			f.pipelines[0].print(b, &t)
		}
		f.encoder.Progress()
		f.scanner.SetLargeBatches(f.groups() < fewGroups)
		return f.flushIfDue(int64(b.Rows()) * int64(t.Stop) / int64(len(b.Text)))
	})
	if tooLong, ok := errors.AsType[*batch.TooLongError](err); ok {
		err = cmp.Or(reject(&t, partial.Reject{Offset: tooLong.Offset, Cause: tooLong, Fatal: true}), err)
	}
	end.Offset += t.From.Offset
	return end, findings, err
}

// foldBatch gives a batch that starts at that position to every query, and returns its bad rows in order.
func (f *Folder) foldBatch(b *batch.Batch, at tally.Position) []partial.Reject {
	for _, p := range f.pipelines {
		if !b.Again || p.readsEach {
			p.fold(b, at)
		}
	}
	if b.Again {
		return f.badFields()
	}
	if len(f.tables) == 1 {
		return f.pipelines[0].sinks[0].bad
	}
	rows, bad := f.outcomes.unite(b, f.pipelines)
	f.census.rows = f.census.rows.Plus(rows)
	return bad
}

// badFields returns the rows that a query of _each could not read. They cannot be
// skipped, as their other fields have been counted.
func (f *Folder) badFields() (bad []partial.Reject) {
	for _, p := range f.pipelines {
		for _, k := range p.sinks {
			if p.readsEach && len(k.bad) > 0 {
				bad = append(bad, k.bad[0])
				bad[len(bad)-1].Fatal = true
			}
		}
	}
	return bad
}

func (f *Folder) groups() (n int) {
	for _, in := range f.tables {
		n += in.keys.Len()
	}
	return n
}

func reject(t *partial.Text, row partial.Reject) error {
	if t.Skip != nil {
		return t.Skip(row)
	}
	bad := &fault.RowError{File: t.Name, Offset: t.From.Offset + int64(row.Offset), Cause: row.Cause.Error()}
	if !row.Fatal {
		bad.Row = fault.RowText(row.Text)
	}
	return bad
}

// prepare compiles the queries for a text's reading, unless the last one was like it.
func (f *Folder) prepare(t partial.Text) (err error) {
	if f.scanner == nil || !t.SameReading && !reflect.DeepEqual(t.Reading.Shape(), f.shape) {
		f.scanner, f.shape = nil, t.Reading.Shape()
		if err := f.compile(); err != nil {
			return err
		}
		if f.scanner, err = f.shape.NewScanner(f.fields(), f.options.Kernel); err != nil {
			return err
		}
	}
	if f.encoder.Progress = t.Progress; t.Progress == nil {
		f.encoder.Progress = func() {}
	}
	f.file = t.Name
	for _, p := range f.pipelines {
		p.File = t.Name
		p.Forget()
	}
	return nil
}

// compile makes the pipelines for the current shape of input and the current tables.
func (f *Folder) compile() error {
	f.flushCells()
	facts := f.shape.Facts()
	settings := eval.Settings{
		Kernel: f.options.Kernel, Seed: f.options.Seed, Columns: facts.Columns, Mark: facts.Mark,
		TypedNumbers: facts.TypedNumbers, RivalDelimiter: facts.RivalDelimiter, Year: facts.Year, Written: facts.Written,
	}
	f.pipelines = nil
	for _, alike := range byRowsSeen(f.tables) {
		p, err := newPipeline(settings, alike)
		if err != nil {
			return err
		}
		p.File, p.places = f.file, f.run.Places(p.Fields)
		if facts.Pairs && len(facts.Columns) > 0 {
			p.watchPairKeys(f.shape, len(f.tables) == 1)
		}
		f.pipelines = append(f.pipelines, p)
	}
	return nil
}

// byRowsSeen groups the queries that can share a pipeline.
func byRowsSeen(queries []*tables) (alike [][]*tables) {
	for _, q := range queries {
		i := slices.IndexFunc(alike, func(group []*tables) bool { return group[0].spec.seesSameRows(q.spec) })
		if i < 0 {
			i, alike = len(alike), append(alike, nil)
		}
		alike[i] = append(alike[i], q)
	}
	return alike
}

// fields returns the run's fields, with what the pipelines promise of their use.
func (f *Folder) fields() []field.Field {
	fields, uses := make([]field.Field, len(f.run.Fields)), make([]int, len(f.run.Fields))
	for _, p := range f.pipelines {
		for i, place := range p.places {
			fields[place] = p.Fields[i]
			if uses[place]++; uses[place] > 1 {
				fields[place].Numeric = false
			}
		}
	}
	return fields
}

// Encode is part of [partial.Folder].
func (f *Folder) Encode(dst []byte) []byte {
	f.flushCells()
	dst = blocks.Prelude{Partitions: f.options.Partitions, Seed: f.options.Seed, Inputs: f.inputs}.Append(dst)
	dst = f.census.Append(dst)
	for i, in := range f.tables {
		if i > 0 {
			dst = blocks.AppendDivider(dst)
		}
		dst = append(dst, in.flushed...)
		for _, lane := range in.lanes {
			dst = f.encoder.Append(dst, lane)
		}
	}
	return dst
}

// Reset is part of [partial.Folder].
func (f *Folder) Reset() {
	f.flushCells()
	for _, in := range f.tables {
		for _, lane := range in.lanes {
			lane.Reset()
		}
		in.flushed, in.tooLarge = in.flushed[:0], false
		clear(in.unchecked)
	}
	for _, p := range f.pipelines {
		clear(p.Evidence)
	}
	f.inputs = 0
	f.census.reset()
}
