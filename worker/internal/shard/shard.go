// Package shard works out which part of the inputs a run covers, when many runs share them.
package shard

import (
	"errors"
	"fmt"
	"hash/crc32"
	"hash/fnv"
	"math/bits"
	"path/filepath"

	"github.com/rowfold/rowfold/internal/saved"
	"github.com/rowfold/rowfold/internal/source"
)

// A Shard is one of Count shares of the inputs, by bytes. A compressed file
// belongs whole to the shard that its first byte is in.
type Shard struct {
	Index, Count int // Index is from 1

	// Start, if above zero, is where the first record truly is, as the
	// error of merging the shards gives it.
	Start int64
}

// Validate refuses a shard that cannot be.
func (s Shard) Validate() error {
	if s != (Shard{}) && (s.Index < 1 || s.Index > s.Count || s.Start < 0) {
		return fmt.Errorf("there is no shard %d/%d: shards are numbered from 1 to their count", s.Index, s.Count)
	}
	return nil
}

// Bounds returns the shard's share of so many bytes, before it is moved to records.
func (s Shard) Bounds(total int64) (from, to int64) {
	if s.Count == 0 {
		return 0, total
	}
	at := func(index int) int64 {
		high, low := bits.Mul64(uint64(total), uint64(index))
		quotient, _ := bits.Div64(high, low, uint64(s.Count))
		return int64(quotient)
	}
	return at(s.Index - 1), at(s.Index)
}

// A Share is the part of the inputs that a run covers, and what it records of them.
// Its offsets count the stored bytes of all the inputs, end to end.
type Share struct {
	Shard
	From, To int64
	Unsized  bool // some input is a pipe
	Record   saved.ShardRange

	bases []int64 // where each input starts, and then the total
}

// New returns a shard's share of some inputs. The zero Shard has all.
func New(shard Shard, sources []source.Source) (*Share, error) {
	sizes := make([]int64, len(sources))
	for i, source := range sources {
		if sizes[i] = source.Size(); sizes[i] < 0 && shard.Count > 0 {
			return nil, fmt.Errorf("%s has no known size, so it cannot be cut into shards", source.Name())
		}
	}
	s := Whole(sizes)
	total := s.To
	s.Shard = shard
	s.From, s.To = shard.Bounds(total)
	if shard.Start > 0 && (shard.Start < s.From || shard.Start > total) {
		return nil, fmt.Errorf("shard %d/%d cannot start at byte %d", shard.Index, shard.Count, shard.Start)
	}
	if shard.Count > 0 {
		var names []string
		for _, source := range sources {
			names = append(names, filepath.Base(source.Name()))
		}
		s.Record = saved.ShardRange{Index: shard.Index, Count: shard.Count, Start: s.From, End: s.To, Run: Digest(fmt.Appendf(nil, "%q %d", names, s.bases))}
	}
	return s, nil
}

// Whole returns the share that has all of inputs with these sizes, of which -1 is unknown.
func Whole(sizes []int64) *Share {
	s := &Share{bases: []int64{0}}
	for _, size := range sizes {
		s.Unsized, s.To = s.Unsized || size < 0, s.To+max(size, 0)
		s.bases = append(s.bases, s.To)
	}
	return s
}

// After is how many of the share's bytes are in later inputs than the one in this place.
func (s *Share) After(place int) int64 { return max(s.To-s.bases[place+1], 0) }

// Touches says whether the input in this place must be opened.
func (s *Share) Touches(place int) bool {
	return s.Count == 0 || s.bases[place] < s.To && s.From < s.bases[place+1]
}

// ReachesEnd says whether the input in this place ends within the shard.
func (s *Share) ReachesEnd(place int) bool { return s.Count == 0 || s.bases[place+1] <= s.To }

// CutsInto says whether the shard starts after the input's own start.
func (s *Share) CutsInto(place int) bool { return s.From > s.bases[place] }

// Total is the number of bytes to be read, or -1 if that is unknown.
func (s *Share) Total() int64 {
	if s.Unsized {
		return -1
	}
	return s.To - s.From
}

// Digest returns a short name for some data.
func Digest(data []byte) string {
	sum := fnv.New128a()
	sum.Write(data)
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// A Span is the part of one input that a run reads.
type Span struct {
	Start source.Boundary
	Stop  int64 // of a mapped input
	Empty bool
}

// Narrow cuts all the rows of an input down to those that are the shard's.
func (s *Share) Narrow(place int, in source.Input, all Span) (Span, error) {
	base, size := s.bases[place], s.bases[place+1]-s.bases[place]
	span, streamed := all, in.About().Streamed
	align := func(offset int64) (int64, error) {
		if streamed {
			return size, nil
		}
		if offset <= all.Start.Offset {
			return all.Start.Offset, nil
		}
		aligned, err := in.Align(offset)
		return min(aligned, all.Stop), err
	}
	var errStart, errStop error
	if s.CutsInto(place) {
		if span.Start.Offset = s.Start - base; s.Start == 0 {
			span.Start.Offset, errStart = align(s.From - base)
		}
		s.Record.Start, span.Empty = base+span.Start.Offset, streamed
	}
	if !s.ReachesEnd(place) {
		span.Stop, errStop = align(s.To - base)
	}
	span.Empty = span.Empty || !streamed && span.Start.Offset >= span.Stop
	if errStart == nil && !span.Empty && s.CutsInto(place) {
		span.Start.Context, errStart = in.ContextAt(span.Start.Offset)
	}
	return span, errors.Join(errStart, errStop)
}

// NoteEnd records where the shard ended, if that was within the input in this place.
func (s *Share) NoteEnd(place int, end int64) {
	if !s.ReachesEnd(place) {
		s.Record.End = s.bases[place] + end
	}
}

// CheckContext fails a shard that ends in a context which the next could not know of.
func (s *Share) CheckContext(place int, in source.Input, end source.Boundary) error {
	if about := in.About(); !s.ReachesEnd(place) && !about.Streamed && end.Context != "" && !in.FindsContext() {
		return fmt.Errorf("%s: its columns change part of the way through, which later shards cannot see: read it whole, or compress it", about.Name)
	}
	return nil
}

// MayStartInRecord says whether the shard's first record in an input is only a guess.
func (s *Share) MayStartInRecord(place int, in source.Input, start int64) bool {
	return s.CutsInto(place) && s.Start == 0 && in.MayBeInRecord(start)
}

// SampleDigest covers all of a small file, and evenly spaced pieces of a large
// one: every shard must work it out, and reading all would undo the sharding.
func SampleDigest(in source.Input) (string, error) {
	const pieces, pieceSize = 16, 1 << 20
	head, _ := in.Head()
	about, sum := in.About(), crc32.ChecksumIEEE(head)
	for i := 0; i < pieces && !about.Streamed; i++ {
		from, to := Shard{Index: i + 1, Count: pieces}.Bounds(about.Size)
		from = max(from, to-pieceSize)
		err := in.Range(from, to).Map(func(text []byte) error {
			sum = crc32.Update(sum, crc32.IEEETable, text[:to-from])
			return nil
		})
		if err != nil {
			return "", fmt.Errorf("%s: %w", about.Name, err)
		}
	}
	return fmt.Sprintf("%08x", sum), nil
}

// InputID returns the saved.CountedInput.ID of one version of an input.
func InputID(name string, size int64, version string) string {
	return Digest(fmt.Appendf(nil, "%q %d %q", filepath.Base(name), size, version))
}
