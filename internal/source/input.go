package source

import (
	"errors"
	"iter"
	"os"

	"github.com/rowfold/rowfold/internal/identity"
)

// An Input is an open Source. Its offsets count bytes of its text, after any unpacking
// and transcoding. It is either a stream, or mapped: readable at any offset.
type Input interface {
	About() About

	// Options are those that it was opened with.
	Options() Options

	// Head returns the first 64 KiB of the text or so, and whether that is all of it.
	Head() (head []byte, whole bool)

	// Describe tells what the rows in the head hold.
	Describe() (Description, error)

	// Detect proposes how to read the input, and Use has it cut by that reading.
	// Until then, each line is a record.
	Detect(Needs) (Reading, error)
	Use(Reading)

	// Precedent returns what later inputs should know of the reading in use, or nil.
	Precedent() Precedent

	Cutter
	Identifier
	Sequencer

	// Growing says whether the last record may yet be continued.
	Growing() bool

	// HalfWritten says whether the last line was left out as unfinished. It is known once the input is cut.
	HalfWritten() bool

	// Verify returns fault.ErrChanged unless all that was read came from one state of the file.
	Verify() error

	Close() error
}

// About is what never changes of an Input.
type About struct {
	Name     string // for messages: the file's, or <stdin>
	Size     int64  // of a mapped input, or -1
	Streamed bool   // the text can only be read once, from its start
	Remote   bool   // it is mapped, but its ranges must be fetched
}

// A Cutter cuts an input into ranges.
type Cutter interface {
	// End returns where the rows of a mapped input end, less any that the options leave
	// out. With checkLast it refuses a last row of totals. Ranges does both for a stream.
	End(checkLast bool) (int64, error)

	// Ranges cuts the records that start in [start, stop), in order and with no gaps; a
	// stream is always read to its end. Size is told how much remains, or -1. An error comes
	// last. Where a record may have several lines, the cuts of a mapped input are guesses.
	// The caller releases each range, and bounds memory by how many it holds.
	Ranges(start, stop int64, size func(remaining int64) int64) iter.Seq2[Range, error]

	// Walk is End, Ranges and Verify for a caller that reads the ranges one by one, and so
	// needs no guess: scan reports where its last record ended, and the next starts there.
	Walk(size int64, scan func(r Range, from Boundary) (Boundary, error)) (end Boundary, err error)

	// The rest is for mapped inputs.

	// Range returns the part from start to end.
	Range(start, end int64) Range

	// Align returns the cut that Ranges would make at an offset, and MayBeInRecord whether such a cut is only a guess.
	Align(offset int64) (int64, error)
	MayBeInRecord(cut int64) bool

	// ContextAt looks back from a record for its [Boundary.Context]. Unless FindsContext, it is empty.
	ContextAt(offset int64) (string, error)
	FindsContext() bool
}

// An Identifier gives what an input can be known again by.
type Identifier interface {
	// Sample must be called before any cut, if Fingerprint or Record will be.
	Sample()

	// Fingerprint returns that of the first length bytes, or of all if there are fewer. It
	// reuses samples from earlier, which is zero or of the same text. A stream is read on to there.
	Fingerprint(length int64, earlier identity.Fingerprint) (identity.Fingerprint, error)

	// Record describes the input as counted up to a boundary.
	Record(end Boundary, earlier identity.Fingerprint) (*identity.Record, error)

	File() identity.File

	// Offset is how far a stream has been read.
	Offset() int64

	// SetNewlines spares a mapped input from counting again the newlines that a Record has.
	SetNewlines(count, before int64)
}

// ErrNotOpen reports a nil or zero value where an input was needed.
var ErrNotOpen = errors.New("there is no input: reader.Open gives one")

// ErrPassed reports an offset that a stream has been read beyond.
var ErrPassed = errors.New("a stream cannot go back")

// HalfWrittenNote tells the user of an input that is [Input.HalfWritten].
const HalfWrittenNote = "its last line was still being written, and is left out"

// A Boundary is the state of a parser between two records.
type Boundary struct {
	Offset int64

	// Context is whatever earlier lines have set that changes how later ones are
	// read, such as the #Fields line of a W3C log. Most formats have none.
	Context string
}

// A Range is a run of whole lines.
type Range interface {
	Place() *Extent

	// Fetch brings a remote range to where a worker can map it. For any other it does nothing.
	Fetch() error

	// Map calls use with the bytes of the range's window.
	Map(use func(text []byte) error) error

	// Line returns the line, from 1, that an offset in the input is on. For a stream
	// the offset must be within the range, and the range not yet released.
	Line(offset int64) (int64, error)

	// Release says that the range will not be read again. It may be called more than once.
	Release()

	String() string
}

// An Extent says where a range is.
type Extent struct {
	Start, End int64 // in the input's text
	Disk       int64 // how many bytes as stored it stands for, to show progress by
	File       *os.File
	Window     Window // on File
}

// A Window is sent to a worker along with a file's descriptor, for reader.Map.
type Window struct {
	Offset, Length int64

	// Reach is how many bytes may be read. In a mapped input it goes past
	// Length, so that a record with quoted newlines can be finished.
	Reach int64
}

// A ProvedRange is known to start at a record.
type ProvedRange struct {
	Range   // nil if it is empty
	From    Boundary
	Input   Input
	Reading Reading // that it was cut by

	First, Last bool             // it has the input's first rows, or its last
	End         int64            // of its last record
	InputID     string           // ranges that have the same are of one text, read in one way
	Content     *identity.Record // of the input: as it is counted if Last, and otherwise as far as it is known
}
