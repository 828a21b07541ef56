package aggregate

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/aggregate/internal/eval"
	"github.com/rowfold/rowfold/aggregate/internal/stat"
	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/internal/times"
	"github.com/rowfold/rowfold/internal/token"
	"github.com/rowfold/rowfold/internal/value"
)

// A plain number is an epoch where a time is wanted, and bytes beside a size. This file refuses
// the inputs whose heads show that it may well be something else.

// checkEpochs refuses a field that is read as times, if all its first values are such as 2026030108.
// The workers check later rows too, but of all the inputs together.
func (p *plan) checkEpochs(in source.Input, reading source.Reading) error {
	const enough = 16 << 10 // to meet a value; most inputs are then spared a scan
	head, _ := in.Head()
	if len(p.timeFields) == 0 || !times.HasDateAndHour(head[:min(len(head), reading.Facts().Start+enough)]) {
		return nil
	}
	parser := times.NewParser(time.UTC)
	for _, f := range p.timeFields {
		var seen content.Set
		var first string
		p.eachHeadValue(in, reading, f, func(cell []byte) {
			if !seen.Has(content.SureTime) {
				if seen |= content.OfTime(cell, parser); seen == content.DateOrEpoch && first == "" {
					first = string(cell)
				}
			}
		})
		if seen == content.DateOrEpoch {
			return fmt.Errorf("%s: the values of %s, such as %s, may be dates with an hour or epochs: read them with time(%[2]s, '%%Y%%m%%d%%H') or time(%[2]s, '%%s')",
				in.About().Name, f, first)
		}
	}
	return nil
}

// otherUnit matches a name that has a unit other than bytes as a word, as size_mb and memKiB do.
var otherUnit = sync.OnceValue(func() *regexp.Regexp {
	const unit = `(?i:[kmgtp]i?b(?:ytes?|its?)?|(?:kilo|mega|giga|tera)(?:bytes?|bits?)|bits|blocks|sectors|pages)`
	return regexp.MustCompile(`(?:^|[^A-Za-z])` + unit + `(?:$|[^a-z])|[a-z](?:[KMGTP]i?[Bb](?:ytes)?|(?:Kilo|Mega|Giga)[Bb]ytes)(?:$|[^a-z])`)
})

// checkSizes refuses plain numbers beside a size, if their field names another unit or is a
// column of an aligned table: ps, df and free all count in KiB. It takes a value with a unit
// to show that the field is one of sizes, so a head with no values cannot vouch for later rows.
func (p *plan) checkSizes(in source.Input, reading source.Reading) error {
	const advice = "compare with a plain number, or multiply by the bytes in its unit, as in %[2]s * 1024 for KiB"
	_, whole := in.Head()
	for _, f := range p.sizeFields {
		isAligned, namesUnit := strings.HasPrefix(reading.Facts().Format, "columns"), otherUnit().MatchString(f.Flat())
		if !namesUnit && (!isAligned || strings.Contains(strings.ToLower(f.Flat()), "bytes")) {
			continue
		}
		number, hasUnits := "", false
		p.eachHeadValue(in, reading, f, func(cell []byte) {
			if !content.Of(cell).Has(content.Numbers) {
				hasUnits = hasUnits || token.IsDigit(cell[0])
			} else if number == "" && bytes.ContainsAny(cell, "123456789") { // zero is the same in any unit
				number = string(cell)
			}
		})
		switch name := in.About().Name; {
		case number != "" && (namesUnit || !hasUnits):
			return fmt.Errorf("%s: %s is compared with a size, but its numbers, such as %[3]s, may not be bytes: "+advice, name, f, number)
		case !hasUnits && !whole:
			return fmt.Errorf("%s: %s is compared with a size, but its first rows show no unit, and its numbers may not be bytes: "+advice, name, f)
		}
	}
	return nil
}

// eachHeadValue calls see with each cell of a field in the head that is not missing.
func (p *plan) eachHeadValue(in source.Input, reading source.Reading, f field.Field, see func(cell []byte)) {
	eachHeadCell(in, reading, []field.Field{f}, func(_ int, cell []byte) {
		if len(cell) > 0 && !decimal.IsMissing(cell) && !p.Nulls.Match(cell, 0) {
			see(cell)
		}
	})
}

// fieldsBesideSizes lists the fields whose values the query, or one of these conditions, compares with a quoted size.
func (p *plan) fieldsBesideSizes(conditions []string) (fields []field.Field) {
	isSize := func(e *syntax.Expr) bool { return e.Op == syntax.Text && value.KindOf(e.Text) == value.Size }
	var visit func(e *syntax.Expr, isBeside, seesColumns bool)
	visit = func(e *syntax.Expr, isBeside, seesColumns bool) {
		if e.Op == syntax.Field && isBeside {
			for _, it := range slices.Concat(p.Keys, p.stats) {
				if seesColumns && it.Aliased && it.Name == e.Field.Flat() {
					visit(it.Expr, true, false)
					return
				}
			}
			fields = append(fields, e.Field)
		}
		// A product, a quotient or joined text is how a query gives the unit.
		keepsUnit := e.Op == syntax.Call || e.Op == syntax.Add || e.Op == syntax.Sub || e.Op == syntax.Filter
		comparesSize := syntax.Eq <= e.Op && e.Op <= syntax.In && e.Op != syntax.Match && slices.ContainsFunc(e.Args, isSize)
		for i, arg := range e.Args {
			isValue := i == 0 || !stat.Is(e) && (e.Op != syntax.Call || eval.IsChoice(e))
			visit(arg, comparesSize || isBeside && keepsUnit && isValue, seesColumns)
		}
	}
	for _, it := range p.items() {
		if it.Expr != nil {
			visit(it.Expr, false, false)
		}
	}
	for _, source := range conditions {
		if e, err := syntax.ParseExpr(source); err == nil { // planning reports any error
			visit(e, false, true)
		}
	}
	return fields
}
