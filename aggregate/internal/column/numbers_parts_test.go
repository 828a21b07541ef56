package column

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/rowfold/rowfold/aggregate/decimal"
)

func TestQuotientsAddUpAsDecimalsDo(t *testing.T) {
	ties := rapid.SampledFrom([]int64{1 << 19, 1 << 26, -1 << 27, 1 << 29})
	rapid.Check(t, func(t *rapid.T) {
		const rows = 40
		var a, b, out Numbers
		for _, n := range []*Numbers{&a, &b} {
			limit := rapid.SampledFrom([]int64{9, 1e4, 1e9, 1e18}).Draw(t, "limit")
			scale := rapid.IntRange(0, MaxScale).Draw(t, "scale")
			n.Start(rows)
			for row := range rows {
				n.Set(row, decimal.New(rapid.OneOf(rapid.Int64Range(-limit, limit), ties).Draw(t, "number"), scale))
			}
			n.SetMissing(rapid.IntRange(0, rows-1).Draw(t, "missing"))
		}
		if !out.Divide(&a, &b) {
			if max(a.Bound, b.Bound) <= 1e9 {
				t.Fatal("short numbers were refused")
			}
			return
		}
		var got PartsSum
		var want decimal.Decimal
		for row, v := range out.Ints {
			isMissing := a.Ints[row] == Missing || b.Ints[row] == Missing || b.Ints[row] == 0
			if isMissing != (v == Missing) {
				t.Fatalf("row %d is %d", row, v)
			}
			if !isMissing {
				quotient, _ := a.At(row).Quo(b.At(row))
				want = want.Add(quotient)
				got.Add(&out.Parts[row])
			}
			if sum := got.AddTo(decimal.Decimal{}); sum.Cmp(want) != 0 {
				t.Fatalf("after %v / %v the sum is %v, want %v", a.At(row), b.At(row), sum, want)
			}
		}
	})
}

func TestLongFloatsReadAsAnyNumberDoes(t *testing.T) {
	floats := rapid.StringMatching(`-?0{0,2}[0-9]{0,7}\.0{0,8}[0-9]{8,18}`)
	rapid.Check(t, func(t *rapid.T) {
		var texts Texts
		var rows []uint32
		texts.Start(20)
		for row := range uint32(20) {
			text := []byte(floats.Draw(t, "text"))
			if rapid.Bool().Draw(t, "spoilt") {
				text[rapid.IntRange(0, len(text)-1).Draw(t, "at")] = rapid.SampledFrom([]byte("-.,e/:\xb5")).Draw(t, "byte")
			}
			texts.Buffer, rows = append(texts.Buffer, text...), append(rows, row)
			texts.EndCell()
		}
		var n Numbers
		cells := texts.Column()
		n.Start(len(rows))
		odd := n.DecodeLong(cells, '.', rows, nil)
		for row := range rows {
			if slices.Contains(odd, uint32(row)) {
				continue
			}
			var sum PartsSum
			sum.Add(n.PartsAt(row))
			want, err := decimal.Parse(cells.Cell(row), '.')
			if err != nil || n.At(row) != want || sum.AddTo(decimal.Decimal{}).Cmp(want) != 0 {
				t.Fatalf("%s: got %v and %v, want %v, %v", cells.Cell(row), n.At(row), n.Parts[row], want, err)
			}
		}
	})
}
