package tally

import (
	"cmp"
	"testing"

	"pgregory.net/rapid"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/aggregate/internal/column"
)

func TestFloatingCodesKeepValueAndOrder(t *testing.T) {
	number := rapid.Custom(func(t *rapid.T) decimal.Decimal {
		return decimal.New(rapid.Int64Range(1-floatUnit, floatUnit-1).Draw(t, "digits"), rapid.IntRange(0, 28).Draw(t, "scale"))
	})
	rapid.Check(t, func(t *rapid.T) {
		a, b := number.Draw(t, "a"), number.Draw(t, "b")
		x, okA := toFloating(a)
		y, okB := toFloating(b)
		if !okA || !okB || max(x, -x) >= column.Limit || fromFloating(x).Cmp(a) != 0 || cmp.Compare(x, y) != a.Cmp(b) {
			t.Fatalf("%s and %s became %d (%t) and %d (%t)", a, b, x, okA, y, okB)
		}
	})
}

func TestWhatHasNoFloatingCode(t *testing.T) {
	for _, d := range []decimal.Decimal{decimal.New(floatUnit+1, 5), decimal.New(1, 30), decimal.New(-1<<63, 12)} {
		if code, ok := toFloating(d); ok {
			t.Errorf("%s became %d", d, code)
		}
	}
}
