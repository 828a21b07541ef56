package ingest

import (
	"fmt"
	"path/filepath"
	"time"

	"github.com/rowfold/rowfold/internal/identity"
	"github.com/rowfold/rowfold/internal/source"
)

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
	if in.disk == nil || in.disk.memory != nil {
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

// SetNewlines spares a mapped input from counting again the newlines that a Record has.
func (in *Input) SetNewlines(count, before int64) {
	in.lines.Lock()
	defer in.lines.Unlock()
	in.lines.newlines, in.lines.offset = count, before
}

// Record describes the input as counted up to a boundary, but for where its rows start.
func (in *Input) Record(end source.Boundary, earlier identity.Fingerprint) (_ *identity.Record, err error) {
	r := &identity.Record{File: in.File(), Unended: in.unended.Load(), Context: []byte(end.Context)}
	in.lines.Lock()
	r.Newlines, r.NewlinesTo = in.lines.newlines, in.lines.offset
	in.lines.Unlock()
	r.Fingerprint, err = in.Fingerprint(end.Offset, earlier)
	return r, err
}

// Modified returns when the input last changed. It is zero for a pipe or a remote object.
func (in *Input) Modified() time.Time {
	if in.disk == nil || in.disk.remote != nil {
		return time.Time{}
	}
	return in.disk.info.ModTime()
}
