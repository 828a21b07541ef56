package report

import (
	"encoding/binary"
	"maps"
	"math"
	"slices"
)

const (
	// maxSeries is the number of colours in style.css.
	maxSeries = 8

	// These bound the memory of choosing among a result's series.
	maxCandidates     = 50_000
	maxCandidateBytes = 4 << 20
)

// A seriesSet is the greatest few series of a result. A series is the rows that
// differ only in the keys that a chart has on its axes.
type seriesSet struct {
	keys   []int // the columns that tell series apart
	labels []string
	places map[string]int // in labels, by identity
	key    []byte

	candidates int  // how many series were compared
	overflowed bool // there are others, which were not
}

// chooseSeries ranks the series by the total of the first statistic.
func chooseSeries(r result, axes []int, limit int) *seriesSet {
	s := &seriesSet{places: map[string]int{}}
	s.keys = slices.DeleteFunc(slices.Clone(r.keys), func(column int) bool { return slices.Contains(axes, column) })

	type candidate struct {
		row   int
		total float64
	}
	var candidates []candidate
	size := 0
	for row := range r.groups {
		if r.lacksAny(row, axes) {
			continue
		}
		i, known := s.of(r, row)
		if !known {
			if len(candidates) == maxCandidates || size > maxCandidateBytes {
				s.overflowed = true
				continue
			}
			i, size = len(candidates), size+len(s.key)
			s.places[string(s.key)], candidates = i, append(candidates, candidate{row: row})
		}
		if value := r.number(row, r.charted[0]); !math.IsNaN(value) {
			candidates[i].total += math.Abs(value)
		}
	}

	s.candidates = len(candidates)
	chosen := largest(len(candidates), limit, func(i int) float64 { return candidates[i].total })
	maps.DeleteFunc(s.places, func(_ string, i int) bool { return !slices.Contains(chosen, i) })
	for identity, i := range s.places {
		s.places[identity] = slices.Index(chosen, i)
	}
	for _, i := range chosen {
		s.labels = append(s.labels, r.label(candidates[i].row, s.keys...))
	}
	return s
}

// of returns the place of a row's series, if it has one.
func (s *seriesSet) of(r result, row int) (place int, ok bool) {
	s.key = s.key[:0]
	for _, column := range s.keys {
		v := r.Cell(row, column)
		s.key = v.Append(append(s.key, byte(v.Kind)))
		s.key = binary.LittleEndian.AppendUint32(s.key, uint32(len(s.key))) // so that no two rows of cells spell the same bytes
	}
	place, ok = s.places[string(s.key)]
	return place, ok
}

// noteSeries says which series are left out. noun is what a chart draws one as.
func (p page) noteSeries(r result, s *seriesSet, noun string) {
	among := counted(s.candidates, noun)
	if s.overflowed {
		among = "the first " + among
	}
	if len(s.labels) < s.candidates || s.overflowed {
		p.note("The ? of ? with the greatest total ?.", len(s.labels), among, r.name(r.charted[0]))
	}
}
