package access

import (
	"bytes"

	"github.com/rowfold/rowfold/internal/batch"
)

// markConcatenated leaves to the general parser the rows that may hold a second record. That has
// a time in brackets too, so a batch with no more brackets than were read has none.
func (s *Splitter) markConcatenated(b *batch.Batch, brackets int) {
	if s.format.Spaced && s.tail.Text != "" {
		for row, start := range s.starts {
			if s.at[row] != start && s.states[row] == rowFits {
				s.states[row] = rowOdd
			}
		}
	}
	if !s.format.MayBeConcatenated() {
		return
	}
	read := s.brackets*bytes.Count(s.states, []byte{rowFits}) + s.requiredBrackets*bytes.Count(s.states, []byte{rowEnded})
	if brackets <= read {
		return
	}
	for row, start := range b.Starts {
		line := b.Text[start:b.Ends[row]]
		if (s.states[row] != rowFits || bytes.Count(line, []byte("]")) > s.brackets) && s.format.IsConcatenated(line) {
			s.states[row] = rowOdd
		}
	}
}

// countBrackets counts the closing ones, before their bitmap is given the ends of lines too.
func (s *Splitter) countBrackets(b *batch.Batch) int {
	if !s.format.MayBeConcatenated() {
		return 0
	}
	if marks := s.stops[']']; marks != nil {
		return marks.Count()
	}
	return bytes.Count(b.Text, []byte("]"))
}
