package tally

import (
	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/internal/column"
	"github.com/rowfold/rowfold/internal/grow"
	"github.com/rowfold/rowfold/internal/radix"
	"github.com/rowfold/rowfold/internal/wire"
)

// Bags keeps each group's distinct numbers and how often each came, for exact
// percentiles.
//
// Numbers are appended as they come, and now and then sorted and packed into a
// [chunk]. Merging only copies chunks. When a bag's chunks have doubled in size
// they are united, so memory follows the distinct values and not the rows.
// While groups have few numbers each, there are no bags: see [looseNumbers].
type Bags struct {
	// Shares are the percentiles wanted, each from 0 to 1.
	Shares []decimal.Decimal

	groups int
	loose  looseNumbers
	bagged bool // the numbers are in bags, and none is loose
	bags   []bag
	scale  int // of the fresh numbers
	wide   sparse[wideBag]
	held   int // bytes behind the bags

	floats        *Bags // of long floats, once there are any: see floating.go
	holdsFloating bool

	mostRuns int // in any one bag's chunks, which take far more room to unite

	answers   []answer // by group from answered on, then by share
	answered  uint32
	concluded sparse[[]decimal.Decimal] // by share

	// Scratch space.
	ints, counts, merging []int64
	owners                []uint32
	chunk                 []byte
	runs                  runs
	apart                 [mostApart]runs
	parted                []sortedList // of the group that is being encoded in parts
	pairs, spare          []radix.Pair
}

type bag struct {
	fresh  []int64
	packed []byte // chunks, end to end
	chunks int
	runs   int // in all its chunks
	united int // the chunks are united again at twice this size
}

const (
	mostFresh   = 16 << 10 // numbers in one bag
	plentyFresh = 512      // once the bags together hold more than ampleSize
	ampleSize   = 32 << 20 // bytes
	leastChunks = 4        // fewer are not worth uniting before the end
)

// Add folds a batch in.
func (b *Bags) Add(groups []uint32, n *column.Numbers) {
	if !b.bagged && b.addLoose(groups, n) {
		return
	}
	b.useBags()
	defer b.forgetGroupZero()
	if n.Scale > b.scale {
		for group := range b.bags {
			b.pack(uint32(group))
		}
		b.scale = n.Scale
	}
	bags, aligned := b.bags, n.Scale == b.scale
	for row, v := range n.Ints[:len(groups)] {
		if bag := &bags[groups[row]]; v > column.Wide && aligned && len(bag.fresh) < cap(bag.fresh) {
			bag.fresh = append(bag.fresh, v)
		} else if v != column.Missing {
			b.add(groups[row], n, row)
		}
	}
}

// forgetGroupZero drops the numbers of rows that must not count.
func (b *Bags) forgetGroupZero() { b.bags[0].fresh = b.bags[0].fresh[:0] }

func (b *Bags) add(group uint32, n *column.Numbers, row int) {
	if v, fits := column.Times(n.Ints[row], column.Pow10[b.scale-n.Scale]); fits { // column.Wide does not
		b.addFresh(group, v)
	} else if code, fits := toFloating(n.At(row)); fits {
		b.floatBags().addFresh(group, code)
	} else {
		b.addWide(group, wideRun{n.At(row), 1})
	}
}

func (b *Bags) floatBags() *Bags {
	if b.floats == nil {
		b.floats = &Bags{holdsFloating: true}
	}
	b.useBags()
	b.floats.bagged = true
	if len(b.floats.bags) < len(b.bags) {
		b.floats.Grow(len(b.bags))
	}
	return b.floats
}

func (b *Bags) addFresh(group uint32, v int64) {
	bag := &b.bags[group]
	if len(bag.fresh) < cap(bag.fresh) {
		bag.fresh = append(bag.fresh, v)
		return
	}
	if size := len(bag.fresh); size >= mostFresh || size >= plentyFresh && b.held > ampleSize {
		b.pack(group)
	}
	bag.fresh = append(roomIn(b, bag.fresh, 1), v)
}

// roomIn is grow.Room for a slice that counts towards the bags' size.
func roomIn[T any](b *Bags, s []T, n int) []T {
	b.held -= grow.Size(s)
	s = grow.Room(s, n)
	b.held += grow.Size(s)
	return s
}

// pack turns a bag's fresh numbers into a chunk.
func (b *Bags) pack(group uint32) {
	bag := &b.bags[group]
	if len(bag.fresh) > 0 {
		b.chunk = b.freshChunk(b.chunk[:0], bag)
		b.addChunks(group, b.chunk, 1, len(b.runs.values))
		bag.fresh = bag.fresh[:0]
	}
}

func (b *Bags) freshChunk(dst []byte, bag *bag) []byte {
	b.ints = grow.Room(b.ints[:0], len(bag.fresh))
	radix.SortInts(bag.fresh, b.ints[:len(bag.fresh)])
	b.runs.fromSorted(bag.fresh)
	return b.runs.appendChunk(dst, b.scale)
}

func (b *Bags) addChunks(group uint32, packed []byte, chunks, runs int) {
	bag := &b.bags[group]
	bag.runs += runs
	b.mostRuns = max(b.mostRuns, bag.runs)
	bag.packed, bag.chunks = append(roomIn(b, bag.packed, len(packed)), packed...), bag.chunks+chunks
	if bag.chunks == 1 {
		bag.united = len(bag.packed)
	} else if bag.chunks >= leastChunks && len(bag.packed) > 2*bag.united {
		before := len(bag.packed)
		scale, _ := b.unite(group)
		if b.replaceChunks(group, scale); bag.united > before*3/4 { // few values repeat, so wait longer
			bag.united *= 4
		}
	}
}

// replaceChunks makes b.runs a bag's only chunk.
func (b *Bags) replaceChunks(group uint32, scale int) {
	bag := &b.bags[group]
	b.held -= grow.Size(bag.packed)
	bag.packed, bag.chunks = b.runs.appendChunk(bag.packed[:0], scale), 1
	bag.runs, bag.united, b.held = len(b.runs.values), len(bag.packed), b.held+grow.Size(bag.packed)
}

// unite reads all of a bag's chunks into b.runs, and returns their scale. Numbers
// that do not fit that scale move to the wide bag; the chunks must then be replaced.
func (b *Bags) unite(group uint32) (scale int, moved bool) {
	const bias = 1 << 63 // makes integers sort as unsigned
	bag := &b.bags[group]
	if bag.chunks == 1 {
		c := readChunk(wire.NewReader(bag.packed))
		b.runs.read(c)
		return c.scale, false
	}
	size := 0
	for r := wire.NewReader(bag.packed); r.Len() > 0; {
		c := readChunk(r)
		scale, size = max(scale, c.scale), size+c.runs
	}
	b.pairs = grow.Room(b.pairs[:0], size)
	for r := wire.NewReader(bag.packed); r.Len() > 0; {
		c := readChunk(r)
		b.runs.read(c)
		for i, v := range b.runs.values {
			if scaled, fits := column.Times(v, column.Pow10[scale-c.scale]); fits {
				b.pairs = append(b.pairs, radix.Pair{Key: uint64(scaled) + bias, Value: uint64(b.runs.counts[i])})
			} else {
				b.addWide(group, wideRun{decimal.New(v, c.scale), b.runs.counts[i]})
				moved = true
			}
		}
	}
	b.spare = grow.Room(b.spare[:0], len(b.pairs))
	radix.Sort(b.pairs, b.spare[:len(b.pairs)])
	b.runs.reset(len(b.pairs))
	for _, p := range b.pairs {
		b.runs.add(int64(p.Key-bias), int64(p.Value))
	}
	return scale, moved
}

// Grow is part of Tally.
func (b *Bags) Grow(n int) {
	b.groups = n
	if b.bagged {
		b.bags = grow.Room(b.bags, n-len(b.bags))[:n]
	}
}

// Reset is part of Tally.
func (b *Bags) Reset() {
	for group, old := range b.bags {
		b.bags[group] = bag{fresh: old.fresh[:0], packed: old.packed[:0]}
	}
	if b.held > ampleSize || len(b.wide.items) > 0 { // another group gets each bag, so all would grow to the largest
		b.bags, b.held = nil, 0
	}
	b.bags, b.scale = b.bags[:0], 0
	b.groups, b.bagged, b.mostRuns, b.answers = 0, false, 0, b.answers[:0]
	b.loose.reset()
	b.wide.reset()
	b.concluded.reset()
	if b.floats != nil {
		b.floats.Reset()
	}
}

// Size is part of Tally.
func (b *Bags) Size() int {
	if b == nil {
		return 0
	}
	const toUnite = 48 // bytes for each run: two pairs, a value and a count
	return b.floats.Size() + b.loose.size() + grow.Size(b.bags) + b.held + b.wide.size() + toUnite*max(b.mostRuns, cap(b.runs.values))
}

// Encode is part of Tally.
func (b *Bags) Encode(dst []byte, groups []uint32) []byte {
	dst = b.encodeLoose(dst, groups)
	if !b.bagged {
		return append(dst, 0)
	}
	dst = b.wide.encode(b.encodeChunks(append(dst, 1), groups, fewNumbers), groups, encodeWideBag)
	if b.floats == nil || len(b.floats.bags) == 0 {
		return append(dst, 0)
	}
	return b.floatBags().encodeChunks(append(dst, 1), groups, 0)
}

// encodeChunks leaves out the fresh numbers of a bag that has no more than so many.
func (b *Bags) encodeChunks(dst []byte, groups []uint32, loose int) []byte {
	for _, group := range groups {
		if bag := &b.bags[group]; len(bag.fresh) <= loose {
			dst = append(wire.AppendUint(dst, bag.chunks), bag.packed...)
		} else {
			dst = b.freshChunk(append(wire.AppendUint(dst, bag.chunks+1), bag.packed...), bag)
		}
	}
	return dst
}

// Merge is part of Tally.
func (b *Bags) Merge(r *wire.Reader, groups []uint32) {
	if r.Version > 1 {
		b.mergeLoose(r, groups)
		if r.UpTo(1) == 0 {
			return
		}
	}
	b.useBags()
	b.mergeChunks(r, groups)
	eachListed(r, groups, func(group uint32) {
		for range r.UpTo(r.Len()) {
			b.addWide(group, wideRun{r.Decimal(), r.Count()})
		}
	})
	if r.UpTo(1) == 1 {
		b.floatBags().mergeChunks(r, groups)
	}
}

func (b *Bags) mergeChunks(r *wire.Reader, groups []uint32) {
	for _, group := range groups {
		chunks, packed, runs := r.UpTo(r.Len()), r.Rest(), 0
		for range chunks {
			runs += readChunk(r).runs
		}
		if chunks > 0 && r.Err() == nil {
			b.addChunks(group, packed[:len(packed)-r.Len()], chunks, runs)
		}
	}
}
