package access

import (
	"bytes"

	"github.com/rowfold/rowfold/internal/batch"
)

// markGlued leaves to the general parser the rows that may hold a second record. That has
// a time in brackets too, so a batch with no more brackets than were read has none.
func (s *Splitter) markGlued(b *batch.Batch) {
	if s.format.Spaced && s.tail.Text != "" {
		for row, start := range s.starts {
			if s.at[row] != start && s.states[row] == rowFits {
				s.states[row] = rowOdd
			}
		}
	}
	if !s.format.MayBeGlued() {
		return
	}
	read := 0
	for _, state := range s.states {
		switch state {
		case rowFits:
			read += s.brackets
		case rowEnded:
			read += s.requiredBrackets
		}
	}
	if bytes.Count(b.Text, []byte("]")) <= read {
		return
	}
	for row, start := range b.Starts {
		line := b.Text[start:b.Ends[row]]
		if (s.states[row] != rowFits || bytes.Count(line, []byte("]")) > s.brackets) && s.format.IsGlued(line) {
			s.states[row] = rowOdd
		}
	}
}
