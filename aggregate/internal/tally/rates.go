package tally

import (
	"cmp"
	"encoding/binary"
	"iter"
	"slices"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/aggregate/internal/column"
	"github.com/rowfold/rowfold/internal/grow"
	"github.com/rowfold/rowfold/internal/radix"
	"github.com/rowfold/rowfold/internal/sortkey"
	"github.com/rowfold/rowfold/internal/times"
	"github.com/rowfold/rowfold/internal/wire"
)

// Rates keeps every sample of each group's counter. None can be dropped early, as
// a later row may fall between any two in time, and show a restart.
type Rates struct {
	itemList

	samples   []sample
	wide      []decimal.Decimal
	concluded sparse[Rise]

	// Scratch space.
	pairs, spare []radix.Pair
	key          []byte
	block        columns
	counters     column.Numbers
	instants     []times.Instant
}

// NewRates returns an empty tally.
func NewRates() *Rates {
	t := new(Rates)
	t.encodePiece = t.encodeItems
	return t
}

type sample struct {
	seconds int64
	counter int64 // over 10^scale, or an index of wide
	nanos   int32
	scale   int32 // or inWide
}

const (
	inWide = -1

	// Every time is within secondsLimit of 1970, and has fewer nanoseconds than nanosLimit.
	secondsLimit = 1 << 39
	nanosLimit   = 1e9
	nanosBits    = 30
)

func (s *sample) time() times.Instant { return times.Instant{Sec: s.seconds, Nanos: s.nanos} }

// A Rise is how far a counter went up, over samples in order of time.
type Rise struct {
	// Clash is set if some time has different values.
	Clash *Clash

	samples     int
	from, to    times.Instant
	first, last decimal.Decimal
	lost        decimal.Decimal // the sum of the values before each restart
}

// A Clash is the earliest time at which a counter has several values, and the least two.
type Clash struct {
	At     times.Instant
	Values [2]decimal.Decimal
}

// add takes samples in order of time, and then of value.
func (r *Rise) add(at times.Instant, counter decimal.Decimal) {
	switch order := counter.Cmp(r.last); {
	case r.samples == 0:
		r.from, r.first = at, counter
	case order < 0:
		r.lost = r.lost.Add(r.last)
	case order > 0 && at == r.to && r.Clash == nil:
		r.Clash = &Clash{at, [2]decimal.Decimal{r.last, counter}}
	}
	r.samples, r.to, r.last = r.samples+1, at, counter
}

// Amount is the sum of the rises, where a fall is a restart from zero.
func (r *Rise) Amount() decimal.Decimal { return r.last.Sub(r.first).Add(r.lost) }

// Seconds is the time from the first sample to the last.
func (r *Rise) Seconds() decimal.Decimal {
	seconds := decimal.New(r.to.Sec-r.from.Sec, 0)
	if nanos := r.to.Nanos - r.from.Nanos; nanos != 0 {
		return seconds.Add(decimal.New(int64(nanos), 9))
	}
	return seconds
}

// Add folds a batch in. It leaves out rows that lack a counter or a time.
func (t *Rates) Add(groups []uint32, counters *column.Numbers, instants []times.Instant) {
	samples, itemGroups := grow.Room(t.samples, len(groups)), grow.Room(t.groups, len(groups))
	for row, group := range groups {
		at := instants[row]
		s := sample{at.Sec, counters.Ints[row], at.Nanos, int32(counters.Scale)}
		if group == 0 || s.counter == column.Missing || s.nanos < 0 {
			continue
		}
		if s.counter == column.Wide {
			s.counter, s.scale = t.hold(counters.At(row))
		}
		samples, itemGroups = append(samples, s), append(itemGroups, group)
	}
	t.samples, t.groups = samples, itemGroups
}

// hold returns a sample's fields for a number that its column had no integer for.
func (t *Rates) hold(d decimal.Decimal) (counter int64, scale int32) {
	if coefficient, fits := d.Scaled(d.Scale()); fits && d.Scale() >= 0 {
		return coefficient, int32(d.Scale())
	}
	t.wide = append(t.wide, d)
	return int64(len(t.wide) - 1), inWide
}

func (t *Rates) counter(item uint32) decimal.Decimal {
	s := &t.samples[item]
	if s.scale == inWide {
		return t.wide[s.counter]
	}
	return decimal.New(s.counter, int(s.scale))
}

// Of returns a group's rise.
func (t *Rates) Of(group uint32) (rise Rise) {
	if concluded := t.concluded.find(group); concluded != nil {
		return *concluded
	}
	for _, p := range t.sorted(t.items(group)) {
		rise.add(t.samples[p.Value].time(), t.counter(uint32(p.Value)))
	}
	return rise
}

// sorted returns pairs whose Values are these items, by time and then by counter.
func (t *Rates) sorted(items []uint32) []radix.Pair {
	// A key holds 272 years either side of the first sample. Times beyond share a key.
	const reach = 1 << (63 - nanosBits)
	pairs := grow.Room(t.pairs[:0], len(items))
	for _, item := range items {
		s := &t.samples[item]
		seconds := s.seconds - t.samples[items[0]].seconds + reach
		key := uint64(seconds)<<nanosBits | uint64(s.nanos)
		if seconds < 0 {
			key = 0
		} else if seconds >= 2*reach {
			key = ^uint64(0)
		}
		pairs = append(pairs, radix.Pair{Key: key, Value: uint64(item)})
	}
	t.pairs, t.spare = pairs, grow.Room(t.spare[:0], len(pairs))
	radix.Sort(pairs, t.spare[:len(pairs)])
	for from, to := 0, 1; from < len(pairs); from, to = to, to+1 {
		for to < len(pairs) && pairs[to].Key == pairs[from].Key {
			to++
		}
		if to-from > 1 {
			slices.SortFunc(pairs[from:to], t.compare)
		}
	}
	return pairs
}

func (t *Rates) compare(p, q radix.Pair) int {
	a, b := &t.samples[p.Value], &t.samples[q.Value]
	return cmp.Or(cmp.Compare(a.seconds, b.seconds), cmp.Compare(a.nanos, b.nanos), t.counter(uint32(p.Value)).Cmp(t.counter(uint32(q.Value))))
}

// Each is part of Collector. A value is eight bytes of seconds, four of nanoseconds, and the counter.
func (t *Rates) Each(group uint32, yield func(value []byte, count int64)) {
	for _, item := range t.items(group) {
		s := &t.samples[item]
		t.key = binary.BigEndian.AppendUint64(t.key[:0], uint64(s.seconds+secondsLimit))
		t.key = sortkey.AppendNumber(binary.BigEndian.AppendUint32(t.key, uint32(s.nanos)), t.counter(item))
		yield(t.key, 1)
	}
}

// Conclude is part of Collector.
func (t *Rates) Conclude(group uint32, _ int64, sorted iter.Seq2[[]byte, int64]) {
	rise := t.concluded.need(group)
	for value := range sorted {
		seconds, nanos := binary.BigEndian.Uint64(value), binary.BigEndian.Uint32(value[8:])
		counter, _ := sortkey.ReadNumber(value[12:])
		rise.add(times.Instant{Sec: int64(seconds) - secondsLimit, Nanos: int32(nanos)}, counter)
	}
}

// Reset is part of Tally.
func (t *Rates) Reset() {
	t.samples, t.wide = t.samples[:0], t.wide[:0]
	t.reset()
	t.concluded.reset()
}

// Size is part of Tally.
func (t *Rates) Size() int {
	const toSort = 32 // bytes for each sample, as all may be of one group
	return grow.Size(t.samples) + toSort*len(t.samples) + grow.Size(t.wide) + t.size() + t.concluded.size()
}

func (t *Rates) encodeItems(dst []byte, items []uint32) []byte {
	seconds, nanos, _, _ := t.block.sized(len(items))
	for i, item := range items {
		seconds[i], nanos[i] = t.samples[item].seconds, int64(t.samples[item].nanos)
	}
	return appendNumbers(wire.AppendInts(wire.AppendInts(dst, seconds), nanos), &t.counters, items, t.counter)
}

// Merge is part of Tally.
func (t *Rates) Merge(r *wire.Reader, groups []uint32) {
	t.eachPiece(r, groups, func(groups []uint32) {
		seconds, nanos, _, _ := t.block.sized(len(groups))
		r.Ints(seconds, len(groups))
		r.Counts(nanos, len(groups))
		t.instants = t.instants[:0]
		for i, second := range seconds {
			if second < -secondsLimit || second >= secondsLimit || nanos[i] >= nanosLimit {
				r.Fail()
			}
			t.instants = append(t.instants, times.Instant{Sec: second, Nanos: int32(nanos[i])})
		}
		readNumbers(r, &t.counters, len(groups))
		if r.Err() == nil {
			t.Add(groups, &t.counters, t.instants)
		}
	})
}
