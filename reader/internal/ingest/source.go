package ingest

import (
	"bytes"
	"cmp"
	"io"
	"io/fs"
	"os"
	"sync"

	"github.com/rowfold/rowfold/internal/filelist"
	"github.com/rowfold/rowfold/internal/osfile"
	"github.com/rowfold/rowfold/internal/source"
)

// maxHeld is the most files that Stat keeps open.
const maxHeld = 200

const stdinName = "<stdin>"

// A Source is an input as it was before the run.
type Source struct {
	Name string // as given; "-" is standard input
	Size int64  // on disk, or -1 if unknown

	label string // what messages call standard input, if not "<stdin>"

	info   fs.FileInfo
	pinned *source.Pinned // stands for info
	memory []byte         // likewise
	blocks *blockPool

	mu     sync.Mutex
	held   *snapshot
	closed bool
}

// Stat notes the identity and size of each named input. A directory stands for the
// files under it, in name order, each once and none hidden. Stat keeps the first files
// open, so that renaming them changes nothing. The rest are opened when their
// turn comes, and give [fault.ErrChanged] if the name then leads to another file.
func Stat(names []string) ([]*Source, error) {
	held := min(maxHeld, osfile.Limit()/8)
	files, err := filelist.Expand(names)
	if err != nil {
		return nil, err
	}

	osfile.Expect(len(files))
	blocks := new(blockPool)
	sources := make([]*Source, 0, len(files))
	for i, file := range files {
		s := &Source{Name: file.Name, Size: -1, info: file.Info, blocks: blocks}
		if err := s.note(i < held); err != nil {
			for _, s := range sources {
				s.Close()
			}
			return nil, named(file.Name, err)
		}
		blocks.join()
		sources = append(sources, s)
	}
	return sources, nil
}

func (s *Source) note(hold bool) (err error) {
	if s.info == nil || !s.info.Mode().IsRegular() {
		return nil // opening a FIFO would wait for its writer
	}
	s.Size = s.info.Size()
	if !hold {
		return nil
	}
	if s.held, err = reopen(s.Name, s.info, false); err == nil && s.held.virtual {
		// Reading it moves its offset, so each Open must open it anew.
		err = s.held.file.Close()
		s.held, s.Size = nil, -1
	}
	return err
}

// Close lets go of the file, and leaves any Input opened from it usable. Shared
// memory is freed once all that came from one call of Stat is closed or released.
func (s *Source) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return
	}
	if s.held != nil {
		s.held.file.Close()
	}
	s.held, s.closed = nil, true
	s.blocks.leave()
}

// Open reads the start of the input, to find how it is packed and encoded.
func (s *Source) Open(o Options) (*Input, error) { return s.open(o, false) }

func (s *Source) open(o Options, growing bool) (*Input, error) {
	in := &Input{Name: s.Name, blocks: s.blocks, stream: new(stream), growing: growing}
	if err := s.begin(in, o); err != nil {
		return nil, err
	}
	return in, nil
}

// begin opens in, and closes it again after an error.
func (s *Source) begin(in *Input, o Options) error {
	if err := o.Validate(); err != nil {
		return err
	}
	in.firstLine = in.firstLine || o.Raw // raw text has no format to find from its head
	in.blocks.join()
	pipe, err := s.attach(in, o)
	if err == nil {
		err = in.start(pipe, o)
	}
	if err != nil {
		err = in.explain(err)
		in.Close()
	}
	return err
}

// attach gives in a snapshot of a regular file, or else returns what to read.
func (s *Source) attach(in *Input, o Options) (pipe io.Reader, err error) {
	s.mu.Lock()
	held := s.held
	if held != nil {
		in.disk, err = held.clone()
	}
	s.mu.Unlock()

	switch {
	case held != nil:
		return nil, err
	case s.pinned != nil:
		in.Stored = s.pinned.Modified
		in.disk, err = openPinned(s.pinned)
		return nil, err
	case s.memory != nil:
		in.disk = &snapshot{memory: s.memory, remote: io.NewSectionReader(bytes.NewReader(s.memory), 0, s.Size)}
		if o.Whole {
			in.disk.whole = s.memory
		}
		return nil, nil
	case s.Name == "-":
		in.Name = cmp.Or(s.label, stdinName)
		stdin := o.Stdin
		if stdin == nil {
			stdin = os.Stdin
		}
		in.disk, err = adopt(stdin)
		return stdin, err
	case s.info.Mode().IsRegular():
		in.disk, err = reopen(s.Name, s.info, !in.growing)
		return nil, err
	default:
		in.fifo, err = os.Open(s.Name)
		return in.fifo, err
	}
}

// InMemory returns the source of a text, which is read where it lies.
func InMemory(name string, text []byte) *Source {
	if text == nil {
		text = []byte{}
	}
	return &Source{Name: name, Size: int64(len(text)), memory: text, blocks: &blockPool{users: 1}}
}

// Stdin returns the source of Options.Stdin, under another name.
func Stdin(name string) *Source {
	return &Source{Name: "-", Size: -1, label: name, blocks: &blockPool{users: 1}}
}
