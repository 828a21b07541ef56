package aggregate

import (
	"encoding/binary"
	"errors"
	"math/bits"

	"github.com/rowfold/rowfold/aggregate/internal/column"
	"github.com/rowfold/rowfold/aggregate/internal/wire"
	"github.com/rowfold/rowfold/reader/split"
)

// An encoded Partial is its notes and then blocks of groups, column by column.
// docs/saved-results.md gives the bytes, which later releases must still read.

// blockGroups is the most groups in a block: one batch for the table that merges it.
const blockGroups = column.MergeRows

func partitionOf(hash uint32, partitions int) int {
	return int(uint64(hash) >> (32 - bits.TrailingZeros(uint(partitions))))
}

// Encode appends p in the form that Merge reads into a Partial of one partition.
func (p *Partial) Encode(dst []byte) []byte { return p.encode(dst, 1, func() {}) }

func (p *Partial) encode(dst []byte, partitions int, progress func()) []byte {
	var seed uint64
	if partitions > 1 {
		seed = p.options.Seed
	}
	dst = p.notes.encode(wire.AppendUint(wire.AppendUint(dst, partitions), seed))

	// The groups are dealt out in one pass, so a block's are still in the cache.
	blocks := make([][]uint32, partitions)
	for _, in := range p.parts {
		if in.keys.Len() == 0 { // its tallies may still have noted the decimals of skipped rows
			dst = in.encodeBlock(dst, 0, nil)
		}
		for id, hash := range in.keys.Hashes()[1:] {
			i := partitionOf(hash, partitions)
			if blocks[i] = append(blocks[i], uint32(id+1)); len(blocks[i]) == blockGroups {
				dst, blocks[i] = in.encodeBlock(dst, i, blocks[i]), blocks[i][:0]
				progress()
			}
		}
		for i, groups := range blocks {
			if len(groups) > 0 {
				dst, blocks[i] = in.encodeBlock(dst, i, groups), groups[:0]
				progress()
			}
		}
	}
	return dst
}

func (in *part) encodeBlock(dst []byte, partition int, groups []uint32) []byte {
	dst = binary.LittleEndian.AppendUint64(wire.AppendUint(dst, partition), 0)
	start := len(dst)
	dst = in.keys.AppendKeys(wire.AppendUint(dst, len(groups)), groups)
	for _, t := range in.tallies {
		dst = t.Encode(dst, groups)
	}
	binary.LittleEndian.PutUint64(dst[start-8:], uint64(len(dst)-start))
	return dst
}

// Merge adds what a Folder or a Partial of the same plan encoded. Several
// goroutines may merge at once. After an error p is of no further use.
func (p *Partial) Merge(encoded []byte) error {
	r := wire.NewReader(encoded)
	partitions, seed := r.UpTo(MaxPartitions), r.Uint()
	if len(p.parts) > 1 && (partitions != len(p.parts) || seed != p.options.Seed) {
		return errors.New("the partial result was encoded for another seed or number of partitions")
	}
	p.mutex.Lock()
	p.notes.merge(r)
	p.mutex.Unlock()

	blocks := make([][][]byte, len(p.parts))
	for r.Len() > 0 {
		i := r.UpTo(MaxPartitions-1) % len(blocks)
		blocks[i] = append(blocks[i], r.Take(r.Fixed()))
	}
	if err := r.Err(); err != nil {
		return err
	}

	// A part that another merge holds is put off, and waited for only at the end.
	first, busy := int(p.merges.Add(1))*(len(blocks)/2+1), []int(nil)
	for i := range blocks {
		if i = (first + i) % len(blocks); len(blocks[i]) == 0 {
			continue
		}
		if !p.parts[i].mutex.TryLock() {
			busy = append(busy, i)
		} else if err := p.mergeAndUnlock(p.parts[i], blocks[i]); err != nil {
			return err
		}
	}
	for _, i := range busy {
		p.parts[i].mutex.Lock()
		if err := p.mergeAndUnlock(p.parts[i], blocks[i]); err != nil {
			return err
		}
	}
	return nil
}

func (p *Partial) mergeAndUnlock(in *part, blocks [][]byte) error {
	defer in.mutex.Unlock()
	for _, block := range blocks {
		r := wire.NewReader(block)
		keys := in.readKeys(r)
		if r.Err() == nil {
			in.ids = in.group(keys, len(keys.Lens), in.ids)
			for _, t := range in.tallies {
				t.Merge(r, in.ids)
			}
		}
		if r.Err() != nil || r.Len() > 0 {
			return wire.ErrDamaged
		}
		if err := p.measure(in); err != nil {
			return err
		}
	}
	return nil
}

// readKeys reads what Table.AppendKeys wrote.
func (in *part) readKeys(r *wire.Reader) *split.Column {
	const maxText = 1<<32 - 1
	keys, size := &in.merging, 0
	keys.Resize(r.UpTo(blockGroups))
	for i := range keys.Lens {
		length := r.UpTo(maxText - size)
		keys.Starts[i], keys.Lens[i] = uint32(size), uint32(length)
		size += length
	}
	in.batch.Start(1) // for its padding
	in.batch.Buffer = append(in.batch.Buffer, r.Take(size)...)
	keys.Text = in.batch.Column().Text
	return keys
}
