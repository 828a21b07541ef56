// Package ingest opens files and streams, and cuts their text into ranges that
// other processes can map.
//
// [Stat] notes what the inputs are before a run, [Source.Open] opens one, and
// [Input.Ranges] cuts it. A plain file is left where it is. Anything else (a
// pipe, compressed data, another encoding) is read into blocks of shared memory.
// Either way a [Range] is a file and a window on it, which a worker reads with
// [Map], as many times as it takes.
package ingest

import (
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/rowfold/rowfold/internal/batch"
)

// Options say how to read an input.
type Options struct {
	// Encoding is a name that web browsers know, such as latin1 or shift_jis.
	// The default is UTF-8. A byte order mark overrides it.
	Encoding string

	// SkipLines is how many lines the caller will pass over. The head then reaches past them.
	SkipLines int

	// Raw leaves the encoding and the line ends as they are. Compressed input is
	// still unpacked.
	Raw bool

	// Whole makes all of a text that is in memory its head.
	Whole bool

	// Paused is as in [source.Mode].
	Paused func(start []byte) error

	// Memory is the budget of the whole run, in bytes. Unpacking keeps within a
	// quarter of it, or within 128 MiB if it is zero.
	Memory int64

	// Stdin is what the name "-" reads, by default os.Stdin. A regular file is
	// mapped from its current offset.
	Stdin io.Reader
}

// Validate reports an unknown encoding.
func (o Options) Validate() error {
	_, err := findEncoding(o.Encoding)
	return err
}

// A LongLineError reports a line with no end in sight.
type LongLineError struct {
	Name string
	Line int64
}

func (e *LongLineError) Error() string {
	return fmt.Sprintf("%s:%d: line is over the limit of %d MiB: is this not a text file?", e.Name, e.Line, batch.MaxRecord>>20)
}

// named puts an input's name before err, in place of any path and system call.
func named(name string, err error) error {
	if err == nil {
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", name, err)
}
