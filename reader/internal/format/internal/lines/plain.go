package lines

import (
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/kernel"
)

// Plain splits plain text, whose lines have no fields.
type Plain struct{ Lines }

// NewPlain returns a splitter of plain text.
func NewPlain(k kernel.Kernel) *Plain {
	p := new(Plain)
	p.Init(k)
	return p
}

// Split makes a row of each line that is not blank.
func (p *Plain) Split(b *batch.Batch) int {
	p.Begin(b)
	if !p.HasNULs {
		for _, row := range p.Unusual {
			p.Redo(b, int(row), p)
		}
	} else {
		for row := range b.Rows() {
			p.Redo(b, row, p)
		}
	}
	p.Finish(b)
	return len(b.Text)
}

// ParseLine accepts any line.
func (*Plain) ParseLine(*batch.Batch, int, []byte) error { return nil }
