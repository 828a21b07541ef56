package tally

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/rowfold/rowfold/aggregate/internal/column"
	"github.com/rowfold/rowfold/aggregate/internal/table"
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/grow"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/wire"
)

// A profile counts each of a group's values until they are more than these many, or these many bytes.
const (
	MaxProfiled      = 1000
	maxProfiledBytes = 256 << 10
)

// Profiles describe each group's cells, whatever they hold, in bounded memory. While a group has
// few values they are only counted, which is quick. Past that it keeps just their [Outline].
type Profiles struct {
	Kernel kernel.Kernel
	Seed   uint64

	profiles []profile
	size     int

	// Scratch space.
	ids     []uint32
	one     column.Texts
	scanner outliner
}

type profile struct {
	notation Notation
	outline  *Outline // nil while the values are counted

	values *table.Table
	counts []int64 // by id
	bytes  int     // of the values
}

// Add folds a batch in. It is quick where the rows of a group come together.
func (t *Profiles) Add(groups []uint32, cells *batch.Column, notation Notation) {
	for from, to := 0, 0; from < len(groups); from = to {
		for to = from + 1; to < len(groups) && groups[to] == groups[from]; {
			to++
		}
		if groups[from] == 0 {
			continue
		}
		run := cells
		if to-from < len(groups) { // kernels write past the end of a column
			t.one.Start(to - from)
			for row := from; row < to; row++ {
				t.one.Copy(cells, row)
			}
			run = t.one.Column()
		}
		p := &t.profiles[groups[from]]
		if p.notation |= notation; p.outline != nil {
			t.scanner.addCells(t.Kernel, p.outline, run)
		} else {
			t.count(p, run, nil)
		}
	}
}

// count counts each cell once, or as often as times says.
func (t *Profiles) count(p *profile, cells *batch.Column, times []int64) {
	if p.values == nil {
		p.values, p.counts = table.New(t.Kernel, t.Seed, table.Roomy), []int64{0}
		t.size += p.values.Size()
	}
	t.size -= p.values.Size()
	t.ids = p.values.Lookup(cells, t.ids)
	for id := len(p.counts); id <= p.values.Len(); id++ {
		p.bytes += len(p.values.Key(uint32(id)))
	}
	p.counts = grow.Zeroed(p.counts, p.values.Len()+1)
	counts := p.counts
	for row, id := range t.ids[:len(cells.Lens)] {
		if times == nil {
			counts[id]++
		} else {
			counts[id] += times[row]
		}
	}
	t.size += p.values.Size()
	if p.values.Len() > MaxProfiled+1 || p.bytes > maxProfiledBytes { // one may be the empty cell
		t.stopCounting(p)
	}
}

func (t *Profiles) stopCounting(p *profile) {
	p.outline = t.outlineOf(p)
	if p.values != nil {
		t.size -= p.values.Size()
	}
	p.values, p.counts = nil, nil
}

func (t *Profiles) outlineOf(p *profile) *Outline {
	if p.outline != nil {
		return p.outline
	}
	o := new(Outline)
	for id := 1; id < len(p.counts); id++ {
		t.scanner.addCell(o, p.values.Key(uint32(id)), p.counts[id])
	}
	return o
}

// A Counted value came so many times.
type Counted struct {
	Value []byte
	Count int64
}

// Of describes a group's cells. It lists their values, the commonest first, unless they are too many.
func (t *Profiles) Of(group uint32) (d Description, values []Counted, listed bool) {
	p := &t.profiles[group]
	d = t.outlineOf(p).describe(p.notation)
	for id := 1; id < len(p.counts); id++ {
		if value := p.values.Key(uint32(id)); d.isValue(value) {
			values = append(values, Counted{value, p.counts[id]})
		}
	}
	slices.SortFunc(values, func(a, b Counted) int { return cmp.Or(cmp.Compare(b.Count, a.Count), bytes.Compare(a.Value, b.Value)) })
	return d, values, p.outline == nil && len(values) <= MaxProfiled
}

// Grow is part of Tally.
func (t *Profiles) Grow(n int) { t.profiles = grow.Zeroed(t.profiles, n) }

// Reset is part of Tally.
func (t *Profiles) Reset() {
	clear(t.profiles)
	t.profiles, t.size = t.profiles[:0], 0
}

// Size is part of Tally.
func (t *Profiles) Size() int { return t.size + grow.Size(t.profiles) }

// Encode is part of Tally. A group is its notation, and then a zero and its outline,
// or one more than the number of its values and each with its count.
func (t *Profiles) Encode(dst []byte, groups []uint32) []byte {
	for _, group := range groups {
		p := &t.profiles[group]
		if dst = wire.AppendUint(dst, int(p.notation)); p.outline != nil {
			dst = p.outline.encode(append(dst, 0))
			continue
		}
		dst = wire.AppendUint(dst, max(len(p.counts), 1))
		for id := 1; id < len(p.counts); id++ {
			dst = wire.AppendUint(wire.AppendBytes(dst, p.values.Key(uint32(id))), p.counts[id])
		}
	}
	return dst
}

// Merge is part of Tally.
func (t *Profiles) Merge(r *wire.Reader, groups []uint32) {
	for _, group := range groups {
		p := &t.profiles[group]
		p.notation |= Notation(r.UpTo(int(allNotations)))
		values := r.UpTo(MaxProfiled+2) - 1
		if values < 0 {
			t.stopCounting(p)
			t.scanner.merge(p.outline, r)
			continue
		}
		var times []int64
		t.one.Start(values)
		for range values {
			t.one.Buffer = append(t.one.Buffer, r.Bytes()...)
			t.one.EndCell()
			times = append(times, r.Count())
		}
		cells := t.one.Column()
		if p.outline == nil && values > 0 {
			t.count(p, cells, times)
			continue
		}
		for row, count := range times {
			t.scanner.addCell(p.outline, cells.Cell(row), count)
		}
	}
}
