package worker

import (
	"bytes"
	"errors"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/reader"
	"github.com/rowfold/rowfold/reader/split"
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
	folder       *aggregate.Folder

	reply   reply
	message []byte
}

// skippedShown is how many skipped rows are reported one by one.
const skippedShown = 5

var errBadRow = errors.New("bad row")

func (c *child) fold(call *pool.Call) (_ []byte, err error) {
	request := decodeRequest(call.Payload)
	if err := c.prepare(request.setup); err != nil {
		return nil, err
	}
	c.setup.Source.Name, c.folder.Progress = string(request.name), call.Progress
	c.reply = reply{partial: c.message[:0]}
	trouble := &c.reply.trouble

	err = request.window.Map(call.File, func(text []byte) error {
		end, err := c.folder.Fold(c.setup.Source, text, int(request.window.Length))
		c.reply.end = int64(end)
		return err
	})
	switch tooLong, isTooLong := errors.AsType[*split.TooLongError](err); {
	case err == nil:
		c.reply.partial = c.folder.Encode(c.reply.partial)
	case isTooLong:
		trouble.Stop, trouble.Rows = stoppedByRow, []badRow{{Offset: int64(tooLong.Offset), Cause: tooLong.Error()}}
	case errors.Is(err, errBadRow):
		trouble.Stop = stoppedByRow
	case errors.Is(err, reader.ErrChanged):
		trouble.Stop = stoppedByChange
	case errors.Is(err, aggregate.ErrMemory):
		trouble.Stop = stoppedByMemory
	default:
		return nil, err
	}
	c.message, err = c.reply.encode()
	return c.message, err
}

func (c *child) prepare(encodedSetup []byte) error {
	if !bytes.Equal(encodedSetup, c.encodedSetup) {
		c.encodedSetup, c.setup = bytes.Clone(encodedSetup), setup{}
		if err := decodeGob(encodedSetup, &c.setup); err != nil {
			return err
		}
	}
	if c.folder != nil { // within a run, only the source changes
		c.folder.Reset()
		return nil
	}
	plan, err := aggregate.Compile(c.setup.Recipe.Query, c.setup.Recipe.Names)
	if err != nil {
		return err
	}
	if c.folder, err = plan.NewFolder(c.setup.Options); err == nil {
		c.folder.Skip = c.noteBadRow
	}
	return err
}

func (c *child) noteBadRow(row aggregate.BadRow) error {
	trouble := &c.reply.trouble
	if len(trouble.Rows) < skippedShown {
		text := row.Text[:min(len(row.Text), aggregate.MaxRowText)]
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
