package tally

import (
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/aggregate/internal/column"
	"github.com/rowfold/rowfold/aggregate/internal/table"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/times"
	"github.com/rowfold/rowfold/internal/wire"
)

func newModes() *Modes { return NewModes(table.New(kernel.Portable, 1, table.Compact)) }

func valuesOf(texts []string) Values {
	values := Values{Append: func(dst []byte, row int) []byte { return append(dst, texts[row]...) }}
	for _, text := range texts {
		values.Lens = append(values.Lens, uint32(len(text)))
	}
	return values
}

func numbersOf(texts []string) *column.Numbers {
	var n column.Numbers
	n.Start(len(texts))
	for row, text := range texts {
		d, _ := decimal.Parse([]byte(text), 0) // the tests spell them well
		n.Set(row, d)
	}
	return &n
}

// inGroupOne sizes a tally for one group, and returns the groups of so many rows of it.
func inGroupOne(t Tally, rows int) []uint32 {
	t.Grow(2)
	return slices.Repeat([]uint32{1}, rows)
}

// spill takes the values of group 1 out of a tally and shows them to it again, as a sort on disk would.
func spill(c Collector) {
	counts, total := map[string]int64{}, int64(0)
	c.Each(1, func(value []byte, count int64) {
		counts[string(value)], total = counts[string(value)]+count, total+count
	})
	c.Reset()
	c.Grow(2)
	c.Conclude(1, total, func(yield func([]byte, int64) bool) {
		var reused []byte
		for _, value := range slices.Sorted(maps.Keys(counts)) {
			reused = append(reused[:0], value...)
			if !yield(reused, counts[value]) {
				return
			}
		}
	})
}

func TestModeTakesTheLeastOfEquals(t *testing.T) {
	for _, test := range []struct {
		values []string
		mark   byte
		want   string
	}{
		{[]string{"b", "a", "b", "", "", ""}, '.', "b"},
		{[]string{"b", "a", "ab"}, '.', "a"},
		{[]string{"10", "9", "!"}, '.', "9"},
		{[]string{"-1", "-2", "1e-9"}, '.', "-2"},
		{[]string{"7.0", "7", "007"}, '.', "007"},
		{[]string{"1.250", "900"}, '.', "1.250"},
		{[]string{"1.250", "900"}, ',', "900"},
		{[]string{"10,5", "9,5"}, ',', "9,5"},
	} {
		modes := newModes()
		modes.Add(inGroupOne(modes, len(test.values)), valuesOf(test.values))
		held := string(modes.Of(1, test.mark))
		spill(modes)
		if spilled := string(modes.Of(1, test.mark)); held != test.want || spilled != test.want {
			t.Errorf("%q with %c: got %q, and %q once spilled; want %q", test.values, test.mark, held, spilled, test.want)
		}
	}
}

// The times include some so far apart that the radix sort cannot tell their order.
func TestRiseIsTheSameOnceSpilled(t *testing.T) {
	instant := rapid.Custom(func(t *rapid.T) times.Instant {
		around := rapid.SampledFrom([]int64{-6e10, -1 << 33, 0, 1 << 33, 2e11}).Draw(t, "around")
		return times.Instant{Sec: around + rapid.Int64Range(-3, 3).Draw(t, "seconds"), Nanos: rapid.SampledFrom([]int32{0, 1, 999_999_999}).Draw(t, "nanos")}
	})
	counter := rapid.SampledFrom([]string{"0", "1", "1.0", "2.5", "-3", "0.12345678901234", "9223372036854775807", "1e40"})
	describe := func(r Rise) []string {
		if r.Clash != nil {
			return []string{decimal.New(r.Clash.At.Sec, 0).String(), r.Clash.Values[0].String(), r.Clash.Values[1].String()}
		}
		return []string{r.Amount().String(), r.Seconds().String()}
	}
	rapid.Check(t, func(t *rapid.T) {
		instants := rapid.SliceOfN(instant, 1, 50).Draw(t, "times")
		counters := rapid.SliceOfN(counter, len(instants), len(instants)).Draw(t, "counters")
		var rates Rates
		rates.Add(inGroupOne(&rates, len(instants)), numbersOf(counters), instants)
		held := describe(rates.Of(1))
		spill(&rates)
		if spilled := describe(rates.Of(1)); !slices.Equal(held, spilled) {
			t.Fatalf("%q in memory, and %q once spilled", held, spilled)
		}
	})
}

// FuzzMergeKeptValues checks that no bytes make a tally panic, and that it can encode whatever it accepts.
func FuzzMergeKeptValues(f *testing.F) {
	texts, numbers := valuesOf([]string{"a", "007", "a"}), numbersOf([]string{"1.5", "1e40", "0.12345678901234"})
	picks, modes, rates := &Picks{Greatest: true}, newModes(), NewRates()
	picks.Add(inGroupOne(picks, 3), texts, numbers, []Position{{0, 1}, {0, 2}, {1, 0}})
	modes.Add(inGroupOne(modes, 3), texts)
	rates.Add(inGroupOne(rates, 3), numbers, []times.Instant{{Sec: 5}, {Sec: 1, Nanos: 7}, {Sec: 9}})
	one := []uint32{1}
	for _, seed := range []Tally{picks, modes, rates} {
		f.Add(seed.Encode(nil, one))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		picks, modes, rates := new(Picks), newModes(), NewRates()
		for _, each := range []Tally{picks, modes, rates} {
			each.Grow(2)
			each.Merge(wire.NewReader(data), one)
			again := wire.NewReader(each.Encode(nil, one))
			each.Merge(again, one)
			if again.Err() != nil || again.Len() > 0 {
				t.Errorf("%T cannot read what it encoded", each)
			}
		}
		picks.Of(1)
		modes.Of(1, '.')
		rates.Of(1)
	})
}
