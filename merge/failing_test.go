package merge_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/merge"
)

// resultOf runs a query with what the options' conditions need.
func resultOf(text string, q aggregate.Query, o merge.Options) (*merge.Result, error) {
	q.Unprinted = o.Conditions()
	partial, err := aggregate.Fold(q, "in.csv", []byte(text))
	if err != nil {
		return nil, err
	}
	return merge.Finish(partial, o)
}

func failing(text string, by []string, o merge.Options) (merge.Failing, error) {
	result, err := resultOf(text, aggregate.Query{By: by, Stats: []string{"count as n"}}, o)
	if err != nil {
		return merge.Failing{}, err
	}
	defer result.Close()
	return result.Failing(), nil
}

func TestFailIf(t *testing.T) {
	type o = merge.Options
	for _, c := range []struct {
		by      string
		options o
		want    string
	}{
		{"host", o{}, "{0 [] [] false}"},
		{"host", o{FailIf: "n > 5"}, "{0 [host] [] false}"},
		{"host", o{FailIf: "n = 1", Top: 1}, "{2 [host] [[b] []] false}"},
		{"host", o{FailIf: "p99(ms) > 1", Having: "distinct(ip) = 1"}, "{1 [host] [[b]] false}"},
		{"host", o{FailIf: "share(count) > 0.5", Total: true}, "{1 [host] [[a]] false}"},
		{"status host", o{FailIf: "max(ms) > 5", Pivot: "host"}, "{2 [status host] [[200 a] [1000 a]] false}"},
		{"bucket(at,'1h')", o{FailIf: "n = 0", Fill: true}, "{1 [bucket(at,'1h')] [[2026-03-01T09:00:00Z]] false}"},
		{"", o{FailIf: "n = 5"}, "{1 [] [[]] false}"},
		{"", o{FailIf: "n = 4"}, "{0 [] [] false}"},
	} {
		if got, err := failing(visits, strings.Fields(c.by), c.options); err != nil || fmt.Sprint(got) != c.want {
			t.Errorf("by %s, %+v: got %v, %v; want %s", c.by, c.options, got, err, c.want)
		}
	}
	if _, err := failing(visits, nil, o{FailIf: "n + 1"}); !errors.Is(err, aggregate.ErrQuery) {
		t.Errorf("a number was taken for a condition: %v", err)
	}
	if _, err := failing(visits, []string{"host"}, o{FailIf: "host > 5"}); err == nil || !strings.Contains(err.Error(), "--fail-if") {
		t.Errorf("the error does not name its flag: %v", err)
	}
}

func TestFailingListsOnlyTheFirstGroups(t *testing.T) {
	text := []byte("k,v\n")
	for i := range 5000 {
		text = fmt.Appendf(text, "%d,%d\n", i, i%2)
	}
	got, err := failing(string(text), []string{"k"}, merge.Options{FailIf: "sum(v) > 0"})
	if err != nil || got.Count != 2500 || len(got.Keys) != 1000 || got.Keys[999][0] != "1999" {
		t.Errorf("got %d groups, %d listed, %v", got.Count, len(got.Keys), err)
	}
}
