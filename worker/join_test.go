package worker

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/merge"
	"github.com/rowfold/rowfold/reader"
)

func TestEveryEntryPointDecodesTheJoinedTable(t *testing.T) {
	const text = "host,ms\na,1\n"
	names := files(t, text, "host,town\na,Malm\xf6\n")
	q := aggregate.Query{By: []string{"town"}, Join: names[1], On: "host"}
	for entry, run := range entryPoints {
		if entry == "Fold" { // it takes no options
			continue
		}
		p, err := run(q, names[0], []byte(text), reader.Options{Encoding: "latin1"})
		must(err)
		if result, err := merge.Finish(p, merge.Options{}); err != nil || show(result) != "[Malmö 1]\n" {
			t.Errorf("%s: got %q, %v", entry, show(result), err)
		}
	}
}

// Workers are sent a table that is ready to use, or else its text.
func TestJoinedTableReachesEveryWorker(t *testing.T) {
	for name, key := range map[string]func(n int) (cell, inTable string){
		"short keys": func(n int) (string, string) { return fmt.Sprint(n), fmt.Sprint(n) },
		"long keys": func(n int) (string, string) {
			return fmt.Sprintf("customer-%024d", n), fmt.Sprintf("customer-%024d", n)
		},
		"networks": func(n int) (string, string) {
			return fmt.Sprintf("10.%d.%d.7", n/256, n%256), fmt.Sprintf("10.%d.%d.0/24", n/256, n%256)
		},
	} {
		t.Run(name, func(t *testing.T) {
			const matched, unmatched = 20_000, 100
			var input, table strings.Builder
			for n := range matched + unmatched {
				cell, inTable := key(n)
				fmt.Fprintf(&input, "%s,1\n", cell)
				if n < matched {
					fmt.Fprintf(&table, "%s;tier%d;%d,5\n", inTable, n%2, n)
				}
			}
			names := files(t, "who,n\n"+input.String(), "id;tier;price\n"+table.String())
			job := newJob(names[0])
			job.Query.By, job.Query.Stats, job.Query.Join, job.Query.On = []string{"tier"}, []string{"count,max(price)"}, names[1], "who=id"
			job.RangeSize, job.Pool.Chaos = 64<<10, 0.1
			expect(t, job, "[tier0 10000 19998.5]\n[tier1 10000 19999.5]\n[ 100 ]\n")

			several := aggregate.Query{Several: []aggregate.Query{
				{Name: "no join"},
				{Name: "first", Join: names[1], On: "who=id", Where: "tier = 'tier0'"},
				{Name: "same join", Join: names[1], On: "who=id", Where: "price < 10"},
				{Name: "spelt otherwise", Join: names[1], On: "who = id", Where: "id != '' and price < 3"},
			}}
			job.Query = several
			all, _, err := Collect(t.Context(), job)
			must(err)
			for name, want := range map[string]int64{"no join": matched + unmatched, "first": matched / 2, "same join": 10, "spelt otherwise": 3} {
				one, err := all.Only(name)
				must(err)
				if got := one.Rows().Used; got != want {
					t.Errorf("%s used %d rows, want %d", name, got, want)
				}
			}
		})
	}
}
