package reader

import (
	"context"
	"io"
	"os"
	"slices"
	"time"

	"github.com/rowfold/rowfold/internal/handle"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/reader/internal/ingest"
)

// A Source is an input as it was when it was found. It is not open yet.
type Source struct{ opaque[source.Source] }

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
	o.Stdin = struct{ io.Reader }{r} // a file is then read like any other reader, and not mapped
	return newSources(o, ingest.Stdin(name))[0]
}

// A Pinned input is one state of a file or of a remote object, which many machines can read alike.
type Pinned = source.Pinned

// Pin describes a regular file as it is now. It leaves Open for the caller to set.
func Pin(name string, f *os.File) (Pinned, error) { return ingest.Pin(name, f) }

// FromPinned is [Stat] for pinned inputs. It opens none of them.
func FromPinned(inputs []Pinned, o Options) []*Source {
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
	in, err := handle.Get(s).Open(source.Mode{})
	if err != nil {
		return nil, err
	}
	return handle.New[Input](in), nil
}

// Close lets go of the file, and leaves any Input that was opened from it usable.
func (s *Source) Close() { handle.Get(s).Close() }

// unopened is a [source.Source].
type unopened struct {
	*ingest.Source
	options Options
}

func (s unopened) Name() string { return s.Source.Name }
func (s unopened) Size() int64  { return s.Source.Size }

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
	return pipe{s.Source.Follow(ctx, s.byteOptions(m), wake), s.options, m}
}

// pipe is a [source.Pipe].
type pipe struct {
	*ingest.Pipe
	options Options
	mode    source.Mode
}

func (p pipe) Open(while time.Duration, again bool) (source.Input, error) {
	text, err := p.Pipe.Open(while, again)
	return newInput(text, p.options, p.mode), err
}
