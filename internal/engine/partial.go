package engine

import (
	"sync"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/blocks"
	"github.com/rowfold/rowfold/internal/groups"
	"github.com/rowfold/rowfold/internal/identity"
	"github.com/rowfold/rowfold/internal/table"
	"github.com/rowfold/rowfold/internal/tally"
	"github.com/rowfold/rowfold/internal/wire"
)

// A Partial is the state of a query over the text that one Folder was given.
// Package union finishes it, or unites it with others.
type Partial struct {
	// Only Fold and FoldStream set these. A run on workers keeps them for each input.
	Content    *identity.Record
	inputNotes []string

	plan    *Plan
	options Options
	inputs  int64 // above the place of every input that was folded

	part    *part // nil until something is folded
	encoder *groups.Encoder
	flushed []byte // blocks of groups that have left the part

	mutex sync.Mutex // guards notes
	notes notes
}

// A part is the tables that a pipeline folds into.
type part struct {
	lanes   []*groups.Table
	keys    *table.Table  // of lane 0
	tallies []tally.Tally // likewise
	notes   *notes        // the Partial's

	memory   int64 // for all that the Partial holds; zero is no limit
	tooLarge bool  // some batch was not folded, as it alone would not fit
}

// NewPartial returns a Partial of no rows.
func (p *Plan) NewPartial(o Options) (*Partial, error) {
	o, err := o.resolve()
	if err != nil {
		return nil, err
	}
	return p.newPartial(o), nil
}

func (p *Plan) newPartial(o Options) *Partial {
	return &Partial{plan: p, options: o, encoder: groups.NewEncoder(max(o.Partitions, 1)), notes: newNotes(p)}
}

// newPart gives p empty tables, and returns them.
func (p *Partial) newPart() *part {
	lanes := p.plan.result.Layout(p.options.Kernel, p.options.Seed).NewTables(table.Roomy)
	p.part = &part{lanes: lanes, keys: lanes[0].Keys, tallies: lanes[0].Tallies, notes: &p.notes, memory: p.options.Memory}
	return p.part
}

// Plan returns the plan that p is a state of.
func (p *Partial) Plan() *Plan { return p.plan }

// Encode appends p for a union.Union with the same Seed and Partitions.
func (p *Partial) Encode(dst []byte) []byte {
	e := p.encoder
	dst = p.AppendNotes(blocks.Prelude{Partitions: e.Partitions(), Seed: p.options.Seed, Inputs: p.inputs}.Append(dst))
	dst = append(dst, p.flushed...)
	if p.part != nil {
		for _, lane := range p.part.lanes {
			dst = e.Append(dst, lane)
		}
	}
	return dst
}

// AppendNotes appends what p knows beside its groups. It is for package merge.
func (p *Partial) AppendNotes(dst []byte) []byte {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.notes.encode(dst)
}

// MergeNotes adds what AppendNotes wrote. It is for package merge.
func (p *Partial) MergeNotes(r *wire.Reader) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.notes.merge(r)
}

// Readings says what each tally has read. It is for package merge.
func (p *Partial) Readings() blocks.Readings {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	read := make(blocks.Readings, len(p.notes.read))
	for i, each := range p.notes.read {
		read[i] = byte(each)
	}
	return read
}

func (p *Partial) reset() {
	for _, lane := range p.part.lanes {
		lane.Reset()
	}
	p.flushed, p.inputs, p.part.tooLarge = p.flushed[:0], 0, false
	p.notes.reset()
}

// group returns the group of each row, reusing ids. With nil keys, all rows are
// in the group of the empty key.
func (in *part) group(keys *batch.Column, rows int, ids []uint32) []uint32 {
	const tallySize = 32 // about the most bytes that one takes for a new group
	main := in.lanes[0]
	if keys == nil {
		id := main.Add(nil)
		ids = batch.Sized(ids, rows)
		for row := range ids {
			ids[row] = id
		}
		return ids
	}
	// A key is copied several times on its way to the result.
	if !in.outgrows(8*len(keys.Text)) || !in.outgrows(8*textSize(keys)) {
		ids = main.Keys.Lookup(keys, ids)
		if !in.outgrows(main.Len() * len(in.tallies) * tallySize) {
			main.Grow()
			return ids
		}
	}
	in.tooLarge, ids = true, batch.Sized(ids, rows)
	clear(ids)
	return ids
}

func (in *part) growTallies() { in.lanes[0].Grow() }

func (in *part) outgrows(size int) bool { return in.memory > 0 && int64(size) > in.memory }

// textSize is how many bytes a column's cells have.
func textSize(c *batch.Column) (size int) {
	for _, length := range c.Lens {
		size += int(length)
	}
	return size
}
