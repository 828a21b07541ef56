package fold

import (
	"encoding/binary"

	"github.com/rowfold/rowfold/aggregate/internal/column"
	"github.com/rowfold/rowfold/aggregate/internal/eval"
	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/blocks"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/times"
)

// This file writes keys. Package blocks says how they are laid out, and reads them back.

// compileKey compiles one cell of the key.
func compileKey(p *eval.Program, e *syntax.Expr) eval.Texts {
	if eval.TypeOf(e) != eval.Time {
		return p.Key(e)
	}
	source := p.Instants(e)
	var out batch.Column
	var text []byte
	return func() *batch.Column {
		instants := source()
		out.Resize(len(instants))
		text = batch.Sized(text, batch.Pad+timeKeySize*(1+len(instants)))
		out.Text = text[batch.Pad:]
		starts, lens := out.Starts[:len(instants)], out.Lens[:len(instants)]
		last, start, size := eval.NoTime, uint32(0), uint32(0)
		for row, t := range instants {
			if t != last { // rows of one bucket share its key
				start += timeKeySize
				last, size = t, putTimeKey((*[timeKeySize]byte)(out.Text[start:]), t)
			}
			starts[row], lens[row] = start, size
		}
		return &out
	}
}

const secondsKeySize, timeKeySize, secondsBias = blocks.SecondsKeySize, blocks.TimeKeySize, blocks.SecondsBias

func putTimeKey(key *[timeKeySize]byte, t times.Instant) (size uint32) {
	binary.BigEndian.PutUint64(key[:], uint64(t.Sec+secondsBias)<<24|uint64(uint32(t.Nanos)>>8))
	key[8] = byte(t.Nanos)
	switch {
	case t.Nanos == 0:
		return secondsKeySize
	case t == eval.NoTime:
		return 0
	}
	return timeKeySize
}

// joinKeys compiles the whole key from its cells.
func joinKeys(k kernel.Kernel, cells []eval.Texts) eval.Texts {
	if len(cells) == 1 {
		return cells[0]
	}
	out := column.Texts{Kernel: k}
	columns := make([]*batch.Column, len(cells))
	return func() *batch.Column {
		for i, cell := range cells {
			columns[i] = cell()
		}
		return out.Join(columns)
	}
}
