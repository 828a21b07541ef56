package eval

import (
	"bytes"
	"fmt"
	"regexp"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/aggregate/internal/column"
	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/internal/times"
	"github.com/rowfold/rowfold/internal/token"
)

// compareCells compares the cells of two columns where neither is missing.
func (p *Program) compareCells(left, right Texts, compare func(row int, x, y []byte) int64) Numbers {
	return p.truths(func(truths []int64) {
		xs, ys := left(), right()
		for row := range truths {
			if x, y := xs.Cell(row), ys.Cell(row); len(x) > 0 && len(y) > 0 {
				truths[row] = compare(row, x, y)
			} else {
				truths[row] = column.Missing
			}
		}
	})
}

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

// quotedValue reads quoted text as whatever it is.
func (p *Program) quotedValue(quoted *syntax.Expr) *valueReader {
	r := newValueReader(0, p.Zone)
	r.read([]byte(quoted.Text))
	return r
}

// orderAgainst puts e in order with quoted text. What that text is decides how every cell is read.
func (p *Program) orderAgainst(e, quoted *syntax.Expr, v *truthTable) Numbers {
	bound := p.quotedValue(quoted)
	switch {
	case bound.kind == numberKind && bound.err != nil:
		p.Fail(quoted, "a number in a query has a decimal point, and no commas")
	case times.IsYear(quoted.Text) && p.Seems(e) == Time:
		return p.compareTimes(p.Instants(e), p.fixedTime(quoted), v)
	case bound.kind == numberKind:
		return p.compareNumbers(p.Numbers(e), p.repeatNumber(bound.number), v)
	case bound.kind == durationKind:
		return p.compareNumbers(p.Numbers(callOf(millisecondsFunction, e)), p.repeatNumber(bound.number), v)
	case bound.kind == clockKind:
		return p.compareNumbers(p.readNumbers(e, times.Clock), p.repeatNumber(bound.number), v)
	case bound.kind == timeKind, times.IsDated(bound.text): // fixedTime refuses an impossible date
		return p.compareTimes(p.readTimes(e, bound.times.Parse), p.fixedTime(quoted), v)
	case bound.kind == addressKind:
		return p.testCells(e, func(row int, cell []byte) int64 {
			if address, ok := p.readAddress(row, e, cell); ok {
				return v[1+address.Compare(bound.address)]
			}
			return column.Missing
		})
	case isNearlyAddress(bound.text):
		p.Fail(quoted, "%s is not an IP address; for a whole network, write subnet(ip, 24) = '192.0.2.0/24'", token.Quote(bound.text))
	}
	return p.testCells(e, func(_ int, cell []byte) int64 { return v[1+bytes.Compare(cell, bound.text)] })
}

// isNearlyAddress finds a network, or an IPv4 address with a part that is too great or is padded.
func isNearlyAddress(text []byte) bool {
	return bytes.Count(text, []byte(".")) == 3 && regexp.MustCompile(`^\d{1,3}(\.\d{1,3}){3}(/\d+)?$`).Match(text)
}

// equalTo compares e with quoted text for = or !=. Plain text and numbers, which may
// be codes such as 007, match only their own bytes. The other kinds match by value too.
func (p *Program) equalTo(e, quoted *syntax.Expr, v *truthTable) Numbers {
	wanted := p.quotedValue(quoted)
	if wanted.kind == timeKind {
		x := newValueReader(p.markOf(e), p.Zone)
		return p.testCells(e, func(row int, cell []byte) int64 {
			x.read(cell)
			return p.compareValues(row, e, quoted, x, wanted, v)
		})
	}
	if wanted.kind == plainKind || wanted.kind == numberKind {
		return p.testCells(e, func(_ int, cell []byte) int64 { return v[truth(string(cell) == quoted.Text)] })
	}
	x, hasOneSpelling := newValueReader(0, p.Zone), wanted.address.Is4() && wanted.address.String() == quoted.Text
	return p.testCells(e, func(_ int, cell []byte) int64 {
		if hasOneSpelling && cell[0] != ':' && cell[0] != '0' { // unless it is written as IPv6
			return v[truth(string(cell) == quoted.Text)]
		}
		x.read(cell)
		x.coerceTo(wanted.kind)
		return v[truth(x.kind == wanted.kind && x.compare(&wanted.value) == 0)]
	})
}

// among is equalTo for a list of quoted texts, none of which is a time.
func (p *Program) among(e *syntax.Expr, items []*syntax.Expr) Numbers {
	type key struct {
		kind     kind
		spelling string
	}
	r := newValueReader(0, p.Zone)
	keyOfValue := func() key {
		switch r.kind {
		case addressKind:
			return key{r.kind, r.address.String()}
		case durationKind, clockKind:
			return key{r.kind, r.number.String()}
		}
		return key{}
	}
	texts, values := map[string]bool{}, map[key]bool{}
	for _, item := range items {
		texts[item.Text] = true
		r.read([]byte(item.Text))
		if k := keyOfValue(); k.kind != plainKind {
			values[k] = true
		}
	}
	return p.lookUp(e, func(cell []byte) bool {
		if found := texts[string(cell)]; found || len(values) == 0 {
			return found
		}
		r.read(cell)
		r.coerceTo(durationKind)
		return values[keyOfValue()]
	})
}

// compareFields lets each pair of cells decide how they are compared.
func (p *Program) compareFields(a, b *syntax.Expr, v *truthTable) Numbers {
	x, y := newValueReader(p.markOf(a), p.Zone), newValueReader(p.markOf(b), p.Zone)
	return p.compareCells(p.Present(a), p.Present(b), func(row int, left, right []byte) int64 {
		x.read(left)
		y.read(right)
		return p.compareValues(row, a, b, x, y, v)
	})
}

// compareValues compares two values of one kind by value. Others are equal only if
// their bytes are, and have no order. A date that cannot be read might equal one that can.
func (p *Program) compareValues(row int, a, b *syntax.Expr, x, y *valueReader, v *truthTable) int64 {
	if x.kind != y.kind {
		x.coerceTo(y.kind)
		y.coerceTo(x.kind)
	}
	isAlike := x.kind == y.kind
	switch {
	case isAlike && x.err == nil && y.err == nil:
		return v[1+x.compare(&y.value)]
	case !isAlike && (decimal.IsMissing(x.text) || decimal.IsMissing(y.text)) && (v.isOrder() || max(x.kind, y.kind) <= timeKind):
	case !v.isOrder() && (!isAlike || x.err != nil && y.err != nil):
		return v[truth(bytes.Equal(x.text, y.text))]
	case x.err != nil:
		p.fault(row, a, x.err)
	case y.err != nil:
		p.fault(row, b, y.err)
	case x.kind < y.kind:
		p.fault(row, a, noOrder(x, y))
	default:
		p.fault(row, b, noOrder(y, x))
	}
	return column.Missing
}

func noOrder(odd, other *valueReader) error {
	return fmt.Errorf("%s is not %s, as %s is, so the two have no order", token.Quote(odd.text), other.kind, token.Quote(other.text))
}
