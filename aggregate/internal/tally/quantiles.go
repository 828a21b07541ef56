package tally

import (
	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/aggregate/internal/column"
	"github.com/rowfold/rowfold/internal/grow"
	"github.com/rowfold/rowfold/internal/radix"
	"github.com/rowfold/rowfold/internal/wire"
)

// Quantiles keeps each group's distinct numbers and how often each came, for exact
// percentiles.
//
// Numbers are appended as they come, and now and then sorted and packed into a
// [chunk]. Merging only copies chunks. When a multiset's chunks have doubled in size
// they are united, so memory follows the distinct values and not the rows.
// While groups have few numbers each, there are no multisets: see [flatNumbers].
type Quantiles struct {
	// Shares are the percentiles wanted, each from 0 to 1.
	Shares []decimal.Decimal

	groups      int
	flat        flatNumbers
	inMultisets bool // the numbers are in multisets, and the flat list is empty
	multisets   []multiset
	scale       int // of the unsorted numbers
	wide        sparse[wideMultiset]
	held        int // bytes behind the multisets

	floats        *Quantiles // of long floats, once there are any: see quantiles_floats.go
	holdsFloating bool

	mostRuns int // in any one multiset's chunks, which take far more room to unite

	answers   []answer // by group from answered on, then by share
	answered  uint32
	concluded sparse[[]decimal.Decimal] // by share

	// Scratch space.
	ints, counts, merging []int64
	mergingGroups         []uint32
	chunk                 []byte
	runs                  runs
	apart                 [mostApart]runs
	parted                []sortedList // of the group that is being encoded in parts
	pairs, spare          []radix.Pair
}

type multiset struct {
	unsorted []int64
	packed   []byte // chunks, end to end
	chunks   int
	runs     int // in all its chunks
	united   int // the chunks are united again at twice this size
}

const (
	maxUnsorted        = 16 << 10 // numbers in one multiset
	maxUnsortedIfLarge = 512      // once the multisets together hold more than largeSize
	largeSize          = 32 << 20 // bytes
	leastChunks        = 4        // fewer are not worth uniting before the end
)

// Add folds a batch in.
func (b *Quantiles) Add(groups []uint32, n *column.Numbers) {
	if !b.inMultisets && b.addFlat(groups, n) {
		return
	}
	b.useMultisets()
	defer b.forgetGroupZero()
	if n.Scale > b.scale {
		for group := range b.multisets {
			b.pack(uint32(group))
		}
		b.scale = n.Scale
	}
	multisets, aligned := b.multisets, n.Scale == b.scale
	for row, v := range n.Ints[:len(groups)] {
		if multiset := &multisets[groups[row]]; v > column.Wide && aligned && len(multiset.unsorted) < cap(multiset.unsorted) {
			multiset.unsorted = append(multiset.unsorted, v)
		} else if v != column.Missing {
			b.add(groups[row], n, row)
		}
	}
}

// forgetGroupZero drops the numbers of rows that must not count.
func (b *Quantiles) forgetGroupZero() { b.multisets[0].unsorted = b.multisets[0].unsorted[:0] }

func (b *Quantiles) add(group uint32, n *column.Numbers, row int) {
	if v, fits := column.Times(n.Ints[row], column.Pow10[b.scale-n.Scale]); fits { // column.Wide does not
		b.addUnsorted(group, v)
	} else if code, fits := toFloating(n.At(row)); fits {
		b.floatMultisets().addUnsorted(group, code)
	} else {
		b.addWide(group, wideRun{n.At(row), 1})
	}
}

func (b *Quantiles) floatMultisets() *Quantiles {
	if b.floats == nil {
		b.floats = &Quantiles{holdsFloating: true}
	}
	b.useMultisets()
	b.floats.inMultisets = true
	if len(b.floats.multisets) < len(b.multisets) {
		b.floats.Grow(len(b.multisets))
	}
	return b.floats
}

func (b *Quantiles) addUnsorted(group uint32, v int64) {
	multiset := &b.multisets[group]
	if len(multiset.unsorted) < cap(multiset.unsorted) {
		multiset.unsorted = append(multiset.unsorted, v)
		return
	}
	if size := len(multiset.unsorted); size >= maxUnsorted || size >= maxUnsortedIfLarge && b.held > largeSize {
		b.pack(group)
	}
	multiset.unsorted = append(roomIn(b, multiset.unsorted, 1), v)
}

// roomIn is grow.Room for a slice that counts towards the multisets' size.
func roomIn[T any](b *Quantiles, s []T, n int) []T {
	b.held -= grow.Size(s)
	s = grow.Room(s, n)
	b.held += grow.Size(s)
	return s
}

// pack turns a multiset's unsorted numbers into a chunk.
func (b *Quantiles) pack(group uint32) {
	multiset := &b.multisets[group]
	if len(multiset.unsorted) > 0 {
		b.chunk = b.chunkOfUnsorted(b.chunk[:0], multiset)
		b.addChunks(group, b.chunk, 1, len(b.runs.values))
		multiset.unsorted = multiset.unsorted[:0]
	}
}

func (b *Quantiles) chunkOfUnsorted(dst []byte, multiset *multiset) []byte {
	b.ints = grow.Room(b.ints[:0], len(multiset.unsorted))
	radix.SortInts(multiset.unsorted, b.ints[:len(multiset.unsorted)])
	b.runs.fromSorted(multiset.unsorted)
	return b.runs.appendChunk(dst, b.scale)
}

func (b *Quantiles) addChunks(group uint32, packed []byte, chunks, runs int) {
	multiset := &b.multisets[group]
	multiset.runs += runs
	b.mostRuns = max(b.mostRuns, multiset.runs)
	multiset.packed, multiset.chunks = append(roomIn(b, multiset.packed, len(packed)), packed...), multiset.chunks+chunks
	if multiset.chunks == 1 {
		multiset.united = len(multiset.packed)
	} else if multiset.chunks >= leastChunks && len(multiset.packed) > 2*multiset.united {
		before := len(multiset.packed)
		scale, _ := b.unite(group)
		if b.replaceChunks(group, scale); multiset.united > before*3/4 { // few values repeat, so wait longer
			multiset.united *= 4
		}
	}
}

// replaceChunks makes b.runs a multiset's only chunk.
func (b *Quantiles) replaceChunks(group uint32, scale int) {
	multiset := &b.multisets[group]
	b.held -= grow.Size(multiset.packed)
	multiset.packed, multiset.chunks = b.runs.appendChunk(multiset.packed[:0], scale), 1
	multiset.runs, multiset.united, b.held = len(b.runs.values), len(multiset.packed), b.held+grow.Size(multiset.packed)
}

// unite reads all of a multiset's chunks into b.runs, and returns their scale. Numbers
// that do not fit that scale move to the wide multiset; the chunks must then be replaced.
func (b *Quantiles) unite(group uint32) (scale int, moved bool) {
	const bias = 1 << 63 // makes integers sort as unsigned
	multiset := &b.multisets[group]
	if multiset.chunks == 1 {
		c := readChunk(wire.NewReader(multiset.packed))
		b.runs.read(c)
		return c.scale, false
	}
	size := 0
	for r := wire.NewReader(multiset.packed); r.Len() > 0; {
		c := readChunk(r)
		scale, size = max(scale, c.scale), size+c.runs
	}
	b.pairs = grow.Room(b.pairs[:0], size)
	for r := wire.NewReader(multiset.packed); r.Len() > 0; {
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
func (b *Quantiles) Grow(n int) {
	b.groups = n
	if b.inMultisets {
		b.multisets = grow.Room(b.multisets, n-len(b.multisets))[:n]
	}
}

// Reset is part of Tally.
func (b *Quantiles) Reset() {
	for group, old := range b.multisets {
		b.multisets[group] = multiset{unsorted: old.unsorted[:0], packed: old.packed[:0]}
	}
	if b.held > largeSize || len(b.wide.items) > 0 { // another group gets each multiset, so all would grow to the largest
		b.multisets, b.held = nil, 0
	}
	b.multisets, b.scale = b.multisets[:0], 0
	b.groups, b.inMultisets, b.mostRuns, b.answers = 0, false, 0, b.answers[:0]
	b.flat.reset()
	b.wide.reset()
	b.concluded.reset()
	if b.floats != nil {
		b.floats.Reset()
	}
}

// Size is part of Tally.
func (b *Quantiles) Size() int {
	if b == nil {
		return 0
	}
	const toUnite = 48 // bytes for each run: two pairs, a value and a count
	return b.floats.Size() + b.flat.size() + grow.Size(b.multisets) + b.held + b.wide.size() + toUnite*max(b.mostRuns, cap(b.runs.values))
}

// Encode is part of Tally.
func (b *Quantiles) Encode(dst []byte, groups []uint32) []byte {
	dst = b.encodeFlat(dst, groups)
	if !b.inMultisets {
		return append(dst, 0)
	}
	dst = b.wide.encode(b.encodeChunks(append(dst, 1), groups, fewNumbers), groups, encodeWideMultiset)
	if b.floats == nil || len(b.floats.multisets) == 0 {
		return append(dst, 0)
	}
	return b.floatMultisets().encodeChunks(append(dst, 1), groups, 0)
}

// encodeChunks leaves out the unsorted numbers of a multiset that has no more than skipUpTo,
// since encodeFlat has written those.
func (b *Quantiles) encodeChunks(dst []byte, groups []uint32, skipUpTo int) []byte {
	for _, group := range groups {
		if multiset := &b.multisets[group]; len(multiset.unsorted) <= skipUpTo {
			dst = append(wire.AppendUint(dst, multiset.chunks), multiset.packed...)
		} else {
			dst = b.chunkOfUnsorted(append(wire.AppendUint(dst, multiset.chunks+1), multiset.packed...), multiset)
		}
	}
	return dst
}

// Merge is part of Tally.
func (b *Quantiles) Merge(r *wire.Reader, groups []uint32) {
	if r.Version > 1 {
		b.mergeFlat(r, groups)
		if r.UpTo(1) == 0 {
			return
		}
	}
	b.useMultisets()
	b.mergeChunks(r, groups)
	eachListed(r, groups, func(group uint32) {
		for range r.UpTo(r.Len()) {
			b.addWide(group, wideRun{r.Decimal(), r.Count()})
		}
	})
	if r.UpTo(1) == 1 {
		b.floatMultisets().mergeChunks(r, groups)
	}
}

func (b *Quantiles) mergeChunks(r *wire.Reader, groups []uint32) {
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
