package lines

import (
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/logtext"
)

// Plain splits plain text, whose lines have no fields.
type Plain struct {
	Lines
	nuls logtext.Bitmap
}

// NewPlain returns a splitter of plain text.
func NewPlain(k kernel.Kernel) *Plain {
	p := new(Plain)
	p.Init(k)
	p.Marker.Want(&p.nuls, 0, 0)
	return p
}

// Split makes a row of each line that is not blank.
func (p *Plain) Split(b *batch.Batch) int {
	p.Begin(b)
	if p.nuls.Empty(p.Kernel) {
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
