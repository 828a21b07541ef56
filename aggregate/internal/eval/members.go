package eval

import (
	"fmt"
	"slices"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/aggregate/internal/column"
	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/internal/times"
)

// in seeks its subject in sets, so that a long list costs no more columns than a short one.
// Only the items that are computed are compared one by one.
func (p *Program) in(e *syntax.Expr) Numbers {
	subject, t := e.Args[0], TypeOf(e.Args[0])
	var numbers []decimal.Decimal
	var quoted []*syntax.Expr
	var tests []Numbers
	for _, item := range e.Args[1:] {
		n, isWritten := writtenNumber(item)
		isQuoted := item.Op == syntax.Text && item.Text != ""
		switch {
		case isQuoted && (t == Time || t == Text && !isFlag(subject)):
			quoted = append(quoted, item)
		case isQuoted && t == Number:
			numbers = append(numbers, p.quantity(subject, item))
		case isWritten && t != Time && !isFlag(subject):
			numbers = append(numbers, n)
		default:
			tests = append(tests, p.comparison(&syntax.Expr{Op: syntax.Eq, Args: []*syntax.Expr{subject, item}, Pos: item.Pos}))
		}
	}
	if len(numbers) > 0 {
		tests = append(tests, p.amongNumbers(subject, numbers))
	}
	if len(quoted) > 0 && t == Time {
		tests = append(tests, p.amongTimes(subject, quoted))
	} else if len(quoted) > 0 {
		tests = append(tests, p.amongQuoted(subject, quoted))
	}
	return p.anyOf(tests)
}

func (p *Program) anyOf(tests []Numbers) Numbers {
	if half := len(tests) / 2; half > 0 {
		return p.join(p.anyOf(tests[:half]), p.anyOf(tests[half:]), 1)
	}
	return tests[0]
}

func (p *Program) amongNumbers(e *syntax.Expr, numbers []decimal.Decimal) Numbers {
	slices.SortFunc(numbers, decimal.Decimal.Cmp)
	var byScale [column.MaxScale + 1][]int64 // those that a column of that scale can hold, and one that it cannot
	source := p.comparand(e)
	return p.truths(func(truths []int64) {
		n := source()
		if byScale[n.Scale] == nil {
			byScale[n.Scale] = []int64{column.Missing}
			for _, d := range numbers {
				if v, fits := d.Scaled(n.Scale); fits && v > -column.Limit {
					byScale[n.Scale] = append(byScale[n.Scale], v)
				}
			}
		}
		ints := byScale[n.Scale]
		for row, v := range n.Ints {
			switch v {
			case column.Missing:
				truths[row] = v
			case column.Wide:
				_, found := slices.BinarySearchFunc(numbers, n.At(row), decimal.Decimal.Cmp)
				truths[row] = truth(found)
			default:
				at := 0 // ends at the last that is not above v, by steps that do not branch on the data
				for size := len(ints); size > 1; size -= size / 2 {
					at += size / 2 & -int(truth(ints[at+size/2] <= v))
				}
				truths[row] = truth(ints[at] == v)
			}
		}
	})
}

// A timeSet is the quoted times that a cell may equal.
type timeSet struct {
	starts  map[times.Instant]bool
	spans   []times.Span // in order, without those inside another
	written []string     // how the query spells each of spans
}

// newTimeSet returns nil, which has no time, if there are none.
func (p *Program) newTimeSet(quoted []*syntax.Expr) *timeSet {
	if len(quoted) == 0 {
		return nil
	}
	s, spellings := &timeSet{starts: map[times.Instant]bool{}}, map[times.Span]string{}
	var spans []times.Span
	for _, item := range quoted {
		span := p.span(item)
		s.starts[span.Start], spellings[span], spans = true, item.Text, append(spans, span)
	}
	slices.SortFunc(spans, func(a, b times.Span) int { return 2*a.Start.Compare(b.Start) + b.End.Compare(a.End) })
	for _, span := range spans {
		if n := len(s.spans); n == 0 || span.End.Compare(s.spans[n-1].End) > 0 {
			s.spans, s.written = append(s.spans, span), append(s.written, spellings[span])
		}
	}
	return s
}

// has refuses a time that is within a coarser one without being its start, as
// 9 March is of '2026-03'. Some would call the two equal, and others not.
func (s *timeSet) has(t times.Instant) verdict {
	if s == nil {
		return verdict{}
	}
	i, found := slices.BinarySearchFunc(s.spans, t, func(span times.Span, t times.Instant) int { return span.Start.Compare(t) })
	switch {
	case found:
		return verdict{truth: 1}
	case i == 0 || t.Compare(s.spans[i-1].End) >= 0:
		return verdict{}
	case s.starts[t]:
		return verdict{truth: 1}
	}
	return verdict{err: fmt.Errorf("this time is within '%[1]s', which is coarser: for all of that, write bucket(x, '%[2]s') = '%[1]s'", s.written[i-1], s.spans[i-1].Unit)}
}

func (p *Program) amongTimes(e *syntax.Expr, quoted []*syntax.Expr) Numbers {
	source, set := p.Instants(e), p.newTimeSet(quoted)
	return p.truths(func(truths []int64) {
		for row, t := range source() {
			if truths[row] = column.Missing; t != NoTime {
				truths[row] = p.settle(row, e, set.has(t))
			}
		}
	})
}
