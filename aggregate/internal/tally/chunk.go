package tally

import (
	"encoding/binary"

	"github.com/rowfold/rowfold/aggregate/internal/column"
	"github.com/rowfold/rowfold/internal/grow"
	"github.com/rowfold/rowfold/internal/wire"
)

// runs are distinct integers in rising order, and how often each came.
type runs struct {
	values, counts []int64
	piece          []int64
}

func (r *runs) reset(room int) {
	r.values, r.counts = grow.Room(r.values[:0], room), grow.Room(r.counts[:0], room)
}

// add takes integers in order.
func (r *runs) add(v, count int64) {
	if last := len(r.values) - 1; last >= 0 && r.values[last] == v {
		r.counts[last] += count
	} else {
		r.values = append(r.values, v)
		r.counts = append(r.counts, count)
	}
}

// fromSorted is add for one of each, without its branch, which repeats make unpredictable.
func (r *runs) fromSorted(sorted []int64) {
	r.reset(len(sorted))
	values, ends := r.values[:len(sorted)], r.counts[:len(sorted)]
	last, previous := 0, sorted[0]
	for i, v := range sorted {
		last += int(uint64(previous^v|-(previous^v)) >> 63) // given an if, the compiler would branch
		values[last], ends[last], previous = v, int64(i+1), v
	}
	for i := last; i > 0; i-- {
		ends[i] -= ends[i-1]
	}
	r.values, r.counts = values[:last+1], ends[:last+1]
}

// A chunk is runs, packed: their scale, their number and the first value, and
// then pieces, each a column of steps from value to value and one of counts.
type chunk struct {
	scale, runs int
	first       int64
	pieces      []byte
}

// pieceRuns is short, so that one long step widens few others.
const pieceRuns = 256

// appendChunk spoils the values.
func (r *runs) appendChunk(dst []byte, scale int) []byte {
	dst = wire.AppendUint(wire.AppendUint(dst, scale), len(r.values))
	var previous int64
	if len(r.values) > 0 {
		previous = r.values[0]
	}
	dst = binary.AppendVarint(dst, previous)
	for i, v := range r.values {
		r.values[i], previous = v-previous, v
	}
	for from := 0; from < len(r.values); from += pieceRuns {
		to := min(from+pieceRuns, len(r.values))
		dst = wire.AppendInts(wire.AppendInts(dst, r.values[from:to]), r.counts[from:to])
	}
	return dst
}

// readChunk checks a chunk's frame, and decodes none of its runs.
func readChunk(r *wire.Reader) chunk {
	c := chunk{scale: r.UpTo(column.MaxScale), runs: r.UpTo(r.Len() * pieceRuns), first: r.Int(), pieces: r.Rest()}
	for left := c.runs; left > 0 && r.Err() == nil; left -= pieceRuns {
		r.SkipInts(min(left, pieceRuns))
		r.SkipInts(min(left, pieceRuns))
	}
	return c
}

func (r *runs) read(c chunk) {
	r.reset(c.runs)
	pieces, v := wire.NewReader(c.pieces), c.first
	for left := c.runs; left > 0; left -= pieceRuns {
		r.piece = pieces.Ints(r.piece, min(left, pieceRuns))
		for i, step := range r.piece {
			v += step
			r.piece[i] = v
		}
		r.values = append(r.values, r.piece...)
		r.counts = append(r.counts, pieces.Counts(r.piece, len(r.piece))...)
	}
}
