// Package blocks is the contract between aggregating and merging. Groups cross it as
// encoded blocks, which replies, spilled partitions and saved results are all made of.
// Merging reads only their frames and keys, and asks a [Plan] and its [Table]s for the rest.
//
// The members of each distinct are kept apart from their groups, in a lane of their
// own, so that those of one large group spread over all the partitions. Lane 0 is
// the groups. In any other, a key is a group's key and a member, and has no tallies.
//
// internal/saved/FORMAT.md gives the bytes of a block, which later releases must still read.
package blocks

import (
	"encoding/binary"
	"math"

	"github.com/rowfold/rowfold/internal/wire"
)

const (
	// MaxPartitions is the most partitions in a lane.
	MaxPartitions = 1024

	// MaxGroups is the most groups in a block: one batch for the table that merges it.
	MaxGroups = 1024
)

// A Block is some groups of one partition, encoded.
type Block struct {
	Lane, Partition int
	Framed          []byte // all of it
	Body            []byte // what follows its frame
}

// ReadBlock reads the next block.
func ReadBlock(r *wire.Reader) Block {
	framed, place := r.Rest(), r.UpTo(math.MaxInt32)
	body := r.Take(r.Fixed())
	return Block{place / MaxPartitions, place % MaxPartitions, framed[:len(framed)-r.Len()], body}
}

// Len is the number of groups in the block.
func (b Block) Len() int { return wire.NewReader(b.Body).UpTo(MaxGroups) }

// StartFrame appends the frame of a block, whose body the caller then appends.
func StartFrame(dst []byte, lane, partition int) []byte {
	return binary.LittleEndian.AppendUint64(wire.AppendUint(dst, lane*MaxPartitions+partition), 0)
}

// EndFrame fills in the length of the block that dst ends with, whose body starts at start.
func EndFrame(dst []byte, start int) {
	binary.LittleEndian.PutUint64(dst[start-8:], uint64(len(dst)-start))
}

// A Prelude comes before the notes and the blocks of a reply or a saved result.
type Prelude struct {
	Partitions int
	Seed       uint64 // zero with one partition
	Inputs     int64  // above the place of every input in a row's position
}

// Append appends the prelude.
func (p Prelude) Append(dst []byte) []byte {
	if p.Partitions == 1 {
		p.Seed = 0
	}
	return wire.AppendUint(wire.AppendUint(wire.AppendUint(dst, p.Partitions), p.Seed), p.Inputs)
}

// ReadPrelude reads what Append wrote.
func ReadPrelude(r *wire.Reader) Prelude {
	p := Prelude{Partitions: r.UpTo(MaxPartitions), Seed: r.Uint()}
	if r.Version > 1 {
		p.Inputs = int64(r.UpTo(1 << 40))
	}
	return p
}

// AppendDivider ends the blocks of one query of a run. The next query's follow.
func AppendDivider(dst []byte) []byte { return StartFrame(dst, 0, 0) }

// IsDivider says whether b is what AppendDivider wrote: a frame with no body.
func (b Block) IsDivider() bool { return len(b.Body) == 0 }

// ByQuery cuts the blocks of a run of so many queries at their dividers.
func ByQuery(encoded []byte, queries int) ([][]byte, error) {
	var parts [][]byte
	for r := wire.NewReader(encoded); len(parts) < queries-1; {
		before := r.Len()
		if b := ReadBlock(r); r.Err() != nil {
			return nil, r.Err()
		} else if b.IsDivider() {
			parts, encoded = append(parts, encoded[:len(encoded)-before]), r.Rest()
		}
	}
	return append(parts, encoded), nil
}
