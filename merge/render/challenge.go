package render

import (
	"math"
	"unicode/utf8"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/merge/internal/places"
)

// challengeLayout writes {Abha=-23.0/18.0/59.2, ...}.
func challengeLayout(t Table, o Options) layout {
	type field struct {
		before   string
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
		case i == 0:
		case column.Key:
			f.before = ";"
		case columns[i-1].Key:
			f.before = "="
		default:
			f.before = "/"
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
				b.add(f.before)
				switch v := r.value(i); {
				case v.Kind == aggregate.Text && o.Terminal:
					b.addVisible(v.Text)
				case v.Kind == aggregate.Text && !o.Raw:
					b.addEscaped(v.Text, `\x`, utf8.AppendRune)
				case f.asItIs || !places.IsNumeric(v):
					b.out = v.Append(b.out)
				case v.Kind == aggregate.Ratio && f.inTenths:
					b.out = referenceMean(v.Number, v.Count).AppendFixed(b.out, 1)
				case v.Kind == aggregate.Ratio:
					b.out = decimal.RoundRatio(v.Number, v.Count, f.decimals).AppendFixed(b.out, f.decimals)
				case v.Number.Scale() > f.decimals: // Ties go upward here too.
					b.out = decimal.RoundRatio(v.Number, 1, f.decimals).AppendFixed(b.out, f.decimals)
				default:
					b.out = v.Number.AppendFixed(b.out, f.decimals)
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
