package engine

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"reflect"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/blocks"
	"github.com/rowfold/rowfold/internal/detect"
	"github.com/rowfold/rowfold/internal/eval"
	"github.com/rowfold/rowfold/internal/fault"
	"github.com/rowfold/rowfold/internal/format"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/tally"
)

// Options say how to fold and merge. None of them changes a result.
type Options struct {
	Kernel kernel.Kernel

	// Seed keys the hash of the groups. Zero picks one at random.
	Seed uint64

	// Partitions is how many parts the groups are dealt into, so that each can be united
	// on its own: zero, or a power of two up to MaxPartitions. Folders must have the
	// same Seed and Partitions as the union.Union that they encode for.
	Partitions int

	// Memory is the most bytes that a Folder may take for the groups of one text. Zero is no limit.
	Memory int64
}

// MaxPartitions is the most that Options.Partitions can be.
const MaxPartitions = blocks.MaxPartitions

func (o Options) resolve() (_ Options, err error) {
	if o.Partitions = max(o.Partitions, 1); o.Partitions > MaxPartitions || o.Partitions&(o.Partitions-1) != 0 {
		return o, fmt.Errorf("%d partitions: want a power of two up to %d", o.Partitions, MaxPartitions)
	}
	if o.Seed == 0 {
		o.Seed = rand.Uint64()
	}
	o.Kernel, err = o.Kernel.Resolve()
	return o, err
}

// ErrMemory reports groups that have outgrown Options.Memory.
var ErrMemory = fault.ErrMemory

// A Reject is a row that the format or the query cannot read.
type Reject struct {
	Offset int    // of its first byte, in the text that was folded
	Text   []byte // without its newline
	Cause  error
	Fatal  bool // the rows after it would be misread, so it cannot be skipped
}

// A RowError is a bad row that ended a run, or was skipped in one.
type RowError struct {
	File  string `json:"file"`
	Line  int64  `json:"line"`
	Cause string `json:"cause"`
	Row   string `json:"row"` // as it is in the input; a long one is cut short
}

// MaxRowText is the most bytes of a row that a RowError keeps.
const MaxRowText = 400

func (e *RowError) Error() string { return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Cause) }

// A Folder folds text into a Partial of its own. It is not safe for concurrent use.
type Folder struct {
	// Progress is called after each batch. It starts as a function that does nothing.
	Progress func()

	// Skip, if set, is given each bad row in order, and may end the fold with an
	// error. The row's text is valid only during the call. If it is nil, the
	// first bad row ends the fold with a *RowError.
	Skip func(Reject) error

	// Input is the place of the next text's file among the inputs, and Offset is where
	// that text starts in the file. They order rows for statistics such as first and last.
	// Fold moves Offset past what it has folded.
	Input, Offset int64

	// Context is the [format.Scanner.Context] at the start of the next text. Fold moves it on too.
	Context string

	Findings Findings // of the last text that was folded

	partial   *Partial
	flushedAt []int64 // by lane: how many rows had been used when it was last flushed

	shape   detect.Reading // what the next two were made for
	pipe    *pipeline
	scanner *format.Scanner
}

// NewFolder returns a Folder with nothing folded yet.
func (p *Plan) NewFolder(o Options) (*Folder, error) {
	if j := p.recipe.Join; j != nil && len(j.Text) == 0 {
		return nil, fmt.Errorf("a saved query holds only the digest of %s, so it can fold no more rows", j.Name)
	}
	o, err := o.resolve()
	if err != nil {
		return nil, err
	}
	f := &Folder{Progress: func() {}, partial: p.newPartial(o)}
	f.flushedAt = make([]int64, len(f.partial.newPart().lanes))
	f.partial.encoder.Progress = func() { f.Progress() }
	return f, nil
}

// fewGroups leave room for larger batches even in a second cache of 512 KiB.
const fewGroups = 2048

// Fold folds the records of text that start before stop, and returns where the
// last one ends, which is past stop if that falls inside a quoted cell. Text
// must start at a record, and stop must follow a newline or be its end. After
// an error, the Partial holds some unknown part of the text.
func (f *Folder) Fold(source detect.Reading, text []byte, stop int) (end int, err error) {
	if err := f.prepare(source); err != nil {
		return 0, err
	}
	defer func() { f.partial.part.keys.Flush() }()
	f.partial.inputs = max(f.partial.inputs, f.Input+1)
	f.scanner.Context = f.Context
	end, err = f.scanner.Scan(text, stop, func(b *batch.Batch) error {
		if err := f.checkBatch(b); err != nil {
			return err
		}
		f.pipe.first, f.pipe.starts = tally.Position{Input: f.Input, Offset: f.Offset + int64(b.Offset)}, b.Starts
		f.Findings.add(b)
		for _, row := range f.pipe.fold(b) {
			if f.Skip == nil {
				line := 1 + bytes.Count(text[:row.Offset], []byte("\n"))
				return &RowError{source.Name, int64(line), row.Cause.Error(), string(row.Text[:min(len(row.Text), MaxRowText)])}
			}
			if err := f.Skip(row); err != nil {
				return err
			}
		}
		f.Progress()
		f.scanner.Roomy = f.partial.part.keys.Len() < fewGroups
		return f.flushIfDue(int64(b.Rows()) * int64(stop) / int64(len(b.Text)))
	})
	f.Offset, f.Context = f.Offset+int64(end), f.scanner.Context
	return end, err
}

// prepare compiles the plan for a source, unless the last one was like it.
func (f *Folder) prepare(source detect.Reading) (err error) {
	if shape := source.Shape(); f.scanner == nil || !reflect.DeepEqual(shape, f.shape) {
		f.scanner, f.shape = nil, shape
		if err := f.compile(); err != nil {
			return err
		}
		if f.scanner, err = format.New(source.Layout, f.pipe.Fields, f.partial.options.Kernel); err != nil {
			return err
		}
	}
	f.pipe.File, f.Findings = source.Name, Findings{}
	f.pipe.Forget()
	return nil
}

// compile makes a pipeline for the current shape of input and the Partial's tables.
func (f *Folder) compile() (err error) {
	o, source := f.partial.options, f.shape
	settings := eval.Settings{Kernel: o.Kernel, Seed: o.Seed, Columns: source.Columns, Mark: source.Mark, TypedNumbers: source.Layout.TypedNumbers(), Year: source.Layout.Year, Written: source.Layout.Written}
	settings.RivalDelimiter = source.Layout.RivalDelimiter()
	if f.pipe, err = f.partial.plan.newPipeline(settings, f.partial.part); err != nil {
		return err
	}
	if source.Layout.Format == format.Pairs && len(source.Columns) > 0 {
		f.pipe.watchPairKeys(source, f.partial.plan.keys)
	}
	return nil
}

// Partial returns what has been folded, until the Folder is next used.
func (f *Folder) Partial() *Partial { return f.partial }

// Encode appends what has been folded, for union.Union.Merge to read.
func (f *Folder) Encode(dst []byte) []byte { return f.partial.Encode(dst) }

// Reset forgets what has been folded, and keeps the memory for the next range.
func (f *Folder) Reset() {
	f.partial.reset()
	clear(f.flushedAt)
}
