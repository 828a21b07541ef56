// Package child is the worker process's side of a run: it maps each range that it is sent, and folds it.
package child

import (
	"bytes"
	"errors"
	"os"
	"os/signal"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/fault"
	"github.com/rowfold/rowfold/internal/handle"
	"github.com/rowfold/rowfold/internal/partial"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/reader"
	"github.com/rowfold/rowfold/worker/internal/protocol"
	"github.com/rowfold/rowfold/worker/pool"
)

// A Child keeps its tables and buffers from range to range, but none of their contents.
// The zero value is ready to use.
type Child struct {
	encodedSetup []byte
	setup        protocol.Setup
	facts        source.Facts // of the setup's reading
	folder       partial.Folder

	replies []protocol.Reply
	message []byte
}

var errBadRow = errors.New("bad row")

// Fold answers one call of the pool.
func (c *Child) Fold(call *pool.Call) ([]byte, error) {
	if c.folder != nil {
		c.folder.Reset()
	}
	c.replies = c.replies[:0]
	groups := c.message[:0]
	requests, err := protocol.DecodeRequests(call.Payload)
	if err != nil {
		return nil, err
	}
	for i, r := range requests {
		reply, err := c.foldRange(call, r)
		if err != nil {
			return nil, err
		}
		if c.replies = append(c.replies, reply); reply.Stop != protocol.Finished {
			break
		}
		if i == len(requests)-1 {
			groups = c.folder.Encode(groups)
		}
	}
	c.message = protocol.AppendReplies(groups, c.replies)
	return c.message, nil
}

func (c *Child) foldRange(call *pool.Call, r protocol.Request) (reply protocol.Reply, err error) {
	if err := c.prepare(r.Setup); err != nil {
		return reply, err
	}
	skip := func(row partial.Reject) error { return c.noteBadRow(&reply, r.From.Offset, row) }
	fold := func(text []byte) (err error) {
		stop := int(r.Window.Length)
		if r.Growing {
			if text, err = c.finishedRecords(text, stop); err != nil {
				return err
			}
		}
		reply.End, reply.Findings, err = c.folder.Fold(partial.Text{
			Reading: c.setup.Reading, Name: r.Name, Input: r.Input, From: r.From,
			Bytes: text, Stop: min(stop, len(text)), Progress: call.Progress, Skip: skip,
		})
		if !c.facts.SelfNamed { // its header has told
			reply.Findings.Found = nil
		}
		return err
	}
	if len(r.Text) > 0 {
		err = fold(r.Text)
	} else {
		err = reader.Map(call.File, r.Window.Offset, r.Window.Reach, fold)
	}

	switch {
	case errors.Is(err, errBadRow):
		reply.Stop = protocol.StoppedByRow
	case errors.Is(err, reader.ErrChanged):
		reply.Stop = protocol.StoppedByChange
	case errors.Is(err, aggregate.ErrMemory):
		reply.Stop = protocol.StoppedByMemory
	default:
		return reply, err
	}
	return reply, nil
}

// finishedRecords cuts text short if a record that starts before stop is unfinished
// at its end. One that is too long already is left for the fold to report.
func (c *Child) finishedRecords(text []byte, stop int) ([]byte, error) {
	if !c.facts.Multiline {
		return text, nil
	}
	scanner, err := c.setup.Reading.NewScanner(nil, c.setup.Options.Kernel)
	if err != nil {
		return nil, err
	}
	if !bytes.HasSuffix(text, []byte("\n")) { // it did when the parent looked
		return nil, reader.ErrChanged
	}
	end := 0
	for seen, extra := stop, 64<<10; ; extra *= 4 {
		end += scanner.Whole(text[end:seen])
		switch {
		case end >= stop, len(text)-end > batch.MaxRecord && seen == len(text):
			return text, nil
		case seen == len(text):
			return text[:end], nil
		}
		seen = min(seen+extra, len(text)-1)
		seen += bytes.IndexByte(text[seen:], '\n') + 1
	}
}

func (c *Child) prepare(encodedSetup []byte) (err error) {
	if len(encodedSetup) > 0 && !bytes.Equal(encodedSetup, c.encodedSetup) {
		if c.setup, err = protocol.DecodeSetup(encodedSetup); err != nil {
			return err
		}
		c.encodedSetup, c.facts = bytes.Clone(encodedSetup), c.setup.Reading.Facts()
	}
	if c.folder != nil { // within a run, only the reading changes
		return nil
	}
	signal.Ignore(os.Interrupt) // Ctrl-C reaches the whole group, and it is for the parent to act on
	plan, err := c.setup.Recipe.Compile()
	if err == nil {
		c.folder, err = handle.Get(plan).NewFolder(c.setup.Options)
	}
	return err
}

// noteBadRow adds a row to the reply for the range that has this start, and ends the fold unless it may be skipped.
func (c *Child) noteBadRow(reply *protocol.Reply, start int64, row partial.Reject) error {
	bad := protocol.BadRow{Offset: start + int64(row.Offset)}
	if row.Fatal {
		bad.Cause = row.Cause.Error()
		reply.Rows = []protocol.BadRow{bad}
		return errBadRow
	}
	if len(reply.Rows) < protocol.SkippedShown {
		bad.Cause, bad.Text = row.Cause.Error(), fault.RowText(row.Text)
		reply.Rows = append(reply.Rows, bad)
	}
	if !c.setup.SkipBad {
		return errBadRow
	}
	if c.setup.KeepRejects {
		reply.Rejects = append(append(reply.Rejects, row.Text...), '\n')
	}
	return nil
}
