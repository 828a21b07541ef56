package live

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/handle"
	"github.com/rowfold/rowfold/internal/identity"
	"github.com/rowfold/rowfold/internal/partial"
	"github.com/rowfold/rowfold/internal/saved"
	"github.com/rowfold/rowfold/reader"
	"github.com/rowfold/rowfold/worker/internal/ledger"
)

// Count is part of [ledger.Counter]. If the rows of a pass contradict their heads,
// they are read again with that knowledge. If one file spoils it, each is tried alone.
func (t *tracker) Count(entries []*ledger.Entry) error {
	for len(entries) > 0 {
		some, err := t.countSome(entries)
		switch {
		case err == nil || len(some) == 1 || t.broken:
			err = t.excuse(some[0], err)
		case errors.Is(err, io.ErrUnexpectedEOF) || slices.ContainsFunc(some, t.mayBeTooShort):
			for i := range some {
				if err = t.Count(some[i : i+1]); err != nil {
					break
				}
			}
		}
		if err == nil {
			err = t.show()
		}
		if err != nil {
			return err
		}
		entries = entries[len(some):]
	}
	return nil
}

// countSome counts as many of some entries as suit one pass, and returns those.
func (t *tracker) countSome(entries []*ledger.Entry) (some []*ledger.Entry, err error) {
	tooLate := false
	return partial.Drive(func(known []content.Set) (some []*ledger.Entry, err error) {
		var inputs []*Input
		defer func() { releaseAll(inputs) }()
		for size := int64(0); len(some) < len(entries) && len(inputs) < t.MostInPass && size < t.PassSize; {
			e := entries[len(some)]
			if some = entries[:len(some)+1]; len(inputs) > 0 && inputs[len(inputs)-1].entry == e.Earlier {
				inputs[len(inputs)-1].guessFormat()
			}
			in, err := t.open(e)
			if err != nil {
				return some, err
			} else if in != nil {
				inputs, size = append(inputs, in), size+in.Unread()
			}
		}
		err = t.pass(inputs, known, t.advanceFile)
		tooLate = t.refutesCounted(err) && slices.ContainsFunc(some, func(e *ledger.Entry) bool { return e.Counted.HasRows() })
		return some, err
	}, func() bool { return !t.broken && !tooLate })
}

// refutesCounted says whether a pass has proved another decimal mark than the counted rows were read with, which no second attempt can undo.
func (t *tracker) refutesCounted(err error) bool {
	misread, ok := errors.AsType[*partial.ReadingError](err)
	if !ok || t.plan() == nil {
		return false
	}
	for i, counted := range handle.Get(t.total).Census().Evidence() {
		hadPoints := counted.Mark() == 0 && counted.Has(content.EitherMark)
		if proved := misread.Known[i].Mark(); counted.Mark() == ',' && proved == '.' || hadPoints && proved == ',' {
			return true
		}
	}
	return false
}

// open opens an entry's file. It returns nil if that has no new line, and so needs no pass.
func (t *tracker) open(e *ledger.Entry) (_ *Input, err error) {
	file, err := t.disk.openAt(e.File, e.Counted.Length)
	if err != nil {
		return nil, err
	}
	in, about := newInput(file.source, file.Input, e), file.About()
	if err = in.checkText(); err == nil && about.Streamed && !e.Finished {
		err = in.HoldBack()
	}
	switch {
	case err != nil:
	case about.Streamed || about.Size > e.Offset():
		if in.stop = e.Offset() + t.PassSize; about.Streamed && t.Window > 0 {
			in.recent = new(recentText)
		}
		if !e.File.Explicit && e.Role == saved.Rotated && t.watcher == nil && e.File.Log == "" {
			t.Note(e.Name + " is read too, since a log was rotated to it")
		}
		return in, nil
	default:
		if e.Counted.HasRows() {
			in.guessFormat() // for a state of version 2
		}
		var tail []byte
		if tail, err = in.tail(e.Offset()); err == nil {
			e.SetTail(tail)
			t.markRead(in)
		}
	}
	in.release()
	return nil, err
}

// checkText finds out whether the file has been truncated since it was listed.
func (in *Input) checkText() (err error) {
	var found identity.Fingerprint
	if known := in.entry.Text(); known.Length <= identity.HeadSize {
		var head []byte
		head, err = in.Text(0, int(known.Length))
		found = identity.OfHead(head)
	} else {
		found, err = in.Fingerprint(known.Length, known)
	}
	if err == nil && !found.Equal(in.entry.Text()) {
		err = fmt.Errorf("%s: %w", in.entry.Name, reader.ErrChanged)
	}
	return err
}

// pass counts some inputs, and tells advance of each. After an error nothing
// of them has been counted, unless the tracker is broken.
func (t *tracker) pass(inputs []*Input, known []content.Set, advance func(in *Input, counted saved.CountedInput, tail []byte)) error {
	if len(inputs) == 0 {
		return nil
	}
	outcome, err := t.run(Pass{Inputs: inputs, Known: known})
	if err != nil {
		return err
	}
	if err := t.bucket.counted.CheckFiles(outcome.Inputs); err != nil {
		outcome.Total.Close()
		return err
	}
	tails := make([][]byte, len(outcome.Inputs))
	for i, counted := range outcome.Inputs {
		if tails[i], err = inputs[i].tail(counted.Content.Length); err != nil {
			outcome.Total.Close()
			return err
		}
	}
	for i, counted := range outcome.Inputs {
		advance(inputs[i], counted, tails[i])
	}
	return t.commit(outcome, inputs)
}

// commit adds a pass to the total, once a ledger has accounted for it.
func (t *tracker) commit(outcome Outcome, inputs []*Input) error {
	t.precedent, t.broken = outcome.Precedent, true
	t.forgetShown()
	if err := t.addToTotal(outcome.Total, inputs); err != nil {
		return err
	}
	if err := outcome.Commit(); err != nil {
		return err
	}
	if err := partial.Conclude(handle.Get(t.total).Census(), outcome.Names, true); err != nil {
		return err
	}
	t.broken = false
	return nil
}

func (t *tracker) run(p Pass) (Outcome, error) {
	if p.Plan, p.Precedent = t.plan(), t.precedent; p.Known == nil && p.Plan != nil { // new rows must be read as the earlier ones were
		p.Known = handle.Get(t.total).Census().Evidence()
	}
	return t.Run(t.ctx, p)
}

// advance notes how far an input has been counted.
func (in *Input) advance(counted saved.CountedInput, tail []byte) {
	e := in.entry
	e.Advance(*counted.Content, tail)
	if e.InputID, e.Reading = counted.ID, counted.Reading; in.format != nil {
		e.Format = in.format
	}
}

func (t *tracker) advanceFile(in *Input, counted saved.CountedInput, tail []byte) {
	before := in.entry.Counted.Length
	in.advance(counted, tail)
	if t.markRead(in); in.stopsShort() && counted.Content.Length > before {
		in.entry.Unread, t.behind = true, true
	}
}

func (t *tracker) markRead(in *Input) {
	e, info := in.entry, in.Source.Info()
	e.Size, e.Counted.Modified, e.Unread = info.Size(), info.ModTime().UnixNano(), false
	t.forgetShown()
}

// mayBeTooShort says whether a file has one line so far, and more may come to tell its format by.
func (t *tracker) mayBeTooShort(e *ledger.Entry) bool {
	isNewcomer := !e.File.Explicit && e.Offset() == 0 && t.plan() != nil // others have shown that the query fits
	if t.final && !ledger.IsDraft(e.Path) && !isNewcomer || e.Counted.Packed != "" {
		return false
	}
	head, _, err := t.disk.Head(e.File)
	return err == nil && t.isOneLine(head)
}

func (t *tracker) isOneLine(head []byte) bool {
	return len(head) < identity.HeadSize && bytes.Count(head, []byte("\n")) < t.Read.SkipLines+2
}

// excuse returns a file's error, unless the file can be read some other time.
func (t *tracker) excuse(e *ledger.Entry, err error) error {
	_, badRow := errors.AsType[*aggregate.RowError](err)
	switch {
	case err == nil || t.ctx.Err() != nil || t.broken || wasChanged(err):
		return err
	case errors.Is(err, io.ErrUnexpectedEOF) && (!t.final || !e.File.Explicit || ledger.IsDraft(e.Path)): // it is being written
		if t.final {
			t.Warn(e.Name + " is cut short, and is left out until it is whole")
		}
	case badRow || !t.mayBeTooShort(e):
		return err
	case t.final && !ledger.IsDraft(e.Path):
		t.Warn(fmt.Sprintf("%s has only one line, and is left out until it has more: %v", e.Name, err))
	}
	e.Deferred = true
	return nil
}
