package aggregate

import (
	"bytes"
	"errors"
	"math/bits"

	"github.com/rowfold/rowfold/reader/detect"
)

// Fold runs a query on one whole text, whose format it finds. The name is for
// messages and for the field _file.
func Fold(q Query, name string, text []byte) (*Partial, error) {
	const headSize = 64 << 10
	head := text
	if end := bytes.IndexByte(text[min(headSize, len(text)):], '\n'); end >= 0 {
		head = text[:headSize+end+1]
	}
	b, in := Binder{Query: q}, detect.Input{Name: name, Head: head, Whole: len(head) == len(text)}
	p, err := b.fold(in, text)
	if misread, ok := errors.AsType[*ReadingError](err); ok {
		b.Known = misread.Known
		return b.fold(in, text)
	}
	return p, err
}

func (b *Binder) fold(in detect.Input, text []byte) (*Partial, error) {
	reading, err := b.Bind(in)
	if err != nil {
		return nil, err
	}
	f, err := b.Plan.NewFolder(Options{Partitions: 1 << min(bits.Len(uint(len(text)>>20)), 8)})
	if err != nil {
		return nil, err
	}
	f.partial.Note(reading)
	rows := text[reading.Layout.Start:]
	if _, err = f.Fold(reading, rows, len(rows)); err != nil {
		if bad, ok := errors.AsType[*RowError](err); ok {
			bad.Line += int64(bytes.Count(text[:reading.Layout.Start], []byte("\n")))
		}
		return nil, err
	}
	if total, _ := reading.FindTotal(rows); total != nil {
		if err := total.Check(bytes.Lines(rows[:total.Offset]), 0); err != nil {
			line := 1 + bytes.Count(text[:reading.Layout.Start+total.Offset], []byte("\n"))
			return nil, &RowError{File: in.Name, Line: int64(line), Cause: err.Error()}
		}
	}
	if err := f.partial.CheckReading(); err != nil {
		return nil, err
	}
	return f.partial, f.partial.CheckFields()
}
