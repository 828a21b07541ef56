package aggregate_test

import (
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/merge"
)

// Whatever is added to Query, results that differ in it must not merge until someone has decided that they may.
func TestEveryFieldOfAQueryKeepsResultsApart(t *testing.T) {
	base := aggregate.Query{By: []string{"k"}, Stats: []string{"count"}, Where: "at < 'now'", Now: time.Unix(1e9, 0), Since: "2026-01-01", Time: "at", Join: "t.csv", On: "k", JoinText: []byte("k,j,v\na,b,1\n")}
	changes := map[string]func(*aggregate.Query){
		"By": func(q *aggregate.Query) { q.By = []string{"j"} }, "Stats": func(q *aggregate.Query) { q.Stats = []string{"sum(v)"} },
		"Where": func(q *aggregate.Query) { q.Where = "v > 1" }, "Since": func(q *aggregate.Query) { q.Since = "2026-01-02" },
		"Until": func(q *aggregate.Query) { q.Until = "2027-01-01" }, "Time": func(q *aggregate.Query) { q.Time = "end" },
		"On": func(q *aggregate.Query) { q.On = "k=j" }, "JoinText": func(q *aggregate.Query) { q.JoinText = []byte("k,j,v\na,b,2\n") },
		"Zone": func(q *aggregate.Query) { q.Zone = "Asia/Tokyo" }, "Nulls": func(q *aggregate.Query) { q.Nulls = []string{"?"} },
		"Unprinted": func(q *aggregate.Query) { q.Unprinted = []string{"max(v) > 1"} },
		"Now":       func(q *aggregate.Query) { q.Now = q.Now.Add(time.Second) },
		"Several":   func(q *aggregate.Query) { q.Name = "a"; *q = aggregate.Query{Several: []aggregate.Query{*q}} },
	}
	changesNoTally := []string{"Join", "AllowAbsent", "Name", "Presentation"}
	for f := range reflect.TypeFor[aggregate.Query]().Fields() {
		if slices.Contains(changesNoTally, f.Name) {
			continue
		}
		if changes[f.Name] == nil {
			t.Fatalf("no change to %s is tried", f.Name)
		}
		changed := base
		changes[f.Name](&changed)
		var merger merge.Merger
		must(0, merger.Add(must(aggregate.Compile(base, nil))(t).NewPartial()))(t)
		if err := merger.Add(must(aggregate.Compile(changed, nil))(t).NewPartial()); err == nil {
			t.Errorf("results that differ in %s were merged", f.Name)
		}
	}
}
