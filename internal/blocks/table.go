package blocks

import (
	"iter"

	"github.com/rowfold/rowfold/internal/wire"
)

// A Table holds the groups of one lane with their tallies, numbered from 1. It is for one goroutine.
type Table interface {
	// Len is the number of groups.
	Len() int

	// Size is the memory held, and how much of it DrainValues would free.
	Size() (all, values int)

	// Reset forgets every group, and keeps the memory.
	Reset()

	// Merge adds the groups of a block. The rewrite may be nil.
	Merge(b Block, source wire.Provenance, rewrite Rewrite) error

	// AppendBlocks appends all the groups, dealt by their hashes into so many partitions.
	AppendBlocks(dst []byte, partitions int) []byte

	// CountMembers adds a run of another lane's members to the distinct counts of their
	// groups. The other table must hold each member once, and no later table may hold it again.
	CountMembers(members Table, from, to uint32)

	// RowCounts yields each group's key with its number of rows, which is zero if no tally counts them all.
	RowCounts() iter.Seq2[[]byte, int64]

	// DrainValues takes out the values that statistics such as median keep, so that they can be
	// sorted on disk. Those of one Owner come together, in any order and with any repeats.
	DrainValues(take func(owner Owner, value []byte, count int64))

	// Conclude works out the statistics of drained values. Each distinct value must come
	// once, in the order of its bytes. Total is the sum of their counts, and above zero.
	Conclude(owner Owner, total int64, sorted iter.Seq2[[]byte, int64])
}

// A Rewrite appends the key that a group is to be merged under, or says to drop the group.
type Rewrite func(dst, key []byte) (rewritten []byte, keep bool)

// An Owner identifies one tally of one group, within a Table.
type Owner uint64
