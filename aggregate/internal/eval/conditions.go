package eval

import (
	"fmt"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/aggregate/internal/column"
	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/value"
)

// Condition compiles e as a column of 1 where it holds, 0 where it does not,
// and Missing where that is unknown.
func (p *Program) Condition(e *syntax.Expr) Numbers {
	isTest := syntax.Eq <= e.Op && e.Op <= syntax.In || e.Op == syntax.IsNull && e.Args[0].Op == syntax.Text // count(1) tests 1 for null
	if isTest && IsConstant(e) {
		p.refuse(e.Args[0], "this tests a constant, so it is the same for every row: %s", LikelyField(e))
	}
	switch e.Op {
	case syntax.Eq, syntax.Ne, syntax.Lt, syntax.Le, syntax.Gt, syntax.Ge:
		return checkingEncoding(p, e, p.requiringTime(e, p.comparison(e)))
	case syntax.And:
		return p.join(p.Condition(e.Args[0]), p.Condition(e.Args[1]), 0)
	case syntax.Or:
		return p.join(p.Condition(e.Args[0]), p.Condition(e.Args[1]), 1)
	case syntax.Not:
		return p.not(p.Condition(e.Args[0]))
	case syntax.IsNull:
		return p.isNull(e.Args[0])
	case syntax.Match:
		return checkingEncoding(p, e, p.match(e))
	case syntax.In:
		return checkingEncoding(p, e, p.in(e))
	case syntax.Field:
		if isFlag(e) {
			return p.test(e)
		}
		return p.flag(e)
	case syntax.Null:
		return p.noNumbers()
	case syntax.Concat:
		p.Fail(e, `|| joins text: to join conditions, write "or"`)
	case syntax.Call:
		if c, ok := choiceOf(e); ok {
			return p.chooseNumbers(c, p.test)
		}
		p.function(e)
	case syntax.Filter:
		p.Fail(e, "filter goes after a statistic, as in count filter (where status >= 500)")
	}
	p.Fail(e, "a condition is needed here, such as x > 0, not a %s", TypeOf(e))
	return nil
}

// requiringTime makes a bad row of a log's record that a period would drop only for want of a time.
func (p *Program) requiringTime(e *syntax.Expr, test Numbers) Numbers {
	if !e.OfPeriod || len(e.Args[0].Args) != 1 {
		return test
	}
	at := e.Args[0].Args[0]
	if w := p.checkOf(at, 0); w == nil || !w.LogTime {
		return test
	}
	source := p.Texts(at)
	err := fmt.Errorf("the record has no %s, so it may or may not be within the period: leave out such records with --where '%[1]s is not null', "+
		"or give --time 'coalesce(%[1]s, OTHER)' if they have another name for it", at)
	return func() *column.Numbers {
		truths := test()
		if !truths.Regular {
			for row, length := range source().Lens {
				if length == 0 {
					p.Faults = append(p.Faults, Fault{row, err})
				}
			}
		}
		return truths
	}
}

// test is like Condition, but takes a bare true or false too, and shares its column with other uses.
func (p *Program) test(e *syntax.Expr) Numbers {
	switch word, _ := literal(e); {
	case isFlag(e):
		return p.repeatNumber(decimal.New(truth(word == "true"), 0))
	case TypeOf(e) == Condition:
		return p.Numbers(e)
	}
	return p.Condition(e)
}

// truths compiles a condition from the code that fills in a batch of it.
func (p *Program) truths(fill func(truths []int64)) Numbers {
	var out column.Numbers
	return func() *column.Numbers {
		out.Start(p.rows)
		fill(out.Ints)
		var all int64
		for _, truth := range out.Ints {
			all |= truth
		}
		out.Bound, out.Regular = 1, all >= 0
		return &out
	}
}

func truth(holds bool) int64 {
	if holds {
		return 1
	}
	return 0
}

func (p *Program) not(source Numbers) Numbers {
	return p.truths(func(truths []int64) {
		for row, v := range source().Ints {
			truths[row] = v ^ truth(v >= 0)
		}
	})
}

// join is "or" if one side's being 1 decides it, and "and" if 0 does.
func (p *Program) join(left, right Numbers, decisive int64) Numbers {
	return p.truths(func(truths []int64) {
		earlier := len(p.Faults)
		a, b := left().Ints, right().Ints
		for row, v := range a {
			v = min(v, b[row]) // missing if either is
			if truth(a[row] == decisive)|truth(b[row] == decisive) == 1 {
				v = decisive
			}
			truths[row] = v
		}
		p.dropFaults(earlier, func(row int) bool { return truths[row] == decisive })
	})
}

func (p *Program) isNull(e *syntax.Expr) Numbers {
	if t := TypeOf(e); t == Number || t == Condition {
		source := p.Numbers(e)
		return p.truths(func(truths []int64) {
			for row, v := range source().Ints {
				truths[row] = truth(v == column.Missing)
			}
		})
	}
	return p.isEmpty(p.Present(e))
}

func (p *Program) isEmpty(source Texts) Numbers {
	return p.truths(func(truths []int64) {
		for row, length := range source().Lens {
			truths[row] = truth(length == 0)
		}
	})
}

// flag reads a field that holds true or false.
func (p *Program) flag(e *syntax.Expr) Numbers {
	source := p.Texts(e)
	return p.truths(func(truths []int64) {
		cells := source()
		for row := range truths {
			truths[row] = p.readFlag(e, cells, row)
		}
	})
}

func (p *Program) readFlag(e *syntax.Expr, cells *batch.Column, row int) int64 {
	cell := cells.Cell(row)
	switch isTrue, ok := value.Flag(cell); {
	case ok:
		return truth(isTrue)
	case len(cell) > 0:
		p.fault(row, e, fmt.Errorf("%.40q is neither true nor false", cell))
	}
	return column.Missing
}
