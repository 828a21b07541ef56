package ingest

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/rowfold/rowfold/internal/identity"
)

// ErrPassed reports an offset that a stream has been read beyond.
var ErrPassed = errors.New("a stream cannot go back")

// Sample readies the input for [Input.Fingerprint]. Call it before any cut.
func (in *Input) Sample() {
	if in.Streamed && in.stream.sampler == nil {
		in.stream.sampler = new(identity.Sampler)
	}
}

// Fingerprint returns that of the first length bytes of the text, or of all if
// there are fewer. It takes what samples it can from earlier, which is zero or of
// the same text. A stream is read on to there, unless that is within its head.
func (in *Input) Fingerprint(length int64, earlier identity.Fingerprint) (f identity.Fingerprint, err error) {
	head, whole := in.Head()
	if whole {
		length = min(length, int64(len(head)))
	}
	switch {
	case in.Remote(): // each sample would be a request
		f, err = identity.ReadEnds(head, min(length, in.Size), in.disk.read)
	case !in.Streamed:
		f, err = identity.Read(head, min(length, in.Size), earlier, in.disk.read)
	case length <= int64(len(head)):
		var s identity.Sampler
		s.Add(head[:length])
		f = s.Fingerprint(head)
	default:
		if err = in.skipTo(length); caughtUp(err) {
			err = nil
		}
		f = in.stream.sampler.Fingerprint(head)
	}
	if err != nil {
		return f, in.explain(err)
	}
	return f, nil
}

// File returns what is known of the input beside its text.
func (in *Input) File() identity.File {
	if in.disk == nil {
		return identity.File{}
	}
	f := identity.File{Base: filepath.Base(in.Name)}
	if in.disk.remote != nil {
		return f
	}
	f.ID, f.Modified = identity.Of(in.disk.file, in.disk.info), in.disk.info.ModTime().UnixNano()
	if in.packed {
		f.Packed = fmt.Sprintf("%d %08x", in.disk.size(), in.disk.ends)
	}
	return f
}

// Unended says whether a last line with no newline was handed out.
func (in *Input) Unended() bool { return in.unended.Load() }

// Newlines returns how many newlines a mapped input has before an offset, as far as
// it has had to count them.
func (in *Input) Newlines() (count, before int64) {
	in.lines.Lock()
	defer in.lines.Unlock()
	return in.lines.newlines, in.lines.offset
}

// SetNewlines spares a mapped input from counting again what [Input.Newlines] once gave.
func (in *Input) SetNewlines(count, before int64) {
	in.lines.Lock()
	defer in.lines.Unlock()
	in.lines.newlines, in.lines.offset = count, before
}
