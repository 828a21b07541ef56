package fold

import (
	"cmp"
	"errors"
	"reflect"

	"github.com/rowfold/rowfold/aggregate/internal/eval"
	"github.com/rowfold/rowfold/aggregate/internal/groups"
	"github.com/rowfold/rowfold/aggregate/internal/tally"
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/blocks"
	"github.com/rowfold/rowfold/internal/fault"
	"github.com/rowfold/rowfold/internal/partial"
	"github.com/rowfold/rowfold/internal/source"
)

// A Folder is a [partial.Folder].
type Folder struct {
	spec    *Spec
	options partial.Options
	inputs  int64 // above the place of every input that was folded

	census    *Census
	tables    *tables
	encoder   *groups.Encoder
	flushed   []byte  // blocks of groups that have left the tables
	flushedAt []int64 // by lane: how many rows had been used when it was last flushed

	shape   source.Reading // what the next two were made for
	pipe    *pipeline
	scanner source.Scanner
}

// NewFolder returns a Folder with nothing folded yet.
func (s *Spec) NewFolder(o partial.Options) (*Folder, error) {
	o, err := o.Resolve()
	if err != nil {
		return nil, err
	}
	f := &Folder{spec: s, options: o, census: s.NewCensus(), encoder: groups.NewEncoder(o.Partitions)}
	f.tables = s.newTables(o, f.census)
	f.flushedAt = make([]int64, len(f.tables.lanes))
	return f, nil
}

// fewGroups leave room for larger batches even in a second cache of 512 KiB.
const fewGroups = 2048

// Fold is part of [partial.Folder].
func (f *Folder) Fold(t partial.Text) (end source.Boundary, findings partial.Findings, err error) {
	if err := f.prepare(t); err != nil {
		return end, findings, err
	}
	defer func() { f.tables.keys.Flush() }()
	f.inputs = max(f.inputs, t.Input+1)
	end, err = f.scanner.ScanFrom(t.From.Context, t.Bytes, t.Stop, func(b *batch.Batch) error {
		if err := f.checkBatch(b); err != nil {
			return err
		}
		f.pipe.first, f.pipe.starts = tally.Position{Input: t.Input, Offset: t.From.Offset + int64(b.Offset)}, b.Starts
		findings.AddBatch(b)
		for _, row := range f.pipe.fold(b) {
			if err := reject(&t, row); err != nil {
				return err
			}
		}
		if t.Print != nil {
			f.pipe.print(b, &t)
		}
		f.encoder.Progress()
		f.scanner.SetRoomy(f.tables.keys.Len() < fewGroups)
		return f.flushIfDue(int64(b.Rows()) * int64(t.Stop) / int64(len(b.Text)))
	})
	if tooLong, ok := errors.AsType[*batch.TooLongError](err); ok {
		err = cmp.Or(reject(&t, partial.Reject{Offset: tooLong.Offset, Cause: tooLong, Fatal: true}), err)
	}
	end.Offset += t.From.Offset
	return end, findings, err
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

// prepare compiles the query for a text's reading, unless the last one was like it.
func (f *Folder) prepare(t partial.Text) (err error) {
	if shape := t.Reading.Shape(); f.scanner == nil || !reflect.DeepEqual(shape, f.shape) {
		f.scanner, f.shape = nil, shape
		if err := f.compile(); err != nil {
			return err
		}
		if f.scanner, err = shape.NewScanner(f.pipe.Fields, f.options.Kernel); err != nil {
			return err
		}
	}
	if f.encoder.Progress = t.Progress; t.Progress == nil {
		f.encoder.Progress = func() {}
	}
	f.pipe.File = t.Name
	f.pipe.Forget()
	return nil
}

// compile makes a pipeline for the current shape of input and the current tables.
func (f *Folder) compile() (err error) {
	facts := f.shape.Facts()
	settings := eval.Settings{
		Kernel: f.options.Kernel, Seed: f.options.Seed, Columns: facts.Columns, Mark: facts.Mark,
		TypedNumbers: facts.TypedNumbers, RivalDelimiter: facts.RivalDelimiter, Year: facts.Year, Written: facts.Written,
	}
	if f.pipe, err = f.spec.newPipeline(settings, f.tables); err != nil {
		return err
	}
	if facts.Pairs && len(facts.Columns) > 0 {
		f.pipe.watchPairKeys(f.shape, f.spec.Keys)
	}
	return nil
}

// Encode is part of [partial.Folder].
func (f *Folder) Encode(dst []byte) []byte {
	dst = blocks.Prelude{Partitions: f.options.Partitions, Seed: f.options.Seed, Inputs: f.inputs}.Append(dst)
	dst = append(f.census.Append(dst), f.flushed...)
	for _, lane := range f.tables.lanes {
		dst = f.encoder.Append(dst, lane)
	}
	return dst
}

// Reset is part of [partial.Folder].
func (f *Folder) Reset() {
	for _, lane := range f.tables.lanes {
		lane.Reset()
	}
	f.flushed, f.inputs, f.tables.tooLarge = f.flushed[:0], 0, false
	f.census.reset()
	clear(f.flushedAt)
}
