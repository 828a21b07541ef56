package source

import (
	"context"
	"io"
	"io/fs"
	"time"
)

// A Source is an input as it was before the run. It is not open yet.
type Source interface {
	Name() string      // as given; "-" is standard input
	Size() int64       // as stored, or -1 if it can be read only once
	Info() fs.FileInfo // nil unless it was found by name
	Version() string   // empty unless it is pinned

	// Open reads the start of the input, to find how it is packed and encoded.
	Open(Mode) (Input, error)

	// Close lets go of the file, and leaves any Input opened from it usable.
	Close()

	// Current returns the same file as it is now, under a name that it may have got since.
	// CurrentInfo describes it. Both give nil unless the source holds the file open.
	Current(name string) (Source, error)
	CurrentInfo() fs.FileInfo

	// Follow starts to read a source that has no size, until it or ctx ends.
	// Whenever there is news, it calls wake from another goroutine.
	Follow(ctx context.Context, m Mode, wake func()) Pipe
}

// A Mode says how to open a source.
type Mode struct {
	Memory  int64 // the budget of the whole run; zero is no limit
	Growing bool  // it may be read on from its end later, so its text stops at the last newline
	Raw     bool  // leave the encoding and the line ends as they are
	Whole   bool  // a text that is in memory is all in the head

	// Paused, if set, is shown all that has come through a pipe whenever that pauses
	// before its head is full. An error from it is that of Open.
	Paused func(start []byte) error
}

// A Pipe is a stream that is read a stretch at a time, each as an Input of its own
// that starts where the last one stopped. Only one may be open at once.
type Pipe interface {
	// Open returns what has arrived, and what follows it at once for up to a while. It
	// returns nil if there is no news, unless what the last call left is wanted again.
	Open(while time.Duration, again bool) (Input, error)

	// Ended says whether the last Input that was opened runs to the end of the stream.
	Ended() bool
}

// A Pinned input is one state of a file, which many machines can read alike
// even if the file grows meanwhile.
type Pinned struct {
	Name    string // for messages
	Size    int64
	Version string // tells this state from any other

	// Modified is when a remote object was stored, if that is known. Dates with no year are not after it.
	Modified time.Time

	// Open returns the *os.File that reader.Pin described, which the input closes. Any
	// other reader is remote: it is copied from a range at a time, by several
	// goroutines, and must itself give reader.ErrChanged if it is no longer Version.
	Open func() (io.ReaderAt, error)
}
