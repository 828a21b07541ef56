package aggregate_test

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rowfold/rowfold/aggregate/decimal"
)

// The oracle makes each random expression twice over: as a query's text, and as
// a naive function of one record.

type record map[string]string

// A numeric is a number, or a condition as 1 or 0. It gives nil where it is
// missing, and says whether it met a cell that makes the row bad.
type numeric struct {
	text string
	of   func(record) (n *big.Rat, bad bool)
}

// A textual gives a cell as it is printed.
type textual struct {
	text string
	of   func(record) (cell string, bad bool)
}

func rat(text string) *big.Rat {
	n, _ := new(big.Rat).SetString(text)
	return n
}

func plain(n *big.Rat) string {
	if n == nil {
		return ""
	}
	decimals, _ := n.FloatPrec()
	return n.FloatString(decimals)
}

func nearest(n *big.Rat) string {
	f, _ := n.Float64()
	return strconv.FormatFloat(f, 'f', -1, 64)
}

func sumOf(numbers []*big.Rat) *big.Rat {
	sum := new(big.Rat)
	for _, n := range numbers {
		sum.Add(sum, n)
	}
	return sum
}

func count(n int) *big.Rat { return big.NewRat(int64(n), 1) }

func floor(n *big.Rat) *big.Rat { return new(big.Rat).SetInt(new(big.Int).Div(n.Num(), n.Denom())) }

func truth(holds bool) *big.Rat {
	if holds {
		return count(1)
	}
	return count(0)
}

func isAbsent(cell string) bool { return cell == "" || cell == "NA" || cell == "-" }

func field(name string) numeric {
	return numeric{name, func(r record) (*big.Rat, bool) {
		if isAbsent(r[name]) {
			return nil, false
		}
		n := rat(r[name])
		return n, n == nil
	}}
}

func constant(text string) numeric {
	return numeric{text, func(record) (*big.Rat, bool) { return rat(text), false }}
}

// binary is missing if either side is.
func binary(text string, a, b numeric, apply func(x, y *big.Rat) *big.Rat) numeric {
	return numeric{text, func(r record) (*big.Rat, bool) {
		x, badX := a.of(r)
		y, badY := b.of(r)
		if x == nil || y == nil {
			return nil, badX || badY
		}
		return apply(x, y), badX || badY
	}}
}

func unary(format string, a numeric, apply func(*big.Rat) *big.Rat) numeric {
	return binary(fmt.Sprintf(format, a.text), a, constant("0"), func(x, _ *big.Rat) *big.Rat { return apply(x) })
}

func quotient(z, x, y *big.Rat) *big.Rat {
	if y.Sign() == 0 {
		return nil
	}
	return z.Quo(x, y)
}

// rounded leaves rounding to package decimal, which has an oracle of its own.
func rounded(n numeric) numeric {
	return unary("%s", n, func(x *big.Rat) *big.Rat {
		over, _ := decimal.Parse([]byte(x.Num().String()), 0)
		under, _ := decimal.Parse([]byte(x.Denom().String()), 0)
		q, _ := over.Quo(under)
		return q.Rat()
	})
}

func randomNumber(random *rand.Rand, depth int) numeric {
	n, divides := randomArithmetic(random, depth)
	if divides {
		return rounded(n)
	}
	return n
}

// randomArithmetic is exact, and says whether its result is still to be rounded.
func randomArithmetic(random *rand.Rand, depth int) (n numeric, divides bool) {
	if depth == 0 || random.IntN(2) == 0 {
		return field(pick(random, "x", "y")), false
	}
	op := pick(random, "+", "-", "*", "/", "negative", "floor")
	if op == "floor" {
		return unary("floor(%s)", randomNumber(random, depth-1), floor), false
	}
	a, divides := randomArithmetic(random, depth-1)
	if op == "negative" {
		return unary("(-%s)", a, func(x *big.Rat) *big.Rat { return new(big.Rat).Neg(x) }), divides
	}
	b, alsoDivides := randomArithmetic(random, depth-1)
	if random.IntN(2) == 0 {
		b, alsoDivides = constant(pick(random, "0", "3", "0.25", "1e9", "0.0000000001")), false
	}
	apply := map[string]func(z, x, y *big.Rat) *big.Rat{"+": (*big.Rat).Add, "-": (*big.Rat).Sub, "*": (*big.Rat).Mul, "/": quotient}[op]
	n = binary("("+a.text+" "+op+" "+b.text+")", a, b, func(x, y *big.Rat) *big.Rat { return apply(new(big.Rat), x, y) })
	if op == "/" && !divides && slices.Contains([]string{"0.25", "1e9", "0.0000000001"}, b.text) { // these only move the point, so are not put off
		return rounded(n), false
	}
	return n, divides || alsoDivides || op == "/"
}

func holds(op string, order int) bool {
	return map[string]bool{"=": order == 0, "!=": order != 0, "<": order < 0, "<=": order <= 0, ">": order > 0, ">=": order >= 0}[op]
}

func onCell(name, test string, apply func(cell string) bool) numeric {
	return numeric{"(" + name + " " + test + ")", func(r record) (*big.Rat, bool) {
		if r[name] == "" {
			return nil, false
		}
		return truth(apply(r[name])), false
	}}
}

// logic is SQL's "and" or "or". A side that decides it excuses the other's bad cells.
func logic(op string, a, b numeric) numeric {
	decisive := truth(op == "or")
	return numeric{"(" + a.text + " " + op + " " + b.text + ")", func(r record) (*big.Rat, bool) {
		x, badX := a.of(r)
		y, badY := b.of(r)
		switch {
		case x != nil && x.Cmp(decisive) == 0, y != nil && y.Cmp(decisive) == 0:
			return decisive, false
		case x == nil || y == nil:
			return nil, badX || badY
		}
		return x, badX || badY
	}}
}

func randomCondition(random *rand.Rand, depth int) numeric {
	op := pick(random, "=", "!=", "<", "<=", ">", ">=")
	if depth > 0 && random.IntN(2) == 0 {
		a, b := randomCondition(random, depth-1), randomCondition(random, depth-1)
		return pick(random, logic("and", a, b), logic("or", a, b), unary("(not %s)", a, func(x *big.Rat) *big.Rat { return truth(x.Sign() == 0) }))
	}
	a, b := randomNumber(random, 1), pick(random, constant("5"), constant("0.5"), unary("(%s + 0)", field("y"), new(big.Rat).Set))
	compared := binary("("+a.text+" "+op+" "+b.text+")", a, b, func(x, y *big.Rat) *big.Rat { return truth(holds(op, x.Cmp(y))) })
	return pick(random, compared, compared, compared,
		unary("(%s in (1, 2, 0.5))", a, func(x *big.Rat) *big.Rat { return truth(slices.Contains([]string{"1", "2", "0.5"}, plain(x))) }),
		numeric{"(x is null)", func(r record) (*big.Rat, bool) { return truth(isAbsent(r["x"])), false }},
		numeric{"(host is not null)", func(r record) (*big.Rat, bool) { return truth(r["host"] != ""), false }},
		onCell("host", op+" 'db'", func(cell string) bool { return holds(op, strings.Compare(cell, "db")) }),
		onCell("host", "in ('db', 'Web')", func(cell string) bool { return cell == "db" || cell == "Web" }),
		onCell("host", "~ '^[wW]'", func(cell string) bool { return cell[0] == 'w' || cell[0] == 'W' }),
		onCell("at", op+" '2026-03-02 00:00'", func(cell string) bool { return holds(op, strings.Compare(cell, "2026-03-02T00:00:00Z")) }),
	)
}

func derived(text, name string, apply func(cell string) string) textual {
	return textual{text, func(r record) (string, bool) {
		if r[name] == "" {
			return "", false
		}
		return apply(r[name]), false
	}}
}

func asTyped(name string) textual { return derived(name, name, strings.Clone) }

func written(n numeric, write func(*big.Rat) string) textual {
	return textual{n.text, func(r record) (string, bool) {
		v, bad := n.of(r)
		if v == nil {
			return "", bad
		}
		return write(v), bad
	}}
}

const bucketWidth = 6 * time.Hour

var bucketKey = derived("bucket(at,'6h')", "at", func(cell string) string {
	at, _ := time.Parse(time.RFC3339, cell)
	return at.Truncate(bucketWidth).Format(time.RFC3339)
})

func randomKey(random *rand.Rand) textual {
	return pick(random, asTyped("host"), asTyped("host"), asTyped("id"), asTyped("id"), asTyped("x"),
		derived("lower(host)", "host", strings.ToLower),
		derived("extract(host,'^(.)')", "host", func(cell string) string { return string([]rune(cell)[:1]) }),
		derived("strftime(at,'%H')", "at", func(cell string) string { return cell[11:13] }),
		written(randomNumber(random, 1), plain).unlessField(),
		written(randomCondition(random, 1), func(n *big.Rat) string { return strconv.FormatBool(n.Sign() > 0) }),
	)
}

// unlessField keeps a bare field as it was typed: 007 is not 7.
func (c textual) unlessField() textual {
	if c.text == "x" || c.text == "y" {
		return asTyped(c.text)
	}
	return c
}

// A statistic is finished from the cells of a group that are not missing.
type statistic struct {
	text   string
	arg    textual
	finish func(cells []string) string
}

func onNumbers(format string, arg numeric, least int, finish func(sorted []*big.Rat) string) statistic {
	return statistic{fmt.Sprintf(format, arg.text), written(arg, (*big.Rat).String), func(cells []string) string {
		if len(cells) < least {
			return ""
		}
		var numbers []*big.Rat
		for _, cell := range cells {
			numbers = append(numbers, rat(cell))
		}
		return finish(slices.SortedFunc(slices.Values(numbers), (*big.Rat).Cmp))
	}}
}

func meanOf(numbers []*big.Rat) *big.Rat {
	return new(big.Rat).Quo(sumOf(numbers), count(len(numbers)))
}

func stddevOf(numbers []*big.Rat) string {
	mean, squares := meanOf(numbers), new(big.Rat)
	for _, n := range numbers {
		d := new(big.Rat).Sub(n, mean)
		squares.Add(squares, d.Mul(d, d))
	}
	variance := new(big.Float).SetPrec(2000).SetRat(squares.Quo(squares, count(len(numbers)-1)))
	root, _ := variance.Sqrt(variance).Rat(nil)
	return nearest(root)
}

func percentileOf(percent string) func([]*big.Rat) string {
	return func(sorted []*big.Rat) string {
		place := new(big.Rat).Mul(rat(percent), big.NewRat(int64(len(sorted)-1), 100))
		rank := int(floor(place).Num().Int64())
		step := new(big.Rat).Sub(sorted[min(rank+1, len(sorted)-1)], sorted[rank])
		return plain(step.Add(sorted[rank], step.Mul(step, place.Sub(place, count(rank)))))
	}
}

func randomStatistic(random *rand.Rand) statistic {
	n, condition, percent := randomNumber(random, 2), randomCondition(random, 2), pick(random, "0", "25", "90", "99.9", "100")
	length := func(cells []string) string { return strconv.Itoa(len(cells)) }
	distinct := func(cells []string) string { return length(slices.Compact(slices.Sorted(slices.Values(cells)))) }
	sum := func(s []*big.Rat) string { return plain(sumOf(s)) }
	mean := func(s []*big.Rat) string { return nearest(meanOf(s)) }
	return pick(random,
		statistic{"count", textual{"", func(record) (string, bool) { return "row", false }}, length},
		statistic{"count(y)", presentY, length},
		statistic{"distinct(y)", presentY, distinct},
		statistic{"distinct(host)", asTyped("host"), distinct},
		statistic{"max(at)", asTyped("at"), func(cells []string) string { return slices.Max(append(cells, "")) }},
		onNumbers("count(%s)", condition, 0, sum),
		onNumbers("mean(%s)", condition, 1, mean),
		onNumbers("sum(%s)", n, 1, sum),
		onNumbers("mean(%s)", n, 1, mean),
		onNumbers("min(%s)", n, 1, percentileOf("0")),
		onNumbers("max(%s)", n, 1, percentileOf("100")),
		onNumbers("stddev(%s)", randomNumber(random, 1), 2, stddevOf),
		onNumbers("median(%s)", n, 1, percentileOf("50")),
		onNumbers("p"+percent+"(%s)", n, 1, percentileOf(percent)),
		onNumbers("max(%[1]s) - min(%[1]s)", n, 1, func(s []*big.Rat) string { return plain(new(big.Rat).Sub(s[len(s)-1], s[0])) }),
		onNumbers("(sum(%[1]s) + mean(%[1]s)) / 3", n, 1, func(s []*big.Rat) string {
			total := sumOf(s)
			return nearest(total.Quo(total.Add(total, meanOf(s)), count(3)))
		}),
	)
}
