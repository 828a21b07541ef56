package split

import (
	"bytes"
	"fmt"

	"github.com/rowfold/rowfold/internal/batch"
)

// defaultWindow keeps a batch and its columns in the nearest caches. The
// kernels prefetch this far ahead.
const defaultWindow = 32 << 10

// faultAround is how much of a file Linux maps for one page fault.
const faultAround = 64 << 10

// A TooLongError reports a record over MaxRecord.
type TooLongError struct {
	Offset int // where the record starts
}

func (e *TooLongError) Error() string {
	return fmt.Sprintf("record is over the limit of %d MiB: is a quote left open, or is this not a text file?", batch.MaxRecord>>20)
}

var padding [batch.Pad]byte

// A Scanner walks input a batch at a time. It is not safe for concurrent use.
type Scanner struct {
	splitter splitter
	quoted   bool
	window   int
	batch    batch.Batch
	padded   []byte
	touched  byte
}

// Scan calls use with batches of the records of input, which must start at a
// record, up to stop, which must follow a newline or be the end. If stop proves
// to be inside a quoted cell, Scan reads on to the end of that record.
// It returns where it ended.
func (s *Scanner) Scan(input []byte, stop int, use func(*batch.Batch) error) (end int, err error) {
	for ahead := 0; end < stop; {
		// A prefetch is dropped if its page is not mapped yet, so fault pages in early.
		for ; ahead < min(end+2*s.window+faultAround, stop); ahead += faultAround {
			s.touched += input[ahead]
		}
		used, err := s.next(input, end, stop, false)
		if err != nil {
			return end, err
		}
		if err := use(&s.batch); err != nil {
			return end, err
		}
		end += used
	}
	return end, nil
}

// next splits one batch from input[start:], and returns its size. That is zero
// only if more input is to come, and the first record needs it.
func (s *Scanner) next(input []byte, start, stop int, more bool) (int, error) {
	limit := min(s.window, stop-start)
	for reach := limit; ; reach = min(2*reach, batch.MaxRecord) {
		end := min(start+reach, len(input))
		atEnd := end == len(input)
		if !atEnd {
			end = start + bytes.LastIndexByte(input[start:end], '\n') + 1
		}
		used := 0
		if end > start {
			s.load(input, start, end)
			s.batch.Limit, s.batch.More = min(limit, end-start), more || !atEnd
			used = s.splitter.split(&s.batch)
		}
		switch {
		case used > 0 || atEnd:
			return min(used, end-start), nil
		case reach == batch.MaxRecord:
			return 0, &TooLongError{Offset: start}
		}
	}
}

// load points the batch at input[start:end], or at a padded copy where kernels
// would otherwise read outside the input.
func (s *Scanner) load(input []byte, start, end int) {
	text := input[start:end]
	if start < batch.Pad || len(input)-end < batch.Pad {
		s.padded = append(append(s.padded[:0], padding[:]...), text...)
		if text[len(text)-1] != '\n' {
			s.padded = append(s.padded, '\n')
		}
		s.padded = append(s.padded, padding[:]...)
		text = s.padded[batch.Pad : len(s.padded)-batch.Pad]
	}
	b := &s.batch
	b.Text, b.Offset, b.Bad = text, start, b.Bad[:0]
	for i := range b.Columns {
		c := &b.Columns[i]
		c.Text, c.Found, c.Decoded = text, false, nil
	}
}
