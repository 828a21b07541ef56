package chart

import (
	"encoding/binary"
	"maps"
	"math"
	"slices"
)

const (
	// These bound the memory of choosing among a result's series.
	maxCandidates     = 50_000
	maxCandidateBytes = 4 << 20
)

// A SeriesSet is the greatest few series of a result. A series is the rows that
// differ only in the keys that a chart has on its axes.
type SeriesSet struct {
	keys   []int // the columns that tell series apart
	Labels []string
	places map[string]int // in labels, by identity
	key    []byte

	Candidates int  // how many series were compared
	Overflowed bool // there are others, which were not
}

// ChooseSeries ranks the series by the total of the first statistic.
func ChooseSeries(r Result, axes []int, limit int) *SeriesSet {
	s := &SeriesSet{places: map[string]int{}}
	s.keys = slices.DeleteFunc(slices.Clone(r.Keys), func(column int) bool { return slices.Contains(axes, column) })

	type candidate struct {
		row   int
		total float64
	}
	var candidates []candidate
	size := 0
	for row := range r.Groups {
		if r.LacksAny(row, axes) {
			continue
		}
		i, known := s.Of(r, row)
		if !known {
			if len(candidates) == maxCandidates || size > maxCandidateBytes {
				s.Overflowed = true
				continue
			}
			i, size = len(candidates), size+len(s.key)
			s.places[string(s.key)], candidates = i, append(candidates, candidate{row: row})
		}
		if value := r.Number(row, r.Charted[0]); !math.IsNaN(value) {
			candidates[i].total += math.Abs(value)
		}
	}

	s.Candidates = len(candidates)
	chosen := Largest(len(candidates), limit, func(i int) float64 { return candidates[i].total })
	maps.DeleteFunc(s.places, func(_ string, i int) bool { return !slices.Contains(chosen, i) })
	for identity, i := range s.places {
		s.places[identity] = slices.Index(chosen, i)
	}
	for _, i := range chosen {
		s.Labels = append(s.Labels, r.Label(candidates[i].row, s.keys...))
	}
	return s
}

// Of returns the place of a row's series, if it has one.
func (s *SeriesSet) Of(r Result, row int) (place int, ok bool) {
	s.key = s.key[:0]
	for _, column := range s.keys {
		v := r.Cell(row, column)
		s.key = v.Append(append(s.key, byte(v.Kind)))
		s.key = binary.LittleEndian.AppendUint32(s.key, uint32(len(s.key))) // so that no two rows of cells spell the same bytes
	}
	place, ok = s.places[string(s.key)]
	return place, ok
}
