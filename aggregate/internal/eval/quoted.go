package eval

import (
	"cmp"
	"fmt"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/times"
	"github.com/rowfold/rowfold/internal/token"
	"github.com/rowfold/rowfold/internal/value"
)

// This file gives the meaning of text that a query has in quotes.

// quotedValue reads quoted text as whatever it is.
func (p *Program) quotedValue(quoted *syntax.Expr) *value.Reader {
	r := value.NewReader(0, p.Zone)
	r.Read([]byte(quoted.Text))
	return r
}

// isRelative says whether text is a time that depends on the clock, and whether it is a whole day.
func isRelative(text string) (ok, isDay bool) {
	_, isDay, ok = times.Relative(text, time.UTC, time.Time{})
	return ok, isDay
}

// quotedKind is the kind of quoted text, with now and its like as times.
func quotedKind(text string) value.Kind {
	if ok, _ := isRelative(text); ok {
		return value.Time
	}
	return value.KindOf(text)
}

// span reads a literal that must be a time.
func (p *Program) span(e *syntax.Expr) times.Span {
	if p.Now.IsZero() {
		p.Now = time.Now()
	}
	zone := cmp.Or(p.Zone, time.UTC)
	text, isDay, ok := times.Relative(e.Text, zone, p.Now)
	switch {
	case !ok:
		text = e.Text
	case !isDay:
		p.NowUsed = p.Now.UTC()
	case p.NowUsed.IsZero():
		year, month, day := p.Now.In(zone).Date()
		p.NowUsed = time.Date(year, month, day, 12, 0, 0, 0, zone).UTC() // any moment of the day will do, and no clock skips noon
	}
	span, err := times.ParseSpan(text, zone)
	if err != nil {
		p.Fail(e, "%v", err)
	}
	return span
}

// IsConstant says whether e is the same in every row.
func IsConstant(e *syntax.Expr) bool {
	if e.Op == syntax.Field {
		return isFlag(e)
	}
	return (e.Op != syntax.Call || IsFunction(e.Text)) && !slices.ContainsFunc(e.Args, func(arg *syntax.Expr) bool { return !IsConstant(arg) })
}

// LikelyField returns advice for a constant that stands where a field should.
func LikelyField(constant *syntax.Expr) string {
	for len(constant.Args) > 0 {
		constant = constant.Args[0]
	}
	switch name := constant.Text; {
	case constant.Op == syntax.Number && token.LeadingDigits([]byte(name)) == len(name) && name[0] != '0':
		return fmt.Sprintf(`write $%[1]s for column %[1]s, or "%[1]s" for a field of that name`, name)
	case name != "":
		return fmt.Sprintf(`a field's name goes in double quotes, as in %s`, syntax.QuoteName(name))
	}
	return "name a field"
}

// checkingEncoding makes a bad row of each cell that is not UTF-8, if e has it meet quoted
// text beyond ASCII. In another encoding the same letters would silently fail to match.
func checkingEncoding[F ~func() C, C any](p *Program, e *syntax.Expr, compute F) F {
	isBeyondASCII := func(arg *syntax.Expr) bool {
		return arg.Op == syntax.Text && utf8.ValidString(arg.Text) && utf8.RuneCountInString(arg.Text) < len(arg.Text)
	}
	i := slices.IndexFunc(e.Args, isBeyondASCII)
	if i < 0 {
		return compute
	}
	quoted, subject := e.Args[i], e.Args[0]
	if i == 0 {
		subject = e.Args[len(e.Args)-1]
	}
	if TypeOf(subject) != Text {
		return compute
	}
	source := p.Texts(subject)
	return func() C {
		p.checkEncoding(subject, source(), quoted.Text)
		return compute()
	}
}

func (p *Program) checkEncoding(e *syntax.Expr, cells *batch.Column, quoted string) {
	for row := range cells.Lens {
		if cell := cells.Cell(row); !utf8.Valid(cell) {
			p.fault(row, e, fmt.Errorf("%s is not UTF-8, as the query's %s is: give the input's --encoding, such as windows-1252", token.Quote(cell), token.Quote([]byte(quoted))))
		}
	}
}
