package logfmt

import (
	"bytes"
	"errors"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/reader/internal/format/internal/app"
	"github.com/rowfold/rowfold/reader/internal/format/internal/lines"
)

var (
	errProse      = errors.New("the line has no key=value")
	errWordsFirst = errors.New("the line has other words before its first pair, and the records do not: " +
		"give --multiline if it belongs to the record above, or --format logfmt if it is one")
	errLevelAsWord = errors.New("the line has its level as a word, and not as a pair: --format app reads such lines, and kv(msg, 'name') their pairs")
)

// Options say what becomes of a line that does not start with a pair. With none, it is a row.
type Options struct {
	// Judge says whether it starts as an application's records do, which makes it a row.
	Judge func(line []byte) app.Start

	// Flags are the bare words that are known to be no part of the value before them.
	Flags []string

	ValuedKeys []string // in lower case; such a word among others is prose, and no flag
	NumberKeys []string // the query reads them as numbers, so no word is part of their values

	RefuseCuts bool // a line is a bad row if a wanted value may go on past a space, or a wanted flag may be prose
	PairFirst  bool // the log's records start with a pair
	EveryLine  bool // each line is a row, as it may be another program's message
	JoinLines  bool // what is no record is a bad row, for a layer to put on the record above
}

// checkWordsFirst judges the parsed line, which does not start with a pair.
func (s *Splitter) checkWordsFirst(b *batch.Batch, line []byte) error {
	isProse, hidesLevel := s.record.IsProse(), s.lacksLevel(line)
	isStray := isProse || line[0] <= ' '
	if !isStray && !hidesLevel && !s.PairFirst {
		return nil
	}
	words := line
	if equals := bytes.IndexByte(line, '='); equals >= 0 {
		words = line[:equals+1]
	}
	switch start := s.Judge(words); {
	case start.HasLevel && hidesLevel && (start.HasTime || !s.JoinLines):
		return errLevelAsWord
	case start.HasTime && (start.HasLevel || !isProse), !s.JoinLines && (start.HasTime || start.HasLevel || s.EveryLine):
		if isProse {
			b.Prose++
		}
	case isStray && s.JoinLines:
		return errProse
	case isStray:
		return lines.ErrOtherLine
	case s.PairFirst:
		return errWordsFirst
	}
	return nil
}

// lacksLevel says whether the query wants a level, and the parsed line has no pair for it.
func (s *Splitter) lacksLevel(line []byte) bool {
	if s.levelColumn < 0 {
		return false
	}
	p, ok := s.record.Find(line, s.keys[s.levelColumn].Text)
	return !ok || p.IsBare()
}

// markLevelless leaves to the general parser the lines that may have their level as a word.
func (s *Splitter) markLevelless(b *batch.Batch) {
	if s.levelColumn < 0 || s.PairFirst { // which leaves it all such lines
		return
	}
	for row, size := range b.Columns[s.levelColumn].Lens {
		if size == 0 {
			s.odd.Set(b.Starts[row])
		}
	}
}
