package live

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/filelist"
	"github.com/rowfold/rowfold/internal/handle"
	"github.com/rowfold/rowfold/internal/identity"
	"github.com/rowfold/rowfold/internal/saved"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/reader"
	"github.com/rowfold/rowfold/worker/internal/ledger"
)

// A pipe is an input that can be read only once.
type pipe struct {
	source source.Source
	follow source.Pipe   // nil unless following
	entry  *ledger.Entry // nil until it has anything new
	recent recentText
	ended  bool
}

// addInput takes a name for a pipe, or for what is to be listed in each sweep.
func (t *tracker) addInput(pipeLife context.Context, name string) error {
	info, err := os.Stat(name)
	isListed := err == nil && (info.IsDir() || info.Mode().IsRegular())
	switch _, notEvenALink := os.Lstat(name); {
	case err == nil || name == "-":
	case filelist.IsPattern(name):
		if _, err := filelist.Expand([]string{name}); err != nil && t.watcher == nil && t.ledger.IsEmpty() {
			return err
		} else if err != nil {
			t.Note(name + " matches no file for now")
		}
		isListed = true
	case errors.Is(err, fs.ErrNotExist) && (notEvenALink == nil || t.ledger.Knows(t.disk.absolute(name))):
		t.Note(name + " leads to no file, so only what it has been rotated to is read")
		isListed = true
	}
	if isListed && name != "-" {
		t.disk.names = append(t.disk.names, name)
		return nil
	}
	sources, err := reader.Stat([]string{name}, t.Read)
	if err != nil {
		return err
	}
	p := &pipe{source: handle.Get(sources[0])}
	if t.pipes = append(t.pipes, p); t.watcher != nil {
		mode := t.Mode
		mode.Growing = true
		p.follow = p.source.Follow(pipeLife, mode, t.watcher.wake)
	}
	return nil
}

func (t *tracker) readPipes() error {
	for _, p := range t.pipes {
		if err := t.readPipe(p); errors.Is(err, source.ErrPassed) {
			return fmt.Errorf("%s starts as an input that was counted but differs further on, and a pipe cannot be read again", p.source.Name())
		} else if err != nil {
			return err
		}
	}
	return nil
}

// readPipe reads what has come through a pipe. That takes a pass of its own, since
// it could not be read again if a file spoilt one.
func (t *tracker) readPipe(p *pipe) (err error) {
	const stretch, busy = 400 * time.Millisecond, 1 << 20
	if p.ended {
		return nil
	}
	var text source.Input
	if p.follow == nil {
		text, err = p.source.Open(t.Mode)
	} else {
		text, err = p.follow.Open(stretch, t.final)
	}
	if p.ended = p.follow == nil || p.follow.Ended(); text == nil {
		return err
	}
	defer text.Close()
	text.Sample()
	start := text.Offset()
	defer func() { t.behind = t.behind || err == nil && !t.final && text.Offset()-start > busy }() // its writer may be waiting
	if p.entry == nil {
		if err := t.matchPipe(p, text); err != nil || p.entry == nil {
			return err
		}
	}
	if p.follow == nil {
		if err := text.HoldBack(); err != nil {
			return err
		}
	}
	in := newInput(p.source, text, p.entry)
	in.recent = &p.recent
	err = t.pass([]*Input{in}, nil, func(in *Input, counted saved.CountedInput, tail []byte) {
		if p.follow != nil && (!t.final || !bytes.HasSuffix(tail, []byte("\n"))) { // the pipe keeps it
			if len(tail) > 0 && t.final {
				t.Warn(p.entry.Name + ": its last line or record has not ended yet, and is not counted")
			}
			tail = nil
		}
		in.advance(counted, tail)
		p.entry.Counted.ID = identity.ID{}
		p.entry.Marks, p.entry.LastLines = slices.Clone(p.recent.marks), p.recent.sums
		if ending := p.recent.endingWith(nil); ending != nil {
			p.entry.Ending = ending
		} else if last := len(p.entry.Marks) - 1; last >= 0 {
			p.entry.Ending = new(p.entry.Marks[last].Ending)
		}
	})
	head, _ := text.Head()
	if _, badRow := errors.AsType[*aggregate.RowError](err); !badRow && !t.broken && !t.final && !p.ended && t.ctx.Err() == nil && t.isOneLine(head) {
		return nil // more may come to tell its format by
	}
	return err
}

func (t *tracker) matchPipe(p *pipe, text source.Input) (err error) {
	var warning string
	if p.entry, warning, err = t.ledger.OpenPipe(text.About().Name, text, !p.ended && !t.final, time.Now().UnixNano()); warning != "" {
		t.Warn(warning)
	}
	if p.entry != nil {
		p.recent.length, p.recent.marks, p.recent.sums = p.entry.Offset(), slices.Clone(p.entry.Marks), p.entry.LastLines
	}
	if p.entry != nil && p.entry.Offset() == 0 {
		p.recent.avoid(t.ledger.EarlierPipes())
		head, _ := text.Head()
		if head = head[:min(len(head), endingSize)]; !mayRecur(head) {
			switch file := t.ledger.FileWith(head, len(head) == endingSize, t.disk); {
			case file != nil && len(head) == endingSize:
				return fmt.Errorf("%s starts among the counted lines of %s, so some would be counted twice: name the file", p.entry.Name, file.Name)
			case file != nil:
				t.Warn(fmt.Sprintf("%s starts with lines that %s had, perhaps by chance: if not, they are counted twice", p.entry.Name, file.Name))
			}
		}
	}
	if slices.ContainsFunc(t.pipes, func(p *pipe) bool { return p.entry == nil }) {
		return err
	}
	return t.ledger.SettlePipes(t)
}
