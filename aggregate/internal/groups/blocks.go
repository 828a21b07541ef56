package groups

import (
	"math"
	"slices"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/blocks"
	"github.com/rowfold/rowfold/internal/wire"
)

// blockSize is what a block of several groups is kept to, so that little memory can merge it.
const blockSize = 1 << 20

// An Encoder writes groups as blocks, each of one partition.
type Encoder struct {
	Progress func() // if it is set, it is called after each block

	ends  []uint32 // by partition: where its groups end in dealt
	dealt []uint32
}

// NewEncoder returns an Encoder for so many partitions.
func NewEncoder(partitions int) *Encoder { return &Encoder{ends: make([]uint32, partitions)} }

// Partitions is how many the Encoder deals groups into.
func (e *Encoder) Partitions() int { return len(e.ends) }

// Append appends a table's groups. It takes about a block's worth for each partition at
// a time, so that the groups of a large table are not gathered from all over it.
func (e *Encoder) Append(dst []byte, t *Table) []byte {
	if t.Len() == 0 && t.Lane == 0 { // its tallies may still have noted the decimals of skipped rows
		return e.appendBlock(dst, t, 0, nil)
	}
	// A partition seldom gets an eighth more than its share, so few need a second block.
	atOnce := blocks.MaxGroups + (len(e.ends)-1)*blocks.MaxGroups*7/8
	hashes, divisible := t.Keys.Hashes(), t.divisible()
	for first := 1; first < len(hashes); first += atOnce {
		e.deal(hashes[first:min(first+atOnce, len(hashes))], uint32(first))
		start := uint32(0)
		for partition, end := range e.ends {
			var whole []uint32
			dst, whole = e.appendLarge(dst, t, divisible, partition, e.dealt[start:end])
			for ; len(whole) > 0; whole = whole[min(len(whole), blocks.MaxGroups):] {
				dst = e.appendBlock(dst, t, partition, whole[:min(len(whole), blocks.MaxGroups)])
			}
			start = end
		}
	}
	return dst
}

// deal sorts groups by partition, by counting. They have these hashes, and are numbered from first.
func (e *Encoder) deal(hashes []uint32, first uint32) {
	e.dealt = batch.Sized(e.dealt, len(hashes))
	ends, dealt, partitions := e.ends, e.dealt, uint64(len(e.ends))
	clear(ends)
	for _, hash := range hashes {
		ends[uint64(hash)*partitions>>32]++
	}
	start := uint32(0)
	for i, count := range ends {
		ends[i], start = start, start+count
	}
	for i, hash := range hashes {
		end := &ends[uint64(hash)*partitions>>32]
		dealt[*end] = first + uint32(i)
		*end++
	}
}

func (e *Encoder) appendBlock(dst []byte, t *Table, partition int, groups []uint32) []byte {
	before := len(dst)
	dst, start := startBlock(dst, t, partition, groups)
	for _, each := range t.Tallies {
		dst = each.Encode(dst, groups)
	}
	if size := len(dst) - start; size > blockSize && len(groups) > 1 {
		dst = dst[:before]
		for piece := range slices.Chunk(groups, max(len(groups)*blockSize/size/2, 1)) {
			dst = e.appendBlock(dst, t, partition, piece)
		}
		return dst
	}
	e.endBlock(dst, start)
	return dst
}

// startBlock appends a block's frame and its keys, and returns where its body starts.
func startBlock(dst []byte, t *Table, partition int, groups []uint32) (_ []byte, start int) {
	dst = blocks.StartFrame(dst, t.Lane, partition)
	return t.Keys.AppendKeys(wire.AppendUint(dst, len(groups)), groups), len(dst)
}

// endBlock fills in the length of the block that dst ends with.
func (e *Encoder) endBlock(dst []byte, start int) {
	blocks.EndFrame(dst, start)
	if e.Progress != nil {
		e.Progress()
	}
}

// AppendBlocks implements [blocks.Table].
func (t *Table) AppendBlocks(dst []byte, partitions int) []byte {
	if t.encoder == nil || t.encoder.Partitions() != partitions {
		t.encoder = NewEncoder(partitions)
	}
	return t.encoder.Append(dst, t)
}

// Merge implements [blocks.Table].
func (t *Table) Merge(b blocks.Block, source wire.Provenance, rewrite blocks.Rewrite) error {
	r := wire.NewReader(b.Body)
	r.Provenance = source
	keys := t.readKeys(r)
	if r.Err() != nil {
		return r.Err()
	}
	if rewrite == nil {
		t.ids = t.Keys.Lookup(keys, t.ids)
	} else {
		t.lookUpRewritten(keys, rewrite)
	}
	t.Grow()
	for _, each := range t.Tallies {
		each.Merge(r, t.ids)
	}
	if r.Len() > 0 {
		r.Fail()
	}
	return r.Err()
}

// readKeys reads what table.AppendKeys wrote.
func (t *Table) readKeys(r *wire.Reader) *batch.Column {
	keys, size := &t.keys, 0
	keys.Resize(r.UpTo(blocks.MaxGroups))
	t.lengths = r.Counts(t.lengths, len(keys.Lens))
	starts, lens := keys.Starts[:len(t.lengths)], keys.Lens[:len(t.lengths)]
	for i, length := range t.lengths {
		starts[i], lens[i] = uint32(size), uint32(length)
		if size += int(length); size > math.MaxUint32 {
			r.Fail()
			return keys
		}
	}
	t.text.Start(1) // for its padding
	t.text.Buffer = append(t.text.Buffer, r.Take(size)...)
	keys.Text = t.text.Column().Text
	return keys
}

// lookUpRewritten sets t.ids, with group 0 for those that are dropped.
func (t *Table) lookUpRewritten(keys *batch.Column, rewrite blocks.Rewrite) {
	out := &t.rewritten
	out.Start(len(keys.Lens))
	t.ids = batch.Sized(t.ids, len(keys.Lens))
	kept := uint32(0)
	var scratch []byte
	for row := range keys.Lens {
		key, member := keys.Cell(row), []byte(nil)
		if t.Sets != nil {
			key, member = t.Sets.SplitMember(key)
		}
		var keep bool
		if scratch, keep = rewrite(scratch[:0], key); !keep {
			t.ids[row] = 0
			continue
		}
		if t.Sets != nil {
			out.Buffer = append(t.Sets.AppendOwner(out.Buffer, scratch), member...)
		} else {
			out.Buffer = append(out.Buffer, scratch...)
		}
		out.EndCell()
		kept++
		t.ids[row] = kept
	}
	t.kept = t.Keys.Lookup(out.Column(), t.kept)
	for row, place := range t.ids {
		if place > 0 {
			t.ids[row] = t.kept[place-1]
		}
	}
}
