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

// A Child keeps its tables and buffers from task to task, and their contents for as long
// as its parent allows. The zero value is ready to use.
type Child struct {
	setup  protocol.Setup
	folder partial.Folder
	kept   bool // the folder has groups that the parent has not been sent

	encodedReading []byte
	reading        source.Reading
	facts          source.Facts
	readingUsed    bool // the folder has had a text of that reading

	replies []protocol.Reply
	printed []byte
	message []byte
}

var errBadRow = errors.New("bad row")

// Fold answers one call of the pool.
func (c *Child) Fold(call *pool.Call) ([]byte, error) {
	task, err := protocol.DecodeTask(call.Payload)
	if err != nil {
		return nil, err
	}
	if err := c.prepare(call.Setup); err != nil {
		return nil, err
	}
	stop, hasRejects := protocol.Finished, false
	for i := 0; i < len(task.Requests) && stop == protocol.Finished; i++ {
		reply, err := c.foldRange(call, task.Requests[i])
		if err != nil {
			return nil, err
		}
		c.replies, stop, hasRejects = append(c.replies, reply), reply.Stop, hasRejects || len(reply.Rejects) > 0
	}

	// The parent bounds its memory by how many answers with groups it has, so rejects go only with those.
	c.kept = task.MayKeep && stop == protocol.Finished && !hasRejects && c.folder.WorthKeeping(c.setup.KeepBelow)
	answer := protocol.Answer{Replies: c.replies, Groups: c.message[:0], Kept: c.kept}
	// What the rows above a bad one showed of their fields decides whether they may be printed.
	if !c.kept && (stop == protocol.Finished || stop == protocol.StoppedByRow && c.setup.Print) {
		answer.Groups = c.folder.Encode(answer.Groups)
	}
	c.message = answer.Encode()
	return c.message, nil
}

// prepare readies the child for a task.
func (c *Child) prepare(setup []byte) (err error) {
	c.replies, c.printed = c.replies[:0], c.printed[:0]
	if c.folder != nil {
		if !c.kept {
			c.folder.Reset()
		}
		return nil
	}
	signal.Ignore(os.Interrupt) // Ctrl-C reaches the whole group, and it is for the parent to act on
	if c.setup, err = protocol.DecodeSetup(setup); err != nil {
		return err
	}
	plan, err := c.setup.Recipe.Compile()
	if err == nil && len(c.setup.JoinImages) > 0 {
		err = handle.Get(plan).UseJoinImages(c.setup.JoinImages)
	}
	if err == nil {
		c.folder, err = handle.Get(plan).NewFolder(c.setup.Options)
	}
	return err
}

func (c *Child) useReading(encoded []byte) (err error) {
	if len(encoded) > 0 && !bytes.Equal(encoded, c.encodedReading) {
		if c.reading, err = protocol.DecodeReading(encoded); err != nil {
			return err
		}
		c.encodedReading, c.facts, c.readingUsed = bytes.Clone(encoded), c.reading.Facts(), false
	}
	return nil
}

func (c *Child) foldRange(call *pool.Call, r protocol.Request) (reply protocol.Reply, err error) {
	if err := c.useReading(r.Reading); err != nil {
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
		t := partial.Text{
			Reading: c.reading, Name: r.Name, Input: r.Input, From: r.From,
			Bytes: text, Stop: min(stop, len(text)), Progress: call.Progress, Skip: skip,
		}
		if c.setup.Print {
			return c.foldAndPrint(t, &reply)
		}
		return c.foldText(t, &reply)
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

func (c *Child) foldText(t partial.Text, reply *protocol.Reply) (err error) {
	t.SameReading, c.readingUsed = c.readingUsed, true
	reply.End, reply.Findings, err = c.folder.Fold(t)
	if !c.facts.SelfNamed { // its header has told
		reply.Findings.Found = nil
	}
	return err
}

// finishedRecords cuts text short if a record that starts before stop is unfinished
// at its end. One that is too long already is left for the fold to report.
func (c *Child) finishedRecords(text []byte, stop int) ([]byte, error) {
	if !c.facts.Multiline {
		return text, nil
	}
	scanner, err := c.reading.NewScanner(nil, c.setup.Options.Kernel)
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
