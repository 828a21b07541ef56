package aggregate_test

import (
	"cmp"
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"
)

// This is the oracle's part for filters, and for the statistics that depend on order.

// presentY is the field y as it was typed, where NA and its like are missing.
var presentY = textual{"y", func(r record) (string, bool) {
	if isAbsent(r["y"]) {
		return "", false
	}
	return r["y"], false
}}

var secondsAt = numeric{"at", func(r record) (*big.Rat, bool) {
	at, err := time.Parse(time.RFC3339, r["at"])
	if err != nil {
		return nil, false
	}
	return big.NewRat(at.Unix(), 1), false
}}

// ranked gives a value after its rank and a space, if it has both.
func ranked(value textual, rank numeric) textual {
	return textual{value.text + ", " + rank.text, func(r record) (string, bool) {
		cell, badValue := value.of(r)
		n, badRank := rank.of(r)
		if cell == "" || n == nil {
			return "", badValue || badRank
		}
		return n.String() + " " + cell, badValue || badRank
	}}
}

type rankedValue struct {
	rank  *big.Rat
	value string
}

// byRank sorts what ranked gave, and keeps ties in the order of the input.
func byRank(cells []string) (sorted []rankedValue) {
	for _, cell := range cells {
		rank, value, _ := strings.Cut(cell, " ")
		sorted = append(sorted, rankedValue{rat(rank), value})
	}
	slices.SortStableFunc(sorted, func(a, b rankedValue) int { return a.rank.Cmp(b.rank) })
	return sorted
}

func onValues(name string, arg textual, finish func(cells []string) string) statistic {
	return statistic{name + "(" + arg.text + ")", arg, func(cells []string) string {
		if len(cells) == 0 {
			return ""
		}
		return finish(cells)
	}}
}

func modeOf(cells []string) string {
	counts := map[string]int{}
	for _, cell := range cells {
		counts[cell]++
	}
	byValue := func(a, b string) int {
		switch x, y := rat(a), rat(b); {
		case x != nil && y != nil:
			return x.Cmp(y)
		case x != nil:
			return -1
		case y != nil:
			return 1
		}
		return 0
	}
	return slices.MinFunc(cells, func(a, b string) int {
		return cmp.Or(counts[b]-counts[a], byValue(a, b), strings.Compare(a, b))
	})
}

func rateOf(cells []string) string {
	samples, rise := byRank(cells), new(big.Rat)
	for i, sample := range samples[1:] {
		before, now := rat(samples[i].value), rat(sample.value)
		if rise.Add(rise, now); now.Cmp(before) >= 0 {
			rise.Sub(rise, before)
		}
	}
	seconds := new(big.Rat).Sub(samples[len(samples)-1].rank, samples[0].rank)
	if seconds.Sign() == 0 {
		return ""
	}
	return nearest(rise.Quo(rise, seconds))
}

// counterAt has one value at each time, and restarts every hour and every day.
func counterAt(random *rand.Rand) textual {
	clock := func(format string, at int) numeric {
		return numeric{"strftime(at, '" + format + "')", func(r record) (*big.Rat, bool) {
			if r["at"] == "" {
				return nil, false
			}
			return rat(strings.TrimPrefix(r["at"][at:at+2], "0")), false
		}}
	}
	part, unit := pick(random, clock("%H", 11), clock("%M", 14)), constant(pick(random, "1", "0.25", "1e-12", "1e30"))
	return written(binary(part.text+" * "+unit.text, part, unit, new(big.Rat).Mul), plain)
}

func randomOrderedStatistic(random *rand.Rand) statistic {
	value := pick(random, asTyped("host"), asTyped("id"), presentY, derived("time(at)", "at", strings.Clone),
		written(binary("x + 0", field("x"), constant("0"), new(big.Rat).Add), plain),
		written(randomCondition(random, 1), func(n *big.Rat) string { return strconv.FormatBool(n.Sign() > 0) }))
	pair := ranked(value, pick(random, secondsAt, randomNumber(random, 1), randomNumber(random, 1)))
	least := func(cells []string) string { return byRank(cells)[0].value }
	return pick(random,
		onValues("first", value, func(cells []string) string { return cells[0] }),
		onValues("last", value, func(cells []string) string { return cells[len(cells)-1] }),
		onValues("first", pair, least),
		onValues("last", pair, func(cells []string) string { return byRank(cells)[len(cells)-1].value }),
		onValues("arg_min", pair, least),
		onValues("arg_max", pair, func(cells []string) string {
			return slices.MaxFunc(byRank(cells), func(a, b rankedValue) int { return a.rank.Cmp(b.rank) }).value
		}),
		onValues("mode", value, modeOf),
		onValues("rate", ranked(counterAt(random), secondsAt), rateOf),
	)
}

// filtered does not read the rows outside the filter, so they cannot be bad.
func (s statistic) filtered(condition numeric) statistic {
	inside := s.arg.of
	s.text = fmt.Sprintf("%s filter (where %s)", s.text, condition.text)
	s.arg.of = func(r record) (string, bool) {
		if verdict, bad := condition.of(r); bad || verdict == nil || verdict.Sign() == 0 {
			return "", bad
		}
		return inside(r)
	}
	return s
}

// anyStatistic is of any kind, and may have a filter unless it is arithmetic on several.
func anyStatistic(random *rand.Rand) statistic {
	s := pick(random, randomStatistic(random), randomStatistic(random), randomOrderedStatistic(random))
	isArithmetic := strings.HasPrefix(s.text, "(") || strings.Contains(s.text, ") - min(")
	if !isArithmetic && random.IntN(3) == 0 {
		return s.filtered(randomCondition(random, 1))
	}
	return s
}
