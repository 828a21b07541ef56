package aggregate

import (
	"encoding/binary"

	"github.com/rowfold/rowfold/internal/column"
	"github.com/rowfold/rowfold/internal/wire"
)

// An encoded Partial is its notes and then blocks of groups, column by column.
// docs/saved-results.md gives the bytes, which later releases must still read.

// blockGroups is the most groups in a block: one batch for the table that merges it.
const blockGroups = column.MergeRows

func partitionOf(hash uint32, partitions int) int {
	return int(uint64(hash) * uint64(partitions) >> 32)
}

// Encode appends p in the form that Merge reads into a Partial of one partition.
func (p *Partial) Encode(dst []byte) []byte {
	e := encoder{blocks: make([][]uint32, 1), progress: func() {}}
	dst = e.appendNotes(dst, p)
	for _, in := range p.parts {
		dst = e.appendPart(dst, in)
	}
	return dst
}

// An encoder writes groups as blocks for a Partial of so many partitions.
type encoder struct {
	blocks   [][]uint32 // by partition: the groups of the block that is filling
	progress func()
}

func (e *encoder) appendNotes(dst []byte, p *Partial) []byte {
	var seed uint64
	if len(e.blocks) > 1 {
		seed = p.options.Seed
	}
	return p.notes.encode(wire.AppendUint(wire.AppendUint(dst, len(e.blocks)), seed))
}

func (e *encoder) appendPart(dst []byte, in *part) []byte {
	for _, block := range in.pending {
		dst = append(dst, block...)
	}
	return e.appendGroups(dst, in)
}

// appendGroups deals the groups out in one pass, so that a block's are still in the cache.
func (e *encoder) appendGroups(dst []byte, in *part) []byte {
	if in.keys.Len() == 0 { // its tallies may still have noted the decimals of skipped rows
		return e.appendBlock(dst, in, 0)
	}
	blocks := e.blocks
	for id, hash := range in.keys.Hashes()[1:] {
		i := partitionOf(hash, len(blocks))
		block := &blocks[i]
		if *block = append(*block, uint32(id+1)); len(*block) == blockGroups {
			dst = e.appendBlock(dst, in, i)
		}
	}
	for i, groups := range e.blocks {
		if len(groups) > 0 {
			dst = e.appendBlock(dst, in, i)
		}
	}
	return dst
}

func (e *encoder) appendBlock(dst []byte, in *part, partition int) []byte {
	groups := e.blocks[partition]
	dst = binary.LittleEndian.AppendUint64(wire.AppendUint(dst, partition), 0)
	start := len(dst)
	dst = in.keys.AppendKeys(wire.AppendUint(dst, len(groups)), groups)
	for _, t := range in.tallies {
		dst = t.Encode(dst, groups)
	}
	binary.LittleEndian.PutUint64(dst[start-8:], uint64(len(dst)-start))
	e.blocks[partition] = groups[:0]
	e.progress()
	return dst
}

// nextBlock returns a block's partition, all of it, and what follows its frame.
func nextBlock(r *wire.Reader) (partition int, framed, body []byte) {
	framed = r.Rest()
	partition = r.UpTo(MaxPartitions - 1)
	body = r.Take(r.Fixed())
	return partition, framed[:len(framed)-r.Len()], body
}
