package app

import (
	"bytes"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/typed"
)

// takeLevelsBelow completes the records that have two lines:
//
//	Mar 01, 2026 8:00:02 AM shop.Db run
//	SEVERE: failed
//
// No batch may end between them, so such a log is read with its traces joined.
func (s *Splitter) takeLevelsBelow(b *batch.Batch) {
	for row := 0; row+1 < len(s.headers); row++ {
		if h := &s.headers[row]; h.end == 0 || h.level != 0 {
			continue
		}
		start := b.Starts[row+1]
		line := bytes.TrimRight(b.Text[start:b.Ends[row+1]], " \r")
		level, msg := readLabel(line)
		if msg == 0 {
			continue
		}
		for i, place := range s.places {
			switch place {
			case levelField:
				b.Columns[i].SetSpan(row, 8*uint32(level), 8*uint32(level)+levelSizes[level])
			case msgField:
				b.Columns[i].SetSpan(row, start+uint32(msg), start+uint32(len(line)))
			}
		}
	}
}

// readLabel reads a word in capitals and a colon at the start of a line. It returns the
// level that the word spells, if any, and where the message starts, or 0 if there is no such word.
func readLabel(line []byte) (_ typed.Level, msg int) {
	w := word{line, 0, wordEnd(line, 0)}
	if !w.isCapitals() || w.next() != ':' {
		return 0, 0
	}
	return w.level(), len(line) - len(bytes.TrimLeft(line[w.end+1:], " "))
}
