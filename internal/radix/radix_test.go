package radix_test

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/rowfold/rowfold/internal/radix"
)

func TestSortEqualsComparisonSort(t *testing.T) {
	byKey := func(a, b radix.Pair) int { return cmp.Compare(a.Key, b.Key) }
	byBoth := func(a, b radix.Pair) int { return cmp.Or(byKey(a, b), cmp.Compare(a.Value, b.Value)) }
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		base, varying := rapid.Uint64().Draw(t, "base"), rapid.Uint64().Draw(t, "varying bits")
		skew := rapid.IntRange(1, 64).Draw(t, "skew")
		pairs := make([]radix.Pair, random.IntN(1<<random.IntN(15)))
		for i := range pairs {
			pairs[i] = radix.Pair{Key: base ^ random.Uint64()>>random.IntN(skew)&varying, Value: uint64(i)}
		}
		want := slices.SortedFunc(slices.Values(pairs), byBoth)
		if rapid.Bool().Draw(t, "nearly sorted") && len(pairs) > 0 {
			slices.SortFunc(pairs[:len(pairs)-1], byKey)
		}
		radix.Sort(pairs, make([]radix.Pair, len(pairs)))
		if !slices.IsSortedFunc(pairs, byKey) {
			t.Fatal("out of order")
		}
		if slices.SortFunc(pairs, byBoth); !slices.Equal(pairs, want) {
			t.Fatal("pairs were lost or changed")
		}
	})
}
