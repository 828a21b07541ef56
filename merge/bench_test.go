package merge_test

import (
	"fmt"
	"io"
	"testing"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/merge"
	"github.com/rowfold/rowfold/merge/render"
)

// BenchmarkFinish goes from encoded groups to printed rows.
func BenchmarkFinish(b *testing.B) {
	for _, groups := range []int{600, 2_000_000} {
		text := []byte("user,amount\n")
		for i := range groups {
			text = fmt.Appendf(text, "u%08d,%d.%02d\n", i*7919%groups, i*31%9973, i%100)
		}
		partial := fold(b, aggregate.Query{By: []string{"user"}, Stats: []string{"sum(amount)"}}, string(text))
		for name, o := range map[string]merge.Options{"all": {}, "top": {Sort: "2 desc", Top: 10}} {
			b.Run(fmt.Sprint(name, "/", groups), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					if _, err := render.Write(io.Discard, finish(b, partial, o), render.Options{Format: render.CSV}); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
