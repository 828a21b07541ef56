package ladder

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode/utf16"
)

// Stats summarises a station's temperatures, in tenths of a degree.
type Stats struct{ Min, Max, Sum, Count int64 }

// Add takes in one temperature.
func (s *Stats) Add(tenths int64) { s.merge(Stats{tenths, tenths, tenths, 1}) }

func (s *Stats) merge(other Stats) {
	if s.Count == 0 {
		*s = other
		return
	}
	s.Min, s.Max = min(s.Min, other.Min), max(s.Max, other.Max)
	s.Sum += other.Sum
	s.Count += other.Count
}

// mean is in tenths. It takes the float64 steps of the challenge's reference
// program, because they decide which way a tie falls.
func (s *Stats) mean() int64 {
	sum := float64(s.Sum) / 10
	tenths := float64(sum / float64(s.Count) * 10) // the conversion forbids a fused multiply-add
	floor := math.Floor(tenths)
	if tenths-floor >= 0.5 {
		floor++
	}
	return int64(floor)
}

// Stations holds each station's Stats by name.
type Stations map[string]*Stats

// At returns a station's Stats, adding the station if it is new.
func (all Stations) At(name []byte) *Stats { return lookUp(all, name) }

// String is the challenge's answer. Its reference program is in Java, so names
// sort by UTF-16 code units.
func (all Stations) String() string {
	units := make(map[string][]uint16, len(all))
	for name := range all {
		units[name] = utf16.Encode([]rune(name))
	}
	var entries []string
	for _, name := range slices.SortedFunc(maps.Keys(all), func(a, b string) int { return slices.Compare(units[a], units[b]) }) {
		s := all[name]
		entries = append(entries, fmt.Sprintf("%s=%.1f/%.1f/%.1f", name, float64(s.Min)/10, float64(s.mean())/10, float64(s.Max)/10))
	}
	return "{" + strings.Join(entries, ", ") + "}\n"
}
