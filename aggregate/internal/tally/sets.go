package tally

import (
	"github.com/rowfold/rowfold/aggregate/internal/column"
	"github.com/rowfold/rowfold/aggregate/internal/table"
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/wire"
)

// Sets counts each group's distinct texts. Its members are no part of its state as
// a Tally: their table is encoded, partitioned and united like one of groups, and
// only then are they counted in Sizes.
type Sets struct {
	Sizes Counts

	// Members holds each text after the key of its group.
	Members *table.Table
	// Keys is the table of the groups, or nil if the query has no keys.
	Keys *table.Table

	joined  column.Texts
	present batch.Column
	ids     []uint32
}

// Add folds a batch in. Missing cells are no members.
func (s *Sets) Add(groups []uint32, texts *batch.Column) {
	if s.Keys == nil {
		s.ids = s.Members.Lookup(s.presentCells(groups, texts), s.ids)
		return
	}
	s.joined.Start(len(groups))
	for row, group := range groups {
		if group != 0 && texts.Lens[row] > 0 {
			s.joined.Buffer = s.AppendOwner(s.joined.Buffer, s.Keys.Key(group))
			s.joined.Copy(texts, row)
			s.joined.EndCell()
		}
	}
	s.ids = s.Members.Lookup(s.joined.Column(), s.ids)
}

func (s *Sets) presentCells(groups []uint32, texts *batch.Column) *batch.Column {
	out, n := &s.present, 0
	out.Text = texts.Text
	out.Resize(len(groups))
	starts, lens, keptStarts, keptLens := texts.Starts[:len(groups)], texts.Lens[:len(groups)], out.Starts, out.Lens
	for row, group := range groups {
		keptStarts[n], keptLens[n] = starts[row], lens[row]
		n += int(min(group, lens[row], 1))
	}
	out.Resize(n)
	return out
}

// AppendOwner appends what comes before the text in a member of the group with this key.
func (s *Sets) AppendOwner(dst, key []byte) []byte {
	if s.Keys == nil {
		return dst
	}
	return wire.AppendBytes(dst, key)
}

// SplitMember returns the key of a member's group, and its text.
func (s *Sets) SplitMember(member []byte) (key, text []byte) {
	if s.Keys == nil {
		return nil, member
	}
	r := wire.NewReader(member)
	return r.Bytes(), r.Rest()
}

// Grow is part of Tally.
func (s *Sets) Grow(n int) { s.Sizes.Grow(n) }

// Reset is part of Tally.
func (s *Sets) Reset() { s.Sizes.Reset() }

// Size is part of Tally.
func (s *Sets) Size() int { return s.Sizes.Size() }

// Encode is part of Tally.
func (s *Sets) Encode(dst []byte, groups []uint32) []byte { return s.Sizes.Encode(dst, groups) }

// Merge is part of Tally.
func (s *Sets) Merge(r *wire.Reader, groups []uint32) {
	if r.Version > 1 {
		s.Sizes.Merge(r, groups)
		return
	}
	// Version 1 lists the members with their groups.
	s.joined.Start(column.MergeRows)
	for _, group := range groups {
		for range r.UpTo(r.Len()) {
			if s.Keys != nil {
				s.joined.Buffer = s.AppendOwner(s.joined.Buffer, s.Keys.Key(group))
			}
			s.joined.Buffer = append(s.joined.Buffer, r.Bytes()...)
			s.joined.EndCell()
			if s.joined.Full() {
				s.ids = s.Members.Lookup(s.joined.Column(), s.ids)
				s.joined.Start(column.MergeRows)
			}
		}
	}
	s.ids = s.Members.Lookup(s.joined.Column(), s.ids)
}
