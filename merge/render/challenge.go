package render

import (
	"math"
	"unicode/utf8"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/internal/typed"
)

// challengeLayout writes {Abha=-23.0/18.0/59.2, ...}.
func challengeLayout(t Table, o Options) layout {
	type field struct {
		before   byte
		asItIs   bool // a key or a count
		inTenths bool // read and printed to one place, as in the challenge
		decimals int
	}
	columns := t.Columns()
	fields := make([]field, len(columns))
	for i, column := range columns {
		f := field{asItIs: column.Key || column.Traits().Counts, decimals: max(1, column.Decimals)}
		if o.Precision != nil {
			f.decimals = *o.Precision
		}
		f.inTenths = f.decimals == 1 && column.Decimals <= 1
		switch {
		case i == 0 || column.Key:
			f.before = ';'
		case columns[i-1].Key:
			f.before = '='
		default:
			f.before = '/'
		}
		fields[i] = f
	}
	return layout{
		head: func(b *buffer) { b.add("{") },
		row: func(b *buffer, r row) {
			if r.number > 0 {
				b.add(", ")
			}
			for i, f := range fields {
				if i > 0 {
					b.out = append(b.out, f.before)
				}
				c := &r.page.Columns[i]
				switch text, isText := r.text(i); {
				case isText && o.Terminal:
					b.addVisible(text)
				case isText && !o.Raw:
					b.addEscaped(text, `\x`, utf8.AppendRune)
				case isText || f.asItIs || c.Kind == typed.Time || c.IsMissing(r.at):
					b.out = c.Format(b.out, r.at, r.page.Zone)
				case c.Kind == typed.Ratio && f.inTenths:
					b.out = referenceMean(c.Number(r.at), c.Count(r.at)).AppendFixed(b.out, 1)
				case c.Kind == typed.Ratio:
					b.out = decimal.RoundRatio(c.Number(r.at), c.Count(r.at), f.decimals).AppendFixed(b.out, f.decimals)
				default:
					n := c.Number(r.at)
					if n.Scale() > f.decimals { // Ties go upward here too.
						n = decimal.RoundRatio(n, 1, f.decimals)
					}
					b.out = n.AppendFixed(b.out, f.decimals)
				}
			}
		},
		tail: "}\n",
	}
}

// referenceMean rounds a mean to tenths by the float64 steps of the challenge's
// reference program, which put some exact ties on the lower side.
func referenceMean(sum decimal.Decimal, count int64) decimal.Decimal {
	// Beyond this, the error of the steps could reach a tenth.
	const maxTenths = 1e15
	tenths, whole := sum.Scaled(1)
	if !whole || tenths > maxTenths || tenths < -maxTenths {
		return decimal.RoundRatio(sum, count, 1)
	}
	// The reference first rounds its sum to tenths; ours is there already.
	mean := float64(tenths) / 10 / float64(count)
	return decimal.New(roundHalfUp(float64(mean*10)), 1) // The conversion forbids a fused multiply-add.
}

// roundHalfUp is Java's Math.round. Floor(x + 0.5) is not: the sum can round up.
func roundHalfUp(x float64) int64 {
	floor := math.Floor(x)
	if x-floor >= 0.5 {
		floor++
	}
	return int64(floor)
}
