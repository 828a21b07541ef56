package engine

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/rowfold/rowfold/internal/detect"
	"github.com/rowfold/rowfold/internal/identity"
	"github.com/rowfold/rowfold/internal/ingest"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/reader"
)

// Fold runs a query on one whole text, whose format it finds. The name is for
// messages and for the field _file.
func Fold(q Query, name string, text []byte) (*Partial, error) {
	const headSize = 64 << 10
	head := text
	if end := bytes.IndexByte(text[min(headSize, len(text)):], '\n'); end >= 0 {
		head = text[:headSize+end+1]
	}
	b, in := Binder{Query: q}, detect.Preview{Name: name, Head: head, Whole: len(head) == len(text)}
	p, err := b.fold(in, text)
	if misread, ok := errors.AsType[*ReadingError](err); ok {
		b.Known, b.OneInput = misread.Known, true
		return b.fold(in, text)
	}
	return p, err
}

func (b *Binder) fold(in detect.Preview, text []byte) (*Partial, error) {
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
	var sampler identity.Sampler
	sampler.Add(text)
	return f.partial.conclude(reading, f.Findings, sampler.Fingerprint(in.Head))
}

// FoldStream is Fold for an input that is read once, a block at a time.
func FoldStream(q Query, name string, o reader.Options) (*Partial, error) {
	if err := detect.Hints(o).Validate(); err != nil {
		return nil, err
	}
	sources, err := ingest.Stat([]string{"-"})
	if err != nil {
		return nil, err
	}
	defer sources[0].Close()
	sources[0].StdinName = name
	in, err := sources[0].Open(ingest.OptionsFor(o, 0))
	if err != nil {
		return nil, err
	}
	defer in.Close()

	b := Binder{Query: q, Hints: detect.Hints(o)}
	head, whole := in.Head()
	reading, err := b.Bind(detect.Preview{Name: name, Head: head, Whole: whole})
	if err != nil {
		return nil, err
	}
	f, err := b.Plan.NewFolder(Options{})
	if err != nil {
		return nil, err
	}
	f.partial.Note(reading)
	in.Sample()
	findings, err := f.foldStream(in, reading, o.SkipLast)
	if err != nil {
		return nil, err
	}
	fingerprint, err := in.Fingerprint(math.MaxInt64, identity.Fingerprint{})
	if err != nil {
		return nil, err
	}
	return f.partial.conclude(reading, findings, fingerprint)
}

func (f *Folder) foldStream(in *ingest.Input, reading detect.Reading, skipLast *int) (findings Findings, err error) {
	const blockSize = 1 << 20
	cut := ingest.Cut{Start: int64(reading.Layout.Start), Size: func(int64) int64 { return blockSize }}
	if cut.Whole, err = WholeRecords(reading, kernel.Auto); err != nil {
		return findings, err
	}
	for piece, err := range StreamRanges(in, reading, skipLast, cut) {
		if err != nil {
			return findings, err
		}
		_, err = f.Fold(reading, piece.Text(), len(piece.Text()))
		if bad, ok := errors.AsType[*RowError](err); ok {
			first, _ := piece.Line(piece.Start) // which is still at hand
			bad.Line += first - 1
		}
		piece.Release()
		if err != nil {
			return findings, err
		}
		findings.Add(f.Findings)
	}
	return findings, nil
}

// conclude checks the result of one whole input, and keeps its notes and fingerprint.
func (p *Partial) conclude(reading detect.Reading, findings Findings, text identity.Fingerprint) (*Partial, error) {
	p.Content = &identity.Record{Fingerprint: text, Start: int64(reading.Layout.Start)}
	if err := p.CheckReading(); err != nil {
		return nil, fmt.Errorf("%s: %w", reading.Name, err)
	}
	for _, note := range slices.Concat(reading.Notes, findings.Notes(p.plan, reading.Layout)) {
		p.inputNotes = append(p.inputNotes, reading.Name+": "+note)
	}
	return p, p.CheckFields()
}
