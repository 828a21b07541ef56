package tally

import (
	"encoding/binary"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/column"
	"github.com/rowfold/rowfold/internal/grow"
	"github.com/rowfold/rowfold/internal/table"
	"github.com/rowfold/rowfold/internal/wire"
)

// Sets keeps each group's distinct texts. They share one table, where a member
// is a group's number followed by a text.
type Sets struct {
	members *table.Table
	earlier []uint32 // by member: the one before it in its set, or zero
	sets    []set

	batch column.Texts
	ids   []uint32
}

type set struct{ size, latest uint32 }

const groupSize = 4

// NewSets returns empty sets that keep their members in this table.
func NewSets(members *table.Table) *Sets { return &Sets{members: members, earlier: []uint32{0}} }

// Add folds a batch in. Missing cells are no members.
func (s *Sets) Add(groups []uint32, texts *batch.Column) {
	s.batch.Start(len(groups))
	for row, group := range groups {
		if texts.Lens[row] > 0 {
			s.batch.Buffer = binary.LittleEndian.AppendUint32(s.batch.Buffer, group)
			s.batch.Copy(texts, row)
			s.batch.EndCell()
		}
	}
	s.addBatch()
}

func (s *Sets) addBatch() {
	s.ids = s.members.Lookup(s.batch.Column(), s.ids)
	s.earlier = grow.Room(s.earlier, len(s.ids))
	for member := uint32(len(s.earlier)); int(member) <= s.members.Len(); member++ {
		owner := &s.sets[binary.LittleEndian.Uint32(s.members.Key(member))]
		s.earlier = append(s.earlier, owner.latest)
		*owner = set{owner.size + 1, member}
	}
}

// Of returns the size of a group's set.
func (s *Sets) Of(group uint32) int64 { return int64(s.sets[group].size) }

// Grow is part of Tally.
func (s *Sets) Grow(n int) { s.sets = grow.Zeroed(s.sets, n) }

// Reset is part of Tally.
func (s *Sets) Reset() {
	s.members.Reset()
	s.earlier, s.sets = s.earlier[:1], s.sets[:0]
}

// Size is part of Tally.
func (s *Sets) Size() int { return s.members.Size() + grow.Size(s.earlier) + grow.Size(s.sets) }

// Encode is part of Tally.
func (s *Sets) Encode(dst []byte, groups []uint32) []byte {
	for _, group := range groups {
		dst = wire.AppendUint(dst, s.sets[group].size)
		for member := s.sets[group].latest; member != 0; member = s.earlier[member] {
			dst = wire.AppendBytes(dst, s.members.Key(member)[groupSize:])
		}
	}
	return dst
}

// Merge is part of Tally.
func (s *Sets) Merge(r *wire.Reader, groups []uint32) {
	s.batch.Start(column.MergeRows)
	for _, group := range groups {
		for range r.UpTo(r.Len()) {
			s.batch.Buffer = append(binary.LittleEndian.AppendUint32(s.batch.Buffer, group), r.Bytes()...)
			if s.batch.EndCell(); s.batch.Full() {
				s.addBatch()
				s.batch.Start(column.MergeRows)
			}
		}
	}
	s.addBatch()
}
