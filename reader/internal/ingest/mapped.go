package ingest

import (
	"bytes"
	"errors"
	"sync"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/source"
)

// The parent only ever copies from an input file, a little at each cut, so a
// file that shrinks cannot send it SIGBUS.

const (
	nearby    = 4 << 10 // nearly always holds the end of a line
	guessSize = 64 << 10
)

// errNoNewline means that a line runs on for more than batch.MaxRecord.
var errNoNewline = errors.New("no newline")

// Range returns the part of a mapped input from start to end, such as to redo a
// range whose first record was guessed wrongly.
func (in *Input) Range(start, end int64) *Range {
	end = max(start, end)
	reach := max(end, min(end+batch.MaxRecord, in.end.Load()))
	return &Range{in: in, Extent: source.Extent{
		Start: start, End: end, Disk: end - start, File: in.disk.file,
		Window: source.Window{Offset: in.disk.base + start, Length: end - start, Reach: reach - start},
	}}
}

// ReadAt fills p from an offset in a mapped input.
func (in *Input) ReadAt(p []byte, offset int64) (int, error) {
	if err := in.disk.read(p, offset); err != nil {
		return 0, in.explain(err)
	}
	return len(p), nil
}

// Align returns the cut that Ranges would make at offset in a mapped input: the
// first start of a line at or after it, moved on by guess if that is not nil.
func (in *Input) Align(offset int64, guess func(text []byte) int) (int64, error) {
	if in.Streamed {
		return 0, named(in.Name, errors.New("a stream cannot be cut at an offset"))
	}
	cut, err := in.align(offset, guess)
	if errors.Is(err, errNoNewline) {
		err = in.longLine(offset - 1)
	}
	if err != nil {
		return 0, in.explain(err)
	}
	return cut, nil
}

func (in *Input) cutFile(c Cut, yield func(*Range) bool) error {
	stop := in.Size
	if c.Stop > 0 {
		stop = min(stop, c.Stop)
	}
	for start := c.Start; start < stop; {
		aim := start + min(max(c.Size(stop-start), 1), stop-start)
		end, err := in.align(aim, c.Guess)
		if err == nil && end > stop {
			end, err = in.align(stop, nil)
		}
		if errors.Is(err, errNoNewline) {
			if end, err = in.lineStart(start, aim-1); err == nil {
				err = in.longLine(end)
			}
		} else if err == nil && end == in.Size {
			end, err = in.settleEnd(start)
			stop = end
		}
		if end > start && !yield(in.Range(start, end)) {
			return nil
		}
		if err != nil {
			return err
		}
		start = end
	}
	return nil
}

func (in *Input) align(offset int64, guess func([]byte) int) (int64, error) {
	if offset <= 0 || offset >= in.Size {
		return min(max(offset, 0), in.Size), nil
	}
	buf := scratch.Get().(*[smallWindow]byte)
	defer scratch.Put(buf)
	cut, err := in.lineEnd(offset-1, buf[:])
	if err != nil || guess == nil || cut == in.Size {
		return cut, err
	}
	text := buf[:min(guessSize, in.Size-cut)]
	if err := in.disk.read(text, cut); err != nil {
		return 0, err
	}
	if i := guess(text); i > 0 && i <= len(text) && (text[i-1] == '\n' || cut+int64(i) == in.Size) {
		cut += int64(i)
	}
	return cut, nil
}

// lineEnd returns the end of the line that offset is on.
func (in *Input) lineEnd(offset int64, buf []byte) (int64, error) {
	limit := min(offset+batch.MaxRecord, in.Size)
	for step := int64(nearby); offset < limit; step = int64(len(buf)) {
		text := buf[:min(step, limit-offset)]
		if err := in.disk.read(text, offset); err != nil {
			return 0, err
		}
		if i := bytes.IndexByte(text, '\n'); i >= 0 {
			return offset + int64(i) + 1, nil
		}
		offset += int64(len(text))
	}
	if limit < in.Size {
		return 0, errNoNewline
	}
	return limit, nil
}

// lineStart returns the start of the line that offset is on, or floor if that is later.
func (in *Input) lineStart(floor, offset int64) (int64, error) {
	buf := scratch.Get().(*[smallWindow]byte)
	defer scratch.Put(buf)
	for step := int64(nearby); offset > floor; step = smallWindow {
		text := buf[:min(step, offset-floor)]
		offset -= int64(len(text))
		if err := in.disk.read(text, offset); err != nil {
			return 0, err
		}
		if i := bytes.LastIndexByte(text, '\n'); i >= 0 {
			return offset + int64(i) + 1, nil
		}
	}
	return floor, nil
}

// settleEnd returns where the last range ends. It is asked as late as can be, to
// give a writer the most time to show that the last line is not finished.
func (in *Input) settleEnd(start int64) (int64, error) {
	var last [1]byte
	if whole := in.disk.whole; int64(len(whole)) == in.Size {
		last[0] = whole[in.Size-1]
	} else if err := in.disk.read(last[:], in.Size-1); err != nil {
		return 0, err
	}
	if last[0] == '\n' {
		return in.Size, nil
	}
	if !in.halfWritten() {
		in.unended.Store(true)
		return in.Size, nil
	}
	end, err := in.lineStart(start, in.Size)
	if err == nil {
		in.end.Store(end)
	}
	return end, err
}

func (in *Input) longLine(offset int64) error {
	line, err := in.lineAt(offset)
	if err != nil {
		return err
	}
	return &LongLineError{Name: in.Name, Line: line}
}

// A lineCursor remembers the last count, so that the next reads only what lies between.
type lineCursor struct {
	sync.Mutex
	offset, newlines int64
}

func (in *Input) lineAt(offset int64) (int64, error) {
	buf := scratch.Get().(*[smallWindow]byte)
	defer scratch.Put(buf)
	c := &in.lines
	c.Lock()
	defer c.Unlock()
	for offset = min(max(offset, 0), in.Size); c.offset != offset; {
		next := min(max(offset, c.offset-smallWindow), c.offset+smallWindow)
		from, to, sign := c.offset, next, int64(1)
		if next < c.offset {
			from, to, sign = next, c.offset, -1
		}
		if err := in.disk.read(buf[:to-from], from); err != nil {
			return 0, err
		}
		c.offset = next
		c.newlines += sign * int64(bytes.Count(buf[:to-from], newline))
	}
	return c.newlines + 1, nil
}
