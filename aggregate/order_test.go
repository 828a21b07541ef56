package aggregate_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/merge"
	"github.com/rowfold/rowfold/merge/render"
)

// A rankedKind spells whole numbers as values of one kind, in several ways that all keep their order.
type rankedKind struct {
	name      string
	spellings []func(rank int) string
	extremes  bool // min and max take it; they refuse the others
}

func spelled(format string, of func(rank int) int) func(int) string {
	return func(rank int) string { return fmt.Sprintf(format, of(rank)) }
}

func asTime(layout string, step time.Duration) func(int) string {
	return func(rank int) string {
		return time.Date(2026, 12, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(rank) * step).Format(layout)
	}
}

func rankedKinds() []rankedKind {
	same, thousands := func(rank int) int { return rank }, func(rank int) int { return 1000 * rank }
	return []rankedKind{
		{"number", []func(int) string{spelled("%d", same), spelled("%d.0", same), spelled("%de-3", thousands)}, true},
		{"time", []func(int) string{asTime(time.RFC3339, 7*time.Hour), asTime("02/Jan/2006:15:04:05 -0700", 7*time.Hour), asTime(time.RFC1123, 7*time.Hour)}, true},
		{"time of day", []func(int) string{asTime("15:04", 7*time.Minute), asTime("3:04 PM", 7*time.Minute)}, false},
		{"duration", []func(int) string{spelled("%ds", same), spelled("%dms", thousands), func(rank int) string { return (time.Duration(rank) * time.Second).String() }}, false},
		{"size", []func(int) string{spelled("%dKB", same), spelled("%d B", thousands)}, false},
		{"address", []func(int) string{spelled("10.0.0.%d", same), spelled("::ffff:10.0.0.%d", same)}, false},
		{"text", []func(int) string{spelled("w%03d", same)}, false},
	}
}

// Two values are in the same order in --where, --having, --sort, the order of keys, min and max.
func TestValuesHaveOneOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		kind := rapid.SampledFrom(rankedKinds()).Draw(t, "kind")
		ranks := rapid.SliceOfNDistinct(rapid.IntRange(1, 200), 2, 12, rapid.ID).Draw(t, "ranks")
		cells := map[int]string{}
		for _, rank := range ranks {
			cells[rank] = rapid.SampledFrom(kind.spellings).Draw(t, "spelling")(rank)
		}
		bound := cells[ranks[0]]
		text := []byte("id,v,bound\n")
		for _, rank := range ranks {
			text = fmt.Appendf(text, "%d,%q,%q\n", rank, cells[rank], bound)
		}
		// ask returns one column of an answer.
		ask := func(by, stat, where string, o merge.Options, column int) ([]string, error) {
			partial, err := aggregate.Fold(aggregate.Query{By: strings.Fields(by), Stats: []string{stat}, Where: where}, "in.csv", text)
			if err != nil {
				return nil, err
			}
			result, err := merge.Finish(partial, o)
			if err != nil {
				return nil, err
			}
			var out bytes.Buffer
			if _, err := render.Write(&out, result, render.Options{Format: render.CSV}); err != nil {
				return nil, err
			}
			rows, err := csv.NewReader(&out).ReadAll()
			var got []string
			for _, row := range rows[1:] {
				got = append(got, row[column])
			}
			return got, err
		}
		expect := func(what string, want []int, got []string, err error) {
			if err != nil || fmt.Sprint(got) != fmt.Sprint(want) {
				t.Fatalf("%s: %s: got %v, %v, want %v of\n%s", kind.name, what, got, err, want, text)
			}
		}
		sorted := slices.Sorted(slices.Values(ranks))
		from := sorted[slices.Index(sorted, ranks[0]):]

		got, err := ask("v", "max(id)", "", merge.Options{}, 1)
		expect("keys", sorted, got, err)
		got, err = ask("id", "first(v) as f", "", merge.Options{Sort: "f"}, 0)
		expect("--sort", sorted, got, err)
		got, err = ask("v", "max(id)", "", merge.Options{Sort: "v desc", Top: 1}, 1)
		expect("--top", sorted[len(sorted)-1:], got, err)
		for _, condition := range []string{"v >= '" + bound + "'", "v >= bound"} {
			got, err = ask("id", "count", condition, merge.Options{}, 0)
			expect("--where "+condition, from, got, err)
			got, err = ask("id v bound", "count", "", merge.Options{Having: condition}, 0)
			expect("--having "+condition, from, got, err)
		}
		for stat, rank := range map[string]int{"min": sorted[0], "max": sorted[len(sorted)-1]} {
			got, err = ask("", fmt.Sprintf("if(%s(v) = '%s', %d, 0)", stat, cells[rank], rank), "", merge.Options{}, 0)
			if kind.extremes || err == nil {
				expect(stat, []int{rank}, got, err)
			}
		}
	})
}
