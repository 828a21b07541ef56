package eval

import (
	"bytes"
	"fmt"
	"regexp"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/aggregate/internal/column"
	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/internal/times"
	"github.com/rowfold/rowfold/internal/token"
	"github.com/rowfold/rowfold/internal/typed"
	"github.com/rowfold/rowfold/internal/value"
)

// testCells tests the cells of e that are not missing.
func (p *Program) testCells(e *syntax.Expr, test func(row int, cell []byte) int64) Numbers {
	source := p.Texts(e)
	return p.truths(func(truths []int64) {
		cells := source()
		for row := range truths {
			if cell := cells.Cell(row); len(cell) > 0 {
				truths[row] = test(row, cell)
			} else {
				truths[row] = column.Missing
			}
		}
	})
}

// orderAgainst puts e in order with quoted text. What that text is decides how every cell is read.
func (p *Program) orderAgainst(e, quoted *syntax.Expr, v *truthTable) Numbers {
	bound := p.quotedValue(quoted)
	switch {
	case isALevel(bound.Text): // even INF
		if grade := gradeOf(quoted.Text); grade > crit && v[0] != v[1] || grade != emerg && v[1] != v[2] {
			p.refuseLostGrades(e, quoted, quoted.Text)
		}
	case bound.Err != nil && bound.Kind != value.Time:
		p.Fail(quoted, "a number in a query has a decimal point, and no commas")
	case times.IsYear(quoted.Text) && p.Seems(e) == Time:
		return p.orderTimes(e, p.Instants(e), quoted, v)
	case times.IsYear(quoted.Text):
		return p.compareNumbers(p.withoutEpochs(e, quoted.Text), p.repeatNumber(bound.Number), v)
	case bound.Kind == value.Number:
		return p.compareNumbers(p.comparand(e), p.repeatNumber(bound.Number), v)
	case bound.Kind == value.Duration:
		return p.compareNumbers(p.Numbers(callOf(millisecondsFunction, e)), p.repeatNumber(bound.Number), v)
	case bound.Kind == value.Size:
		return p.compareNumbers(p.comparand(callOf(sizeFunction, e)), p.repeatNumber(bound.Number), v)
	case bound.Kind == value.Clock:
		return p.compareNumbers(p.readNumbers(e, clockBeside(bound.Value, v.is(syntax.Le) && !p.Lenient)), p.repeatNumber(bound.Number), v)
	case quotedKind(quoted.Text) == value.Time, times.IsDated(bound.Text): // orderTimes refuses an impossible date
		return p.orderTimes(e, p.readAnyTimes(e, times.NewBoundParser(p.Zone)), quoted, v)
	case bound.Kind == value.Address:
		return p.testCells(e, func(row int, cell []byte) int64 {
			if address, ok := p.readAddress(row, e, cell); ok {
				return v[1+address.Compare(bound.Address)]
			}
			return column.Missing
		})
	case nearlyAddress().Match(bound.Text):
		p.Fail(quoted, "%s is not an IP address; for a whole network, write ip = '192.0.2.0/24'", token.Quote(bound.Text))
	case !isWord(bound.Text):
		p.refuse(quoted, "nothing is in order with %s, which is no number, time, duration, size, address or word; %s", token.Quote(bound.Text), value.FigureAdvice)
		return p.orderAgainstSlip(e, bound.Text, v)
	}
	return p.orderAgainstWord(e, bound, v)
}

// orderAgainstSlip finishes a saved statistic whose bound is refused today. Where bytes may mislead, it is missing.
func (p *Program) orderAgainstSlip(e *syntax.Expr, bound []byte, v *truthTable) Numbers {
	return p.testCells(e, func(_ int, cell []byte) int64 {
		if order, err := value.CompareText(cell, bound); err == nil {
			return v[1+order]
		}
		return column.Missing
	})
}

// clockBeside returns a parser for the times of day that are to be put in order with a bound.
// As [Program.orderTimes] does, it refuses one within the last minute or second of an hour, under <= that.
func clockBeside(bound value.Value, isUpTo bool) func(cell []byte) (decimal.Decimal, error) {
	span, _ := times.ParseSpan("2000-01-01 "+string(bound.Text), time.UTC)
	end := bound.Number.Add(decimal.New(span.End.Sec-span.Start.Sec, 0))
	isPeriod := isUpTo && span.IsPeriod && span.Unit != "1h"
	return func(cell []byte) (decimal.Decimal, error) {
		seconds, err := times.Clock(cell)
		if err != nil || len(cell) == len(bound.Text) {
			return seconds, err
		}
		if isPeriod && seconds.Cmp(bound.Number) > 0 && seconds.Cmp(end) < 0 {
			return seconds, fmt.Errorf("%s is within '%s', so it may or may not be after that: compare with the next hour, by < or >=", token.Quote(cell), bound.Text)
		}
		return seconds, value.CheckClocks(&value.Value{Text: cell, Number: seconds}, &bound)
	}
}

// withoutEpochs is comparand, but makes a bad row of a cell that may be an epoch, as the year that it meets may then be a time.
func (p *Program) withoutEpochs(e *syntax.Expr, year string) Numbers {
	const leastEpoch = 1e9
	source := p.comparand(e)
	var text []byte
	return func() *column.Numbers {
		n := source()
		for row, v := range n.Ints {
			if v < leastEpoch && v != column.Wide {
				continue
			}
			text = n.At(row).Append(text[:0])
			if digits := token.LeadingDigits(text); digits >= 10 && digits <= 19 && digits%3 == 1 {
				p.fault(row, e, fmt.Errorf("%s may be an epoch, and '%[2]s' a year: write '%[2]s-01' for the time, or %[2]s without quotes for the number", text, year))
			}
		}
		return n
	}
}

// nearlyAddress matches a network, or an IPv4 address with a part that is too great or is padded.
var nearlyAddress = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\d{1,3}(\.\d{1,3}){2}(\.\d{1,3}|(\.\d{1,3})?/\d+)$`)
})

// isWord says whether bytes may put other text in order with this text.
func isWord(text []byte) bool {
	r, _ := utf8.DecodeRune(text)
	return unicode.IsLetter(r) && !value.IsFigure(text)
}

func (p *Program) orderAgainstWord(e *syntax.Expr, bound *value.Reader, v *truthTable) Numbers {
	x, written := value.NewReader(0, p.Zone), bound.Value
	isLevel, word := isALevel(bound.Text), value.NewTextBound(bound.Text, functionOf(e).cutsWords)
	return p.judgeDistinct(e, func(cell []byte) verdict {
		if isLevel || !value.IsWord(cell) {
			x.Read(cell)
			bound.Value = written // the last cell may have had it read as another kind
			if isLevel && x.Kind == value.Text && !isALevel(cell) {
				return notALevel(cell, written.Text)
			}
			if isLevel || x.Kind != value.Text {
				truth, err := compareValues(x, bound, v)
				return verdict{truth, err}
			}
		}
		order, err := word.Order(cell)
		return verdict{v[1+order], err}
	})
}

func isALevel(text []byte) bool {
	_, ok := typed.ParseLevel(text)
	return ok
}

// notALevel is the verdict on the order of a level and other text.
func notALevel(text, level []byte) verdict {
	if decimal.IsMissing(text) {
		return verdict{truth: column.Missing}
	}
	return verdict{err: fmt.Errorf("%s is not a level, as %s is, so the two have no order; level(x) reads such as W and [WARN], and is missing for other text", token.Quote(text), token.Quote(level))}
}

// A verdict is a condition's truth for one cell, unless the cell makes its row bad.
type verdict struct {
	truth int64
	err   error
}

func (p *Program) settle(row int, e *syntax.Expr, v verdict) int64 {
	if v.err != nil {
		p.fault(row, e, v.err)
		return column.Missing
	}
	return v.truth
}

// judgeDistinct judges each distinct text of e once.
func (p *Program) judgeDistinct(e *syntax.Expr, judge func(cell []byte) verdict) Numbers {
	const bad = -1 // faults are rare, so they are worded again and not cached
	answers := memoize(p, p.Texts(e), func(cell []byte) int64 {
		if len(cell) == 0 {
			return column.Missing
		}
		if v := judge(cell); v.err == nil {
			return v.truth
		}
		return bad
	})
	return p.truths(func(truths []int64) {
		cells, found := answers()
		for row, truth := range found {
			if truth == bad {
				truth = p.settle(row, e, judge(cells.Cell(row)))
			}
			truths[row] = truth
		}
	})
}

// compareFields lets each pair of cells decide how they are compared.
func (p *Program) compareFields(a, b *syntax.Expr, v *truthTable) Numbers {
	x, readX := p.valueReader(a)
	y, readY := p.valueReader(b)
	left, right := p.Present(a), p.Present(b)
	return p.truths(func(truths []int64) {
		xs, ys := left(), right()
		for row := range truths {
			if truths[row] = column.Missing; xs.Lens[row] == 0 || ys.Lens[row] == 0 {
				continue
			}
			readX(xs.Cell(row))
			readY(ys.Cell(row))
			if v.isOrder() && x.Kind == value.Text && y.Kind == value.Text && isALevel(x.Text) != isALevel(y.Text) {
				if isALevel(x.Text) {
					truths[row] = p.settle(row, b, notALevel(y.Text, x.Text))
				} else {
					truths[row] = p.settle(row, a, notALevel(x.Text, y.Text))
				}
				continue
			}
			truth, err := compareValues(x, y, v)
			blamed := a
			if err != nil && x.Err == nil && (y.Err != nil || y.Kind < x.Kind) {
				blamed = b
			}
			truths[row] = p.settle(row, blamed, verdict{truth, err})
		}
	})
}

// valueReader returns a reader for the cells of e, and the function that has it read one.
func (p *Program) valueReader(e *syntax.Expr) (r *value.Reader, read func(cell []byte)) {
	r = value.NewReader(p.markOf(e), p.Zone)
	parse := p.doubtfulParser(e)
	if parse == nil {
		return r, r.Read
	}
	return r, func(cell []byte) {
		if r.Read(cell); r.Kind == value.Number {
			r.Number, r.Err = parse(cell)
		}
	}
}

// compareValues compares two values of one kind by value. Others are equal only if their bytes
// are, or if one is inside the other's network, and have no order. A date that cannot be
// read might equal one that can.
func compareValues(x, y *value.Reader, v *truthTable) (int64, error) {
	if v.isOrder() && isLetter(x.Text[0]) {
		if a, ok := typed.ParseLevel(x.Text); ok {
			if b, ok := typed.ParseLevel(y.Text); ok {
				if a == typed.Fatal && b == typed.Fatal {
					return v[1+orderGrades(x.Text, y.Text)], nil
				}
				return v[truth(a > b)+truth(a >= b)], nil
			}
		}
	}
	if x.Kind != y.Kind {
		x.Beside(y.Kind)
		y.Beside(x.Kind)
	}
	isAlike, isText := x.Kind == y.Kind, x.Kind == value.Text || y.Kind == value.Text
	switch {
	case isAlike && !isText && x.Err == nil && y.Err == nil:
		if x.Kind == value.Clock {
			return v[1+x.Compare(&y.Value)], value.CheckClocks(&x.Value, &y.Value)
		}
		return v[1+x.Compare(&y.Value)], nil
	case !isAlike && (decimal.IsMissing(x.Text) || decimal.IsMissing(y.Text)) && (v.isOrder() || max(x.Kind, y.Kind) <= value.Time):
		return column.Missing, nil
	case !v.isOrder() && (!isAlike || isText || x.Err != nil && y.Err != nil):
		if isEqual := bytes.Equal(x.Text, y.Text); isEqual || !isText {
			return v[truth(isEqual)], nil
		}
		inside, err := eitherIsInside(x.Text, y.Text)
		return v[truth(inside)], err
	case isAlike && isText:
		if isWord(x.Text) || isWord(y.Text) || bytes.Equal(x.Text, y.Text) {
			order, err := value.CompareText(x.Text, y.Text)
			return v[1+order], err
		}
		return 0, fmt.Errorf("%s and %s have no order, as neither is a word; %s", token.Quote(x.Text), token.Quote(y.Text), value.FigureAdvice)
	case x.Err != nil:
		return 0, x.Err
	case y.Err != nil:
		return 0, y.Err
	case x.Kind > y.Kind:
		x, y = y, x
	}
	return 0, fmt.Errorf("%s is not %s, as %s is, so the two have no order", token.Quote(x.Text), y.Kind, token.Quote(y.Text))
}

func isLetter(c byte) bool { return c|0x20-'a' < 26 }
