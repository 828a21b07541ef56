package worker

import (
	"errors"
	"fmt"
	"hash/crc32"
	"hash/fnv"
	"math/bits"
	"path/filepath"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/ingest"
	"github.com/rowfold/rowfold/internal/union"
)

// A Shard is one of Count shares of the inputs, by bytes. A compressed file
// belongs whole to the shard that its first byte is in.
type Shard struct {
	Index, Count int // Index is from 1

	// Start, if above zero, is where the first record truly is, as the
	// error of merging the shards gives it.
	Start int64
}

func (s Shard) validate() error {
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

// A share is the part of the inputs that a run covers, and what it records of them.
type share struct {
	Shard
	from, to int64
	bases    []int64 // where each input starts, and then the total
	unsized  bool
	record   union.ShardRange
}

func newShare(shard Shard, sources []*ingest.Source) (*share, error) {
	s := &share{Shard: shard, bases: []int64{0}}
	for i, source := range sources {
		if source.Size < 0 && shard.Count > 0 {
			return nil, fmt.Errorf("%w: %s has no known size, so it cannot be cut into shards", ErrJob, source.Name)
		}
		s.unsized = s.unsized || source.Size < 0
		s.bases = append(s.bases, s.bases[i]+max(source.Size, 0))
	}
	s.from, s.to = shard.Bounds(s.bases[len(sources)])
	if shard.Start > 0 && (shard.Start < s.from || shard.Start > s.bases[len(sources)]) {
		return nil, fmt.Errorf("%w: shard %d/%d cannot start at byte %d", ErrJob, shard.Index, shard.Count, shard.Start)
	}
	if shard.Count > 0 {
		var names []string
		for _, source := range sources {
			names = append(names, filepath.Base(source.Name))
		}
		s.record = union.ShardRange{Index: shard.Index, Count: shard.Count, Start: s.from, End: s.to, Run: digest(fmt.Appendf(nil, "%q %d", names, s.bases))}
	}
	return s, nil
}

// touches says whether the input in this place must be opened.
func (s *share) touches(place int) bool {
	return s.Count == 0 || s.bases[place] < s.to && s.from < s.bases[place+1]
}

// reachesEnd says whether the input in this place ends within the shard.
func (s *share) reachesEnd(place int) bool { return s.Count == 0 || s.bases[place+1] <= s.to }

// cutsInto says whether the shard starts after the input's own start.
func (s *share) cutsInto(place int) bool { return s.from > s.bases[place] }

// narrow sets the part of an input that is the shard's.
func (s *share) narrow(in *input) error {
	base, size := s.bases[in.place], s.bases[in.place+1]-s.bases[in.place]
	end := in.stop // which --skip-last may have moved
	align := func(offset int64) (int64, error) {
		if in.Streamed {
			return size, nil
		}
		if start := int64(in.source.Layout.Start); offset <= start {
			return start, nil
		}
		aligned, err := in.Align(offset, in.guess())
		return min(aligned, end), err
	}
	var errStart, errStop error
	if s.cutsInto(in.place) {
		if in.start = s.Start - base; s.Start == 0 {
			in.start, errStart = align(s.from - base)
		}
		s.record.Start, in.empty = base+in.start, in.Streamed
	}
	if s.Count > 0 && s.to < base+size {
		in.stop, errStop = align(s.to - base)
	}
	in.empty = in.empty || !in.Streamed && in.start >= in.stop
	if errStart == nil && !in.empty && s.cutsInto(in.place) {
		in.proof.proved.context, errStart = in.contextAt(in.start)
	}
	return errors.Join(errStart, errStop)
}

// noteEnd records where the shard ended, if that was within this input.
func (s *share) noteEnd(in *input) {
	if base := s.bases[in.place]; s.Count > 0 && s.to < s.bases[in.place+1] {
		if s.record.End = base + in.stop; !in.Streamed {
			s.record.End = base + max(in.stop, in.proved())
		}
	}
}

// total is the number of bytes to be read, or -1 if that is unknown.
func (s *share) total() int64 {
	if s.unsized {
		return -1
	}
	return s.to - s.from
}

// mayStartInRecord says whether the shard's first record in this input is only a guess.
func (s *share) mayStartInRecord(in *input) bool {
	if !s.cutsInto(in.place) || s.Start > 0 || !in.source.Layout.Multiline() {
		return false
	}
	if in.Remote() { // too far away to look
		return true
	}
	before := in.Range(max(in.start-batch.MaxRecord, int64(in.source.Layout.Start)), in.start)
	doubtful := true
	_ = before.Window.Map(before.File, func(text []byte) error { // unread, it stays a guess
		doubtful = !in.source.Layout.OneLineEach(text[:before.Window.Length])
		return nil
	})
	return doubtful
}

// sampleDigest covers all of a small file, and evenly spaced pieces of a large
// one: every shard must work it out, and reading all would undo the sharding.
func sampleDigest(in *input, head []byte) (string, error) {
	const pieces, pieceSize = 16, 1 << 20
	sum := crc32.ChecksumIEEE(head)
	for i := int64(0); i < pieces && !in.Streamed; i++ {
		from, to := Shard{Index: int(i + 1), Count: pieces}.Bounds(in.Size)
		piece := in.Range(max(from, to-pieceSize), to)
		err := piece.Window.Map(piece.File, func(text []byte) error {
			sum = crc32.Update(sum, crc32.IEEETable, text[:piece.Window.Length])
			return nil
		})
		if err != nil {
			return "", fmt.Errorf("%s: %w", in.Name, err)
		}
	}
	return fmt.Sprintf("%08x", sum), nil
}

func digest(data []byte) string {
	sum := fnv.New128a()
	sum.Write(data)
	return fmt.Sprintf("%x", sum.Sum(nil))
}
