package reader

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"github.com/rowfold/rowfold/internal/handle"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/reader/internal/ingest"
)

// A Source is an input as it was when it was found. It is not open yet.
type Source struct {
	opaque[source.Source]
	opened atomic.Bool
}

// Stat notes the identity and size of each named input, so that a later change is found out.
// A directory stands for the files under it, in name order, and "-" for Options.Stdin.
// Names that start with s3:// are looked up by Options.FindObjects.
func Stat(names []string, o Options) ([]*Source, error) {
	if o.FindObjects != nil && slices.ContainsFunc(names, source.IsObject) {
		return statWithObjects(names, o)
	}
	found, err := ingest.Stat(names)
	return newSources(o, found...), err
}

// FromBytes returns the source of a text in memory, which may be compressed. The name is for messages.
func FromBytes(name string, text []byte, o Options) *Source {
	return newSources(o, ingest.InMemory(name, text))[0]
}

// FromReader returns the source of all that r gives. It can be opened only once.
func FromReader(name string, r io.Reader, o Options) *Source {
	if r == nil {
		r = failingReader{fs.ErrInvalid}
	}
	o.Stdin = struct{ io.Reader }{r} // a file is then read like any other reader, and not mapped
	return newSources(o, ingest.Stdin(name))[0]
}

// A Pinned input is one state of a file or of a remote object, which many machines can read alike.
//
//	Name string        // for messages
//	Size int64
//	Version string     // tells this state from any other
//	Modified time.Time // when a remote object was stored, if that is known
//
//	// The *os.File that Pin described, which the input closes. Any other reader is remote: several
//	// goroutines copy from it, and it must itself give ErrChanged if it is no longer Version.
//	Open func() (io.ReaderAt, error)
type Pinned = source.Pinned

// Pin describes a regular file as it is now. It leaves Open for the caller to set.
func Pin(name string, f *os.File) (Pinned, error) { return ingest.Pin(name, f) }

// FromPinned is [Stat] for pinned inputs. It opens none of them.
func FromPinned(inputs []Pinned, o Options) []*Source {
	inputs = slices.Clone(inputs)
	for i, p := range inputs {
		if p.Open == nil || p.Size < 0 {
			inputs[i].Size, inputs[i].Open = 0, func() (io.ReaderAt, error) { return nil, errors.New("a pinned input needs its Size and Open") }
		}
	}
	return newSources(o, ingest.Sources(inputs)...)
}

func newSources(o Options, found ...*ingest.Source) []*Source {
	sources := make([]*Source, len(found))
	for i, stored := range found {
		sources[i] = handle.New[Source, source.Source](unopened{stored, o})
	}
	return sources
}

// Open reads the start of the input, to find how it is packed and encoded.
func (s *Source) Open() (*Input, error) {
	found, ok := handle.Get(s).(unopened)
	if !ok {
		return nil, source.ErrNotOpen
	}
	if err := Validate(found.options); err != nil {
		return nil, err
	}
	if s.opened.Swap(true) && found.isStdin() {
		return nil, errReadOnce
	}
	in, err := found.Open(source.Mode{})
	if err != nil {
		return nil, err
	}
	return handle.New[Input](in), nil
}

// Close lets go of the file, and leaves any Input that was opened from it usable.
func (s *Source) Close() {
	if found := handle.Get(s); found != nil {
		found.Close()
	}
}

// unopened is a [source.Source].
type unopened struct {
	*ingest.Source
	options Options
}

func (s unopened) Name() string { return s.Source.Name }
func (s unopened) Size() int64  { return s.Source.Size }

// isStdin says whether the source reads Options.Stdin.
func (s unopened) isStdin() bool { return s.Name() == "-" && s.Size() < 0 }

var errReadOnce = errors.New("standard input, or any other stream, can be read only once")

type failingReader struct{ err error }

func (r failingReader) Read([]byte) (int, error) { return 0, r.err }

func (s unopened) byteOptions(m source.Mode) ingest.Options {
	o := &s.options
	return ingest.Options{Encoding: o.Encoding, SkipLines: o.SkipLines, Stdin: o.Stdin, Memory: m.Memory, Raw: m.Raw, Whole: m.Whole, Paused: m.Paused}
}

func (s unopened) Open(m source.Mode) (source.Input, error) {
	open := s.Source.Open
	if m.Growing {
		open = s.OpenGrowing
	}
	text, err := open(s.byteOptions(m))
	if s.isStdin() { // the table of a join is read with the input's options
		s.options.Stdin = failingReader{errReadOnce}
	}
	return newInput(text, s.options, m), err
}

func (s unopened) Current(name string) (source.Source, error) {
	now, err := s.Source.Current()
	if now == nil {
		return nil, err
	}
	now.Name = name
	return unopened{now, s.options}, nil
}

func (s unopened) Follow(ctx context.Context, m source.Mode, wake func()) source.Pipe {
	return pipe{s.Source.Follow(ctx, s.byteOptions(m), wake), s.options, m, new(streamEnds)}
}

// pipe is a [source.Pipe].
type pipe struct {
	*ingest.Pipe
	options Options
	mode    source.Mode
	ends    *streamEnds
}

func (p pipe) Open(while time.Duration, again bool) (source.Input, error) {
	text, err := p.Pipe.Open(while, again)
	opened := newInput(text, p.options, p.mode)
	if in, ok := opened.(*input); ok {
		in.pipeEnds = p.ends
	}
	return opened, err
}
