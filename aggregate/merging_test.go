package aggregate_test

import (
	"bytes"
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/handle"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/partial"
	"github.com/rowfold/rowfold/merge"
	"github.com/rowfold/rowfold/reader"
)

// With this many keys, and so few repeats in a range, folders spill their groups
// and the union puts off its merging. Each pass has every key once.
func TestManyKeysSurviveSpillsAndLateMerges(t *testing.T) {
	const keys, head = 90_000, "k,v\n"
	q := aggregate.Query{By: []string{"k"}, Stats: []string{"count,sum(v),median(v),distinct(v)"}}
	plan, reading, err := prepare(q, []byte(head+"0,0\n"), reader.Options{})
	merged, groups := newTotal(t, must(plan, err)(t), 0, partial.Tuning{})
	folder := must(handle.Get(plan).NewFolder(groups.Options()))(t)
	var text []byte
	for pass, fraction := range []string{"", ".25", ".25", ".5"} {
		text = nil
		for _, key := range rand.New(rand.NewPCG(1, uint64(pass))).Perm(keys) {
			text = fmt.Appendf(text, "%d,%d%s\n", key, key, fraction)
		}
		folder.Reset()
		must(0, foldAll(folder, reading, text))(t)
		must(0, groups.Merge(folder.Encode(nil)))(t)
	}
	reread, little := newTotal(t, plan, 4<<20, partial.Tuning{Small: true})
	must(0, little.Add(groups))(t)

	check := func(name string, partial *aggregate.Partial, want func(key int) string) {
		result := must(merge.Finish(partial, merge.Options{AllowAbsent: true}))(t)
		if result.Len() != keys {
			t.Fatalf("%s: %d groups", name, result.Len())
		}
		key := 0
		for row := range result.Rows() {
			if got := fmt.Sprint(row); got != want(key) {
				t.Fatalf("%s: got %s, want %s", name, got, want(key))
			}
			key++
		}
	}
	allPasses := func(key int) string { return fmt.Sprintf("[%d 4 %d %[1]d.25 3]", key, 4*key+1) }
	check("merged", merged, allPasses)
	check("copied into little memory", reread, allPasses)
	check("the folder's own", must(aggregate.Fold(q, "in", append([]byte(head), text...)))(t), func(key int) string { return fmt.Sprintf("[%d 1 %[1]d.5 %[1]d.5 1]", key) })
}

// One group gets enough numbers to be packed and united many times, while their
// scale rises until the largest no longer fit 64 bits.
func TestPercentilesOfALargeGroupOfMixedScales(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	text, numbers := []byte("v\n"), []*big.Rat(nil)
	for i := range 60_000 {
		number := fmt.Sprint(random.Int64N(2<<random.IntN(61)) - 1000)
		if places := random.IntN(1 + i/5000); places > 0 {
			number += "." + digits(random, places)
		}
		text, numbers = append(text, number+"\n"...), append(numbers, rat(number))
	}
	slices.SortFunc(numbers, (*big.Rat).Cmp)
	var stats, want []string
	for _, percent := range []string{"0", "10", "50", "75.5", "99.9", "100"} {
		stats, want = append(stats, "p"+percent+"(v)"), append(want, percentileOf(percent)(numbers))
	}
	plan, reading, err := prepare(aggregate.Query{Stats: stats}, text[:bytes.LastIndexByte(text[:1000], '\n')+1], reader.Options{})
	j := job{plan: must(plan, err)(t), reading: reading, text: text}
	for range 8 {
		result := must(merge.Finish(j.run(t, kernel.Portable, random).partial, merge.Options{}))(t)
		if got := fmt.Sprint(slices.Collect(result.Rows())[0]); got != fmt.Sprint(want) {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
}
