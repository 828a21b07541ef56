// Package reader opens inputs, finds how each is written, and cuts it into ranges of whole records.
//
// [Open] gives an [Input], and [Input.Ranges] cuts it. A plain file is left where it is, and
// each range is mapped when it is read. A pipe, compressed data or another encoding is read
// into shared memory, a range at a time. Whatever the [Options] leave out is found from the
// input itself, and checked against every row.
package reader

import (
	"cmp"
	"os"

	"github.com/rowfold/rowfold/internal/fault"
	"github.com/rowfold/rowfold/internal/handle"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/reader/internal/detect"
	"github.com/rowfold/rowfold/reader/internal/format"
	"github.com/rowfold/rowfold/reader/internal/ingest"
)

// Options say how to read an input. The zero value finds everything. Each field is
// a flag of the command, which docs/input.md and docs/logs.md describe.
type Options = source.Options

// ErrChanged reports a file that shrank, or was rewritten or replaced, while it was
// being read. Growing and being renamed are not changes.
var ErrChanged = fault.ErrChanged

// opaque hides what only the other stages may use of a type.
type opaque[T any] = handle.Of[T]

// Validate refuses options that no input could meet.
func Validate(o Options) error {
	return cmp.Or(detect.Validate(o), ingest.Options{Encoding: o.Encoding}.Validate())
}

// Formats lists what Options.Format may be, and the names that will do for Options.LogFormat.
func Formats() (formats, logFormats []string) {
	for _, f := range format.All() {
		formats = append(formats, string(f))
	}
	return formats, format.LogFormats()
}

// Map calls use with so many bytes of a file, which only the calling goroutine may touch,
// and only until use returns. If the file shrinks meanwhile, the error is [ErrChanged], and no crash.
func Map(f *os.File, offset, length int64, use func(text []byte) error) error {
	return ingest.Map(f, source.Window{Offset: offset, Length: length, Reach: length}, use)
}
