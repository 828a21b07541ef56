package aggregate_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/merge"
	"github.com/rowfold/rowfold/reader/split"
)

// With this many keys, and so few repeats in a range, folders spill their groups
// and the Partial puts off its merging. Each pass has every key once.
func TestManyKeysSurviveSpillsAndLateMerges(t *testing.T) {
	const keys, head = 90_000, "k,v\n"
	q := aggregate.Query{By: []string{"k"}, Stats: []string{"count,sum(v),median(v),distinct(v)"}}
	plan, source, err := aggregate.Prepare(q, "in", []byte(head+"0,0\n"), true, split.Hints{})
	options := aggregate.Options{Seed: 7, Partitions: 16}
	folder := must(must(plan, err)(t).NewFolder(options))(t)
	merged := must(plan.NewPartial(options))(t)
	for pass, fraction := range []string{"", ".25", ".25", ".5"} {
		var text []byte
		for _, key := range rand.New(rand.NewPCG(1, uint64(pass))).Perm(keys) {
			text = fmt.Appendf(text, "%d,%d%s\n", key, key, fraction)
		}
		folder.Reset()
		must(folder.Fold(source, text, len(text)))(t)
		must(0, merged.Merge(folder.Encode(nil)))(t)
	}
	reread := must(plan.NewPartial(aggregate.Options{}))(t)
	must(0, reread.Merge(merged.Encode(nil)))(t)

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
	check("encoded before it settled", reread, allPasses)
	check("the folder's own", folder.Partial(), func(key int) string { return fmt.Sprintf("[%d 1 %[1]d.5 %[1]d.5 1]", key) })
}
