// Package partial is what the later stages see of package aggregate: the interfaces behind
// its plans and partial results. Each call is for an input or a range, never a row.
package partial

import (
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/rowfold/rowfold/internal/blocks"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/source"
)

// A Plan is a run of one checked query or several. It holds no state, and is safe for concurrent use.
type Plan interface {
	// Bind finds how to read an input, checks that it suits the query, and has the input use
	// that reading. Of the needs, the caller gives those that come from the run.
	Bind(source.Input, source.Needs) (source.Reading, error)

	// SpellingAdvice notes the cells in an input's head that the query misses only by how they are spelled.
	SpellingAdvice(source.Input, source.Reading) []string

	NewFolder(Options) (Folder, error)
	NewCensus() Census

	// Queries returns, for each query, the plan of the run that has it alone.
	Queries() []Plan

	// Result says how to unite and finish the groups of a run of one query.
	Result() blocks.Plan

	// Fields lists what the queries read of an input, and Tallies counts what they keep for a group.
	Fields() []field.Field
	Tallies() int

	// JoinImages returns the joined tables, indexed and ready for another process of the same
	// program, or nil if there are none that can be sent so. That process compiles the recipe
	// without their text, and calls UseJoinImages before all else. The plan then points into them.
	JoinImages() []byte
	UseJoinImages([]byte) error

	// CheckSame returns an error unless the other plan computes what this one does.
	CheckSame(other Plan) error
}

// Options say how to fold and unite. None of them changes a result.
type Options struct {
	Kernel kernel.Kernel

	// Seed keys the hash of the groups. Zero picks one at random.
	Seed uint64

	// Partitions is how many parts the groups are dealt into, so that each can be united
	// on its own: zero, or a power of two up to blocks.MaxPartitions. A Folder must have the
	// same Seed and Partitions as the Union that it encodes for.
	Partitions int

	// Memory is the most bytes that a Folder may take for its groups. Zero is no limit.
	Memory int64
}

// Resolve checks the options, and fills in their defaults.
func (o Options) Resolve() (_ Options, err error) {
	if o.Partitions = max(o.Partitions, 1); o.Partitions > blocks.MaxPartitions || o.Partitions&(o.Partitions-1) != 0 {
		return o, fmt.Errorf("%d partitions: want a power of two up to %d", o.Partitions, blocks.MaxPartitions)
	}
	if o.Seed == 0 {
		o.Seed = rand.Uint64()
	}
	o.Kernel, err = o.Kernel.Resolve()
	return o, err
}

// A Folder folds texts into groups of its own. It is not safe for concurrent use.
type Folder interface {
	// Fold returns the boundary after the last record, which is past Text.Stop if that falls
	// inside one. After an error the Folder holds some unknown part of the text.
	Fold(Text) (source.Boundary, Findings, error)

	// Encode appends what has been folded, for [Union.Merge].
	Encode(dst []byte) []byte

	// WorthKeeping says whether more texts should be folded before Encode: the groups
	// take less than so many bytes, and more rows are likely to fall into them.
	WorthKeeping(memory int64) bool

	// Reset forgets what has been folded, and keeps the memory.
	Reset()
}

// A Text is a range to be folded.
type Text struct {
	Reading source.Reading
	Name    string          // of the input, for the field _file
	Input   int64           // its place among the inputs, which orders rows for first and last
	From    source.Boundary // where Bytes start in it

	// SameReading promises that Reading is that of the text before, which spares comparing them for each small file.
	SameReading bool

	Bytes []byte
	Stop  int // the records that start before it are folded; it follows a newline, or is the end

	// Progress, if set, is called after each batch.
	Progress func()

	// Skip, if set, is given each bad row in order, and may end the fold with an error.
	// Otherwise the first ends it with a *fault.RowError whose line is not counted yet.
	Skip func(Reject) error

	// Print, if set, is given each record that passes the filter of a run of one query, as it
	// is written and with no newline. The record is valid only during the call.
	Print func(record []byte)
}

// A Reject is a row that the format or the query cannot read.
type Reject struct {
	Offset int    // of its first byte, in the bytes that were folded
	Text   []byte // without its newline; valid only while Skip runs
	Cause  error
	Fatal  bool // the rows after it would be misread, so it cannot be skipped
}

// A NoQueryError reports input that the challenge's query does not suit.
type NoQueryError struct {
	File        string
	Description source.Description
	Fields      string // a list of some
}

func (e *NoQueryError) Error() string {
	var hint string
	if len(e.Description.Fields) == 1 {
		hint = "; if that is several columns, give --delimiter"
	}
	return fmt.Sprintf("%s is not key;value rows, so it needs a query. Its fields are %s", e.File, e.Fields+hint)
}

// ErrAbsent matches the error of a field that no record has.
var ErrAbsent = errors.New("no record has the field")

// ErrNoPlan reports a nil or zero value where a plan was needed.
var ErrNoPlan = errors.New("the Plan is of no query: aggregate.Compile makes one")
