package logfmt

import (
	"bytes"
	"errors"
	"math/bits"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/keyvalue"
	"github.com/rowfold/rowfold/internal/logtext"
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

	PairFirst   bool // the log's records start with a pair
	OmitsQuotes bool // some of their values have spaces, and no quotes
	EveryLine   bool // each line is a row, as it may be another program's message
	JoinLines   bool // what is no record is a bad row, for a layer to put on the record above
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

// mayGoOn says whether the words after a value leave it in doubt. Where records may start with prose, they may as well end with it.
func (s *Splitter) mayGoOn(k *key, value, words []byte) bool {
	return s.PairFirst && len(words) > 0 && keyvalue.MayGoOn(k.Text, value, words, s.OmitsQuotes)
}

// findWordsAfterPairs says whether a bare word follows some pair of the batch.
func (s *Splitter) findWordsAfterPairs() bool {
	if s.stops.MarkSpans(s.Kernel, s.keyEnds, s.gaps, 0); s.stops.Empty(s.Kernel) {
		return false
	}
	n := len(s.keyEnds)
	stops, gaps, newlines := s.stops[:n], s.gaps[:n], s.Newlines[:n]
	var found, carry uint64
	for i, ends := range s.keyEnds {
		// Adding one at a pair's equals sign carries to the end of the next bare word, or of the line.
		var sum uint64
		sum, carry = bits.Add64(^(ends&gaps[i] | newlines[i]), ends&^gaps[i], carry)
		found |= sum & ends & gaps[i]
		stops[i] = ends | newlines[i]
	}
	return found != 0
}

// markSpaced leaves to the general parser the values of a key, at some positions, that may go on past a space.
func (s *Splitter) markSpaced(text []byte, k *key, positions []uint32) {
	for _, at := range positions {
		start := at + uint32(len(k.Text)+len("="))
		if text[start-1] != '=' || text[start] == '"' || text[s.stops.Next(start)] == '=' {
			continue
		}
		end := s.gaps.Next(start)
		if end == start {
			continue
		}
		wordsEnd := s.wordsEnd(text, end)
		if wordsEnd > end && (k.isMessage || s.mayGoOn(k, text[start:end], text[end:wordsEnd]) ||
			keyvalue.MeasureEnd(text[:wordsEnd], int(start), int(end)) > int(end)) {
			s.odd.Set(at)
		}
	}
}

// wordsEnd returns the end of the bare words that follow the gap at a position.
func (s *Splitter) wordsEnd(text []byte, end uint32) uint32 {
	for at := end; text[at] != '\n'; {
		if logtext.IsSpace(text[at]) {
			at++
			continue
		}
		if at = s.keyEnds.Next(at); !logtext.IsSpace(text[at]) {
			break
		}
		end = at
	}
	return end
}
