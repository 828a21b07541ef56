package fold

import (
	"github.com/rowfold/rowfold/aggregate/internal/tally"
	"github.com/rowfold/rowfold/internal/batch"
)

// located says where the current batch is in the input.
type located struct {
	first  tally.Position // of the batch's text
	starts []uint32       // of its rows
	listed []tally.Position
}

// positions returns the position of each row of the batch that passed the filter.
func (p *pipeline) positions() []tally.Position {
	starts := p.starts
	if p.where != nil {
		starts = p.kept
	}
	p.listed = batch.Sized(p.listed, len(starts))
	for row, start := range starts {
		if p.where != nil {
			start = p.starts[start]
		}
		p.listed[row] = tally.Position{Input: p.first.Input, Offset: p.first.Offset + int64(start)}
	}
	return p.listed
}
