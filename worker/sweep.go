package worker

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"time"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/filelist"
	"github.com/rowfold/rowfold/internal/identity"
	"github.com/rowfold/rowfold/internal/partial"
	"github.com/rowfold/rowfold/internal/source"
)

// A sweep reads what is new in each input, once.
type sweep struct {
	*tracker
	ctx     context.Context
	listed  map[string]bool // of the files
	waiting []*resumed      // for the next pass
	known   []content.Set   // set while inputs that refuted their reading are read again
}

func (t *tracker) sweep(ctx context.Context) error {
	start := time.Now()
	files, err := t.list()
	if err != nil {
		return err
	}
	listing := time.Since(start)

	s := &sweep{tracker: t, ctx: ctx, listed: map[string]bool{}}
	defer func() { closeAll(s.waiting) }()
	present := make(map[identity.ID]string, len(files))
	for _, f := range files {
		present[f.id], s.listed[f.Name] = f.Name, !f.departed
	}
	for _, p := range t.pipes {
		present[p.id] = "-"
	}
	t.ledger.Begin(present)
	t.behind, t.changed = false, nil
	for _, f := range files {
		if f.hasNews() || f.deferred && t.final {
			if err := s.visit(f); err != nil {
				return err
			}
		}
	}
	if err := s.flush(); err != nil {
		return err
	}
	for _, p := range t.pipes {
		if err := s.visitPipe(p); err != nil {
			return err
		}
	}
	if t.changed == nil { // otherwise a file that was not read may yet continue an entry
		s.reportGone(t.ledger.End())
	}
	if t.watcher != nil {
		t.watcher.swept(start, listing, t.behind)
		if t.changed != nil {
			t.watcher.wake()
		}
	}
	return nil
}

// reportGone warns of each named log whose earlier file is nowhere to be found.
// While following, such a file has been kept open and read to its end.
func (s *sweep) reportGone(names []string) {
	for _, name := range names {
		if s.listed[name] && !s.swept && len(identity.Stems(filepath.Base(name))) == 0 {
			s.warn("%s is not the file that was read before, which is gone: any lines added to that since then are lost", name)
		}
	}
	s.swept = true
}

// visit opens a file that has changed, and lines it up for a pass if it has anything new.
func (s *sweep) visit(f *file) error {
	const compressing = 2 * time.Second
	if !s.final && s.hasPlainTwin(f) && time.Since(f.Info.ModTime()).Abs() < compressing {
		return nil // it is not worth unpacking yet
	}
	r, err := s.open(f)
	if err != nil {
		return s.excuse(&resumed{file: f}, err)
	}
	// A copy must be matched against what has been counted of its original by then.
	if s.isFull() || slices.ContainsFunc(s.waiting, func(other *resumed) bool { return other.head.Overlaps(&r.head) }) {
		if err := s.flush(); err != nil {
			r.close()
			return err
		}
	}
	wanted, err := s.locate(r)
	if wanted {
		s.waiting = append(s.waiting, r)
		return nil
	}
	r.close()
	return s.excuse(r, err)
}

func (s *sweep) open(f *file) (*resumed, error) {
	source, err := s.source(f)
	if err != nil {
		return nil, err
	}
	in, err := source.Open(s.mode())
	if err != nil {
		source.Close()
		return nil, err
	}
	r := newResumed(source, in)
	r.file = f
	return r, nil
}

func (s *sweep) hasPlainTwin(f *file) bool {
	name := identity.UnpackedName(f.Name)
	return name != f.Name && s.listed[name]
}

// locate finds where to resume an input, and says whether it needs a pass.
func (s *sweep) locate(r *resumed) (wanted bool, err error) {
	if r.match, err = s.ledger.Find(r.in, r.head.File); err != nil {
		return false, err
	}
	counted, name := r.match.Counted, r.in.About().Name
	head, _ := r.in.Head()
	if r.match.Truncated {
		s.shown = nil
		s.warn("%s was truncated or rewritten, and is read from its start: lines written just before that may be lost", name)
	}
	switch {
	case r.file != nil && r.file.onlyIfKnown && !r.match.Known():
		s.letGo(r.file)
		r.file.swept = filelist.File{Name: r.file.Name, Info: r.source.Info()}
		return false, nil
	case r.match.Undecided && r.file == nil && r.in.Growing() && !s.final:
		return false, nil
	case r.match.Unlike != "":
		s.warn("%s starts as %s did but differs further on, so all of it is counted as new", name, r.match.Unlike)
	case r.match.Guessed:
		s.note("%s starts with the few bytes that were counted of %s, and is taken to be the same input", name, counted.Name)
	}

	if r.match.Covered || len(head) == 0 || !r.in.About().Streamed && r.in.About().Size == counted.Content.Length {
		counted.Name = name
		s.record(r, counted)
		return false, nil
	}
	if r.file != nil && r.file.unnamed && s.watcher == nil {
		s.note("%s is read too, since a named log was rotated to it", name)
	}
	return true, s.rewind(r)
}

// rewind opens a stream again if matching it has read beyond where it is to be resumed.
func (s *sweep) rewind(r *resumed) (err error) {
	if r.file == nil || r.in.Offset() <= r.match.Counted.Content.Length {
		return nil
	}
	_ = r.in.Close() // it was only read
	in, err := r.source.Open(s.mode())
	if err == nil {
		r.in = in
		in.Sample()
	}
	return err
}

func (s *sweep) isFull() bool {
	var size int64
	for _, r := range s.waiting {
		size += r.unread()
	}
	return len(s.waiting) >= descriptorLimit().mostInPass() || size >= s.passSize()
}

// flush reads the waiting files. If their rows contradict their heads, they are read
// again with that knowledge. If one spoils the pass, each is tried alone.
func (s *sweep) flush() error {
	inputs := s.waiting
	s.waiting = nil
	if len(inputs) == 0 {
		return nil
	}
	repeated := false
	_, err := partial.Drive(func(known []content.Set) (none struct{}, err error) {
		if known == nil {
			return none, s.pass(s.ctx, inputs, s.known)
		}
		s.known, repeated = known, true
		defer func() { s.known = nil }()
		return none, s.revisit(inputs)
	}, func() bool { return !s.broken && s.known == nil })
	if repeated {
		return err
	}
	_, badRow := errors.AsType[*aggregate.RowError](err)
	switch {
	case err == nil:
		return s.show()
	case len(inputs) == 1 || s.broken:
		return s.excuse(inputs[0], err)
	case !badRow && shareALog(inputs):
	case !wasChanged(err) && !errors.Is(err, io.ErrUnexpectedEOF) && !slices.ContainsFunc(inputs, s.mayBeTooShort):
		return err
	}
	for i := range inputs {
		if err := s.revisit(inputs[i : i+1]); err != nil {
			return err
		}
	}
	return nil
}

func (s *sweep) revisit(inputs []*resumed) error {
	for _, r := range inputs {
		if err := s.visit(r.file); err != nil {
			return err
		}
	}
	return s.flush()
}

// mayBeTooShort says whether an input has one line so far, and more may come to tell its format by.
func (s *sweep) mayBeTooShort(r *resumed) bool {
	if s.final || r.in == nil {
		return false
	}
	head, whole := r.in.Head()
	return whole && r.in.Growing() && bytes.Count(head, []byte("\n")) < s.job.Read.SkipLines+2
}

// excuse returns an input's error, unless the input can be read some other time.
func (s *sweep) excuse(r *resumed, err error) error {
	_, badRow := errors.AsType[*aggregate.RowError](err)
	f, cutShort := r.file, errors.Is(err, io.ErrUnexpectedEOF)
	switch {
	case err == nil || s.ctx.Err() != nil || s.broken:
		return err
	case f != nil && wasChanged(err):
		s.changed = err
	case f != nil && cutShort && (!s.final || s.hasPlainTwin(f)): // it is being compressed
		f.swept, f.deferred = f.File, true
	case f != nil && f.onlyIfKnown && !r.match.Known():
		f.swept = f.File
	case badRow || !s.mayBeTooShort(r):
		return err
	case f != nil:
		f.swept, f.deferred = f.File, true
	}
	return nil
}

// visitPipe reads what has come through a pipe. That takes a pass of its own, since
// it could not be read again if a file spoilt one.
func (s *sweep) visitPipe(p *pipe) (err error) {
	const stretch = 400 * time.Millisecond
	if p.ended {
		return nil
	}
	var in source.Input
	if s.watcher == nil {
		in, err = p.source.Open(s.mode())
	} else {
		if p.follow == nil {
			p.follow = p.source.Follow(s.pipeLife, s.mode(), s.watcher.wake)
		}
		in, err = p.follow.Open(stretch, s.final)
	}
	p.ended = p.follow == nil || p.follow.Ended()
	if in == nil {
		return err
	}
	r, start := newResumed(p.source, in), in.Offset()
	r.shared = true
	if p.follow != nil {
		r.head.File = identity.File{Base: filepath.Base(in.About().Name), ID: p.id}
	}
	wanted, err := s.locate(r)
	if wanted && err == nil {
		err = s.pass(s.ctx, []*resumed{r}, nil)
	}
	s.behind = s.behind || err == nil && !s.final && in.Offset()-start > leastRange // its writer may be waiting
	r.close()
	if errors.Is(err, source.ErrPassed) {
		return fmt.Errorf("%s starts as an input that was counted but differs further on, and a pipe cannot be read again", in.About().Name)
	}
	return s.excuse(r, err)
}
