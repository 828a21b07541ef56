package worker

import (
	"bytes"
	"errors"
	"os"
	"os/signal"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/engine"
	"github.com/rowfold/rowfold/internal/format"
	"github.com/rowfold/rowfold/reader"
	"github.com/rowfold/rowfold/worker/pool"
)

// Main returns at once, unless this process was started as a worker. Then it
// folds ranges until its parent is done, and never returns. Call it first thing
// in main, and in TestMain.
func Main() { pool.Serve(handlerName, new(child).fold) }

// A child keeps its tables and buffers from range to range, but none of their contents.
type child struct {
	encodedSetup []byte
	setup        setup
	folder       *engine.Folder

	replies []reply
	message []byte
}

// skippedShown is how many skipped rows are reported one by one.
const skippedShown = 5

var errBadRow = errors.New("bad row")

func (c *child) fold(call *pool.Call) (_ []byte, err error) {
	if c.folder != nil {
		c.folder.Reset()
	}
	c.replies = c.replies[:0]
	partial := c.message[:0]
	requests, err := decodeRequests(call.Payload)
	if err != nil {
		return nil, err
	}
	for i, r := range requests {
		c.replies = append(c.replies, reply{})
		if err := c.foldRange(call, r); err != nil {
			return nil, err
		}
		if c.reply().trouble.Stop != finished {
			break
		}
		if i == len(requests)-1 {
			partial = c.folder.Encode(partial)
		}
	}
	c.message, err = appendReplies(partial, c.replies)
	return c.message, err
}

func (c *child) reply() *reply { return &c.replies[len(c.replies)-1] }

func (c *child) foldRange(call *pool.Call, r request) (err error) {
	if err := c.prepare(r.setup); err != nil {
		return err
	}
	c.setup.Source.Name, c.folder.Progress = string(r.name), call.Progress
	c.folder.Input, c.folder.Offset, c.folder.Context = r.input, r.start, r.context
	fold := func(text []byte) (err error) {
		stop := int(r.window.Length)
		if r.growing {
			if text, err = c.finishedRecords(text, stop); err != nil {
				return err
			}
			stop = min(stop, len(text))
		}
		end, err := c.folder.Fold(c.setup.Source, text, stop)
		c.reply().end, c.reply().context = int64(end), c.folder.Context
		if c.reply().findings = c.folder.Findings; !c.setup.Source.Layout.SelfNamed() {
			c.reply().findings.Found = nil
		}
		return err
	}
	if len(r.text) > 0 {
		err = fold(r.text)
	} else {
		err = r.window.Map(call.File, fold)
	}

	trouble := &c.reply().trouble
	switch tooLong, isTooLong := errors.AsType[*format.TooLongError](err); {
	case isTooLong:
		trouble.Stop, trouble.Rows = stoppedByRow, []badRow{{Offset: int64(tooLong.Offset), Cause: tooLong.Error()}}
	case errors.Is(err, errBadRow):
		trouble.Stop = stoppedByRow
	case errors.Is(err, reader.ErrChanged):
		trouble.Stop = stoppedByChange
	case errors.Is(err, aggregate.ErrMemory):
		trouble.Stop = stoppedByMemory
	default:
		return err
	}
	return nil
}

// finishedRecords cuts text short if a record that starts before stop is unfinished
// at its end. One that is too long already is left for the fold to report.
func (c *child) finishedRecords(text []byte, stop int) ([]byte, error) {
	whole, err := engine.WholeRecords(c.setup.Source, c.setup.Options.Kernel)
	if whole == nil {
		return text, err
	}
	if !bytes.HasSuffix(text, []byte("\n")) { // it did when the parent looked
		return nil, reader.ErrChanged
	}
	end := 0
	for seen, extra := stop, 64<<10; ; extra *= 4 {
		end += whole(text[end:seen])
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

func (c *child) prepare(encodedSetup []byte) error {
	if len(encodedSetup) > 0 && !bytes.Equal(encodedSetup, c.encodedSetup) {
		c.encodedSetup, c.setup = bytes.Clone(encodedSetup), setup{}
		if err := decodeGob(encodedSetup, &c.setup); err != nil {
			return err
		}
	}
	if c.folder != nil { // within a run, only the source changes
		return nil
	}
	signal.Ignore(os.Interrupt) // Ctrl-C reaches the whole group, and it is for the parent to act on
	plan, err := engine.Compile(c.setup.Recipe.Query, c.setup.Recipe.Names)
	if err != nil {
		return err
	}
	if c.folder, err = plan.NewFolder(c.setup.Options); err == nil {
		c.folder.Skip = c.noteBadRow
	}
	return err
}

func (c *child) noteBadRow(row engine.Reject) error {
	trouble := &c.reply().trouble
	if row.Fatal {
		trouble.Rows = []badRow{{Offset: int64(row.Offset), Cause: row.Cause.Error()}}
		return errBadRow
	}
	if len(trouble.Rows) < skippedShown {
		text := row.Text[:min(len(row.Text), engine.MaxRowText)]
		trouble.Rows = append(trouble.Rows, badRow{int64(row.Offset), row.Cause.Error(), string(text)})
	}
	if !c.setup.SkipBad {
		return errBadRow
	}
	if c.setup.KeepRejects {
		trouble.Rejects = append(append(trouble.Rejects, row.Text...), '\n')
	}
	return nil
}
