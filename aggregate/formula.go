package aggregate

import (
	"math"
	"math/big"
	"time"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/internal/syntax"
)

// A fraction is an exact result of arithmetic on statistics. A denominator of
// zero means that it is missing, and stays zero through every operation.
type fraction struct{ over, under decimal.Decimal }

type fractionFunc func(in *part, id uint32) fraction

var one = decimal.New(1, 0)

// formula plans arithmetic on statistics, such as sum(bytes)/count. It is
// rounded once, at the end, and only if it holds a quotient.
func (p *planner) formula(e *syntax.Expr) (valueFunc, error) {
	compute, err := p.fraction(e)
	p.placesFrom = -1
	return func(in *part, id uint32) Value {
		switch f := compute(in, id); {
		case f.under.Sign() == 0:
			return Value{}
		case f.under.Cmp(one) == 0:
			return Value{Kind: Number, Number: f.over}
		default:
			return f.rounded()
		}
	}, err
}

func (p *planner) fraction(e *syntax.Expr) (fractionFunc, error) {
	switch e.Op {
	case syntax.Number:
		d, err := decimal.Parse([]byte(e.Text), 0)
		return func(*part, uint32) fraction { return fraction{d, one} }, err
	case syntax.Neg:
		return p.fraction(&syntax.Expr{Op: syntax.Sub, Args: []*syntax.Expr{{Op: syntax.Number, Text: "0"}, e.Args[0]}})
	case syntax.Add, syntax.Sub, syntax.Mul, syntax.Div:
		left, err := p.fraction(e.Args[0])
		if err != nil {
			return nil, err
		}
		right, err := p.fraction(e.Args[1])
		return func(in *part, id uint32) fraction { return left(in, id).apply(e.Op, right(in, id)) }, err
	}
	value, err := p.value(e)
	return func(in *part, id uint32) fraction { return fractionOf(value(in, id)) }, err
}

func fractionOf(v Value) fraction {
	switch v.Kind {
	case Missing:
		return fraction{}
	case Ratio:
		return fraction{v.Number, decimal.New(v.Count, 0)}
	case Time:
		return fraction{decimal.New(v.Time.Unix(), 0).Add(decimal.New(int64(v.Time.Nanosecond()), 9)), one}
	}
	return fraction{v.Number, one}
}

func (a fraction) apply(op syntax.Op, b fraction) fraction {
	switch {
	case b.under.Sign() == 0:
		return b
	case op == syntax.Mul:
		return fraction{a.over.Mul(b.over), a.under.Mul(b.under)}
	case op == syntax.Div:
		return fraction{a.over.Mul(b.under), a.under.Mul(b.over)}
	case op == syntax.Sub:
		b.over = b.over.Neg()
	}
	return fraction{a.over.Mul(b.under).Add(b.over.Mul(a.under)), a.under.Mul(b.under)}
}

// rounded returns the nearest float64 or, beyond their range, a decimal quotient.
func (a fraction) rounded() Value {
	f, _ := new(big.Rat).Quo(a.over.Rat(), a.under.Rat()).Float64()
	if math.IsInf(f, 0) || f == 0 {
		quotient, _ := a.over.Quo(a.under)
		return Value{Kind: Float, Number: quotient}
	}
	return Value{Kind: Float, Number: decimal.FromFloat64(f)}
}

// ratio returns a mean. One that no float64 is near keeps its size all the same.
func ratio(sum decimal.Decimal, count int64) Value {
	if f := decimal.Ratio(sum, count); math.IsInf(f, 0) || f == 0 && sum.Sign() != 0 {
		return fraction{sum, decimal.New(count, 0)}.rounded()
	}
	return Value{Kind: Ratio, Number: sum, Count: count}
}

// timeValue returns the time so many seconds after 1970.
func timeValue(seconds decimal.Decimal, zone *time.Location) Value {
	sec, _ := seconds.Floor().Scaled(0)
	nanos, _ := seconds.Sub(seconds.Floor()).Scaled(9)
	return Value{Kind: Time, Time: time.Unix(sec, nanos).In(zone)}
}
