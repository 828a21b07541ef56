package decimal

import (
	"math/big"
	"testing"

	"pgregory.net/rapid"
)

func TestShortNumbersPrintAsFractionsDo(t *testing.T) {
	check := func(t rapid.TB, coef int64, scale int) {
		want := "x" + big.NewRat(coef, pow10[scale]).FloatString(scale)
		if got := New(coef, scale).AppendFixed([]byte("x"), scale); string(got) != want {
			t.Fatalf("%d at scale %d: got %s, want %s", coef, scale, got, want)
		}
	}
	for half := range int64(10_000) { // each half of the eight digits is worked out by itself
		check(t, half*10_001, int(half%9))
	}
	rapid.Check(t, func(t *rapid.T) {
		check(t, rapid.Int64Range(-2e8, 2e8).Draw(t, "coefficient"), rapid.IntRange(0, 9).Draw(t, "scale"))
	})
}
