package gen

import (
	"fmt"
	"iter"
	"math"
	"math/bits"
	"math/rand/v2"
)

const (
	maxTenths = 999     // temperatures lie within ±99.9
	blockSize = 1 << 21 // a block's size if every row were the longest
	keyStride = 16      // keys up to this long are copied with one move
)

// A source turns a block's number into its rows. Blocks are seeded apart, so
// their bytes do not depend on which goroutine fills them, or when.
type source struct {
	seed       uint64
	blockRows  int64
	longestRow int
	text       []byte // every "name;", then padding
	keys       []key
	values     [2*maxTenths + 1]value
	noise      [1 << 16]int16
}

type key struct {
	start int
	size  int32
	mean  int32 // in tenths
}

// A value is a temperature and its newline, sized for one move.
type value struct {
	text [7]byte
	size uint8
}

func newSource(stations iter.Seq[Station], seed uint64) (*source, error) {
	s := &source{seed: seed}
	for station := range stations {
		if err := station.check(); err != nil {
			return nil, err
		}
		size := len(station.Name) + len(";")
		s.keys = append(s.keys, key{len(s.text), int32(size), int32(math.Round(station.Mean * 10))})
		s.text = append(append(s.text, station.Name...), ';')
		s.longestRow = max(s.longestRow, size+len("-99.9\n"))
	}
	s.text = append(s.text, make([]byte, keyStride)...)
	s.blockRows = int64(max(1, blockSize/s.longestRow))

	for i := range s.values {
		v := &s.values[i]
		v.size = uint8(copy(v.text[:], fmt.Sprintf("%.1f\n", float64(i-maxTenths)/10)))
	}
	fillGaussian(s.noise[:])
	return s, nil
}

// blockBytes is the buffer size that fill needs: its moves overshoot a row.
func (s *source) blockBytes() int { return int(s.blockRows)*s.longestRow + keyStride }

// fill writes the first rows of a block into buffer and returns them.
func (s *source) fill(buffer []byte, block, rows int64) []byte {
	random := rand.NewPCG(s.seed, uint64(block))
	end := 0
	for range rows {
		// The draw's high bits choose the station and its low bits the noise.
		draw := random.Uint64()
		index, _ := bits.Mul64(draw, uint64(len(s.keys)))
		k := s.keys[index]

		*(*[keyStride]byte)(buffer[end:]) = [keyStride]byte(s.text[k.start:])
		if k.size > keyStride {
			copy(buffer[end:], s.text[k.start:][:k.size])
		}
		end += int(k.size)

		tenths := k.mean + int32(s.noise[uint16(draw)])
		v := &s.values[min(max(tenths, -maxTenths), maxTenths)+maxTenths]
		*(*[len(v.text)]byte)(buffer[end:]) = v.text
		end += int(v.size)
	}
	return buffer[:end]
}

// fillGaussian fills table with evenly spaced quantiles of a bell curve whose
// standard deviation is 100 tenths. The curve is that of 40,000 coin tosses,
// which needs no floating point: math.Exp differs between architectures.
func fillGaussian(table []int16) {
	const (
		halfTosses = 20_000
		reach      = 500 // five deviations; the table resolves a little over four
	)
	var weights [reach]int64
	weights[0] = 1 << 36
	total := weights[0]
	for k := int64(1); k < reach; k++ {
		weights[k] = weights[k-1] * (halfTosses - k + 1) / (halfTosses + k)
		total += 2 * weights[k]
	}

	middle := len(table) / 2
	offset, covered := 0, weights[0] // covered is the weight within ±offset
	for i := range middle {
		for covered*int64(len(table)) < total*int64(2*i+1) {
			offset++
			covered += 2 * weights[offset]
		}
		table[middle+i], table[middle-1-i] = int16(offset), int16(-offset)
	}
}
