package reader

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"reflect"

	"github.com/rowfold/rowfold/internal/fault"
	"github.com/rowfold/rowfold/internal/handle"
	"github.com/rowfold/rowfold/internal/identity"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/reader/internal/detect"
	"github.com/rowfold/rowfold/reader/internal/ingest"
)

// An Input is an open file or stream.
type Input struct{ opaque[source.Input] }

// Open opens one file, or standard input if the name is "-".
func Open(name string, o Options) (*Input, error) {
	sources, err := Stat([]string{name}, o)
	if err != nil {
		return nil, err
	}
	for _, s := range sources {
		defer s.Close()
	}
	if len(sources) != 1 {
		return nil, fault.Query(fmt.Errorf("one file is wanted, and %s holds %d", name, len(sources)))
	}
	return sources[0].Open()
}

// A Description tells what the start of an input holds.
//
//	Reading string              // its format and the like, in a few words
//	Notes []string              // what was passed over, and what was guessed
//	KeyValue bool               // it suits the challenge's query
//	Table bool                  // its records are rows of cells
//	OwnNames bool               // its format names its fields, and not whoever wrote it
//	Log LogKind
//	Time, Level, Message string // the fields that play those parts in a log, if any clearly does
//	SharedByPrograms bool       // it has applications' records inside a wrapper, such as syslog
//	Rows int                    // how many were looked at
//	Unread int                  // how many more records are bad rows
//	Whole bool                  // those are all
//	Fields []FieldInfo
//	More bool                   // it has more fields than those
type Description = source.Description

// A FieldInfo describes one field.
//
//	Name string      // as a query spells it
//	Type string      // text, number, time or duration; empty if no row has a value
//	Present int      // in how many rows it has a value
//	Distinct int     // how many values
//	Samples []string // the first few of those
type FieldInfo = source.FieldInfo

// A LogKind says what the records of an input are about: [NoLog], [WebLog] or [AppLog].
type LogKind = source.LogKind

// The kinds of log.
const (
	NoLog  = source.NoLog  // a table, metrics, plain text, or records of anything else
	WebLog = source.WebLog // requests to a server or proxy
	AppLog = source.AppLog // messages, with a time or a level
)

// Describe looks at the first rows. Where a query would refuse the input as in doubt,
// it takes the likelier reading and has a note of that.
func (in *Input) Describe() (Description, error) {
	if opened := handle.Get(in); opened != nil {
		return opened.Describe()
	}
	return Description{}, source.ErrNotOpen
}

// Close closes the file, which its ranges share.
func (in *Input) Close() error {
	if opened := handle.Get(in); opened != nil {
		return opened.Close()
	}
	return nil
}

// input is a [source.Input]: the bytes that package ingest gives, and the reading that makes records of them.
type input struct {
	*ingest.Input
	options Options
	memory  int64
	nonce   uint64         // tells this opening from any other
	reading detect.Reading // with a zero layout, each line is a record

	pipeEnds *streamEnds // shared by the stretches of a pipe that is followed, or nil
}

func newInput(text *ingest.Input, o Options, m source.Mode) source.Input {
	if text == nil {
		return nil
	}
	return &input{Input: text, options: o, memory: m.Memory, nonce: rand.Uint64()}
}

func (in *input) About() source.About {
	return source.About{Name: in.Name, Size: in.Size, Streamed: in.Streamed, Remote: in.Remote()}
}

func (in *input) Options() Options { return in.options }

func (in *input) preview() detect.Preview {
	head, whole := in.Head()
	return detect.Preview{Name: in.Name, Head: head, Whole: whole, Modified: cmp.Or(in.Stored, in.Modified())}
}

func (in *input) Describe() (Description, error) { return detect.Describe(in.preview(), in.options) }

func (in *input) Detect(needs source.Needs) (source.Reading, error) {
	return detect.Read(in.preview(), in.options, needs)
}

// Use writes nothing if the reading is in use already, so that more Folders can be made while the input is cut.
func (in *input) Use(r source.Reading) {
	if in.reading.Layout.Format == "" || !reflect.DeepEqual(r, source.Reading(in.reading)) {
		in.reading = r.(detect.Reading)
	}
}

func (in *input) Precedent() source.Precedent {
	if p := detect.NewPrecedent(in.preview(), in.reading); p != nil {
		return p
	}
	return nil
}

func (in *input) Record(end source.Boundary, earlier identity.Fingerprint) (*identity.Record, error) {
	record, err := in.Input.Record(end, earlier)
	record.Start = in.firstRecord()
	return record, err
}

func (in *input) firstRecord() int64 { return int64(in.reading.Layout.Start) }

func (in *input) DetectSequel(needs source.Needs, s source.Sequel) (source.Reading, *source.Format, error) {
	r, err := detect.ReadSequel(in.preview(), in.options, needs, s)
	return r, r.Inheritance(), err
}
