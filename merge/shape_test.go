package merge_test

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/merge"
	"github.com/rowfold/rowfold/merge/render"
)

// shaped runs a query and returns its CSV, with bars between the lines.
func shaped(text, by, stats string, o merge.Options) (string, error) {
	q := aggregate.Query{Stats: []string{stats}}
	if by != "" {
		q.By = []string{by}
	}
	partial, err := aggregate.Fold(withHaving(q, o.Having), "in.csv", []byte(text))
	if err != nil {
		return "", err
	}
	return asCSV(partial, o)
}

func asCSV(p *aggregate.Partial, o merge.Options) (string, error) {
	result, err := merge.Finish(p, o)
	if err != nil {
		return "", err
	}
	defer result.Close()
	var out strings.Builder
	_, err = render.Write(&out, result, render.Options{Format: render.CSV})
	return strings.ReplaceAll(strings.TrimSuffix(out.String(), "\n"), "\n", "|"), err
}

const visits = `at,host,status,ms,ip
2026-03-01T08:00:00Z,a,200,10,x
2026-03-01T08:10:00Z,a,200,20,y
2026-03-01T08:20:00Z,a,1000,70,x
2026-03-01T10:00:00Z,b,200,5,x
2026-03-01T10:30:00Z,,404,,z
`

func TestShaping(t *testing.T) {
	type o = merge.Options
	for _, c := range []struct {
		by, stats string
		options   o
		want      string
	}{
		{"host", "count as n", o{Having: "n > 1"}, "host,n|a,3"},
		{"host", "count", o{Having: "distinct(ip) = 1 and mean(ms) < 6"}, "host,count|b,1"},
		{"host", "count", o{Having: "host is null or max(at) < '2026-03-01 09:00'"}, "host,count|a,3|,1"},
		{"host", "count", o{Having: "max(at) - min(at) = 1200 and p50(ms) = 20"}, "host,count|a,3"},
		{"status", "sum(ms) as count", o{Having: "count > 40 or status = 404"}, "status,count|404,|1000,70"},
		{"status", "sum(ms) as count", o{Having: "count(*) = 3"}, "status,count|200,35"},
		{"bucket(at,'1h')", "count", o{Having: "bucket(at, '1h') >= '2026-03-01 09:00'", Fill: true}, `"bucket(at,'1h')",count|2026-03-01T09:00:00Z,0|2026-03-01T10:00:00Z,2`},
		{"host", "count", o{Having: "share(count) > 0.5"}, "host,count|a,3"},
		{"", "count", o{Having: "count > 5"}, "count"},

		{"host", "mean(ms) * 3 as a,sum(ms) / count as b,1 / (1 / (count - 1)) as c", o{}, `host,a,b,c|a,100,33.333333333333336,2|b,15,5,|"",,,`},
		{"host", "round(mean(ms), 1) as a,coalesce(mean(ms), 0) as b,if(count > 1, 'busy', 'idle') as c", o{}, "host,a,b,c|a,33.3,33.333333333333336,busy|b,5,5,idle|,,0,idle"},
		{"host", "bucket(max(at), '1h') as a,max(at) + 0 as b", o{Top: 1}, "host,a,b|a,2026-03-01T08:00:00Z,1772353200"},

		{"host", "sum(ms) as s,100 * share(s) as p", o{}, `host,s,p|a,100,95.23809523809524|b,5,4.761904761904762|"",,`},
		{"host,status", "share(count)", o{Per: "host", Having: "status = 200"}, "host,status,share(count)|a,200,0.6666666666666666|b,200,1"},
		{"host", "share(sum(ms) * 0) as none", o{Top: 1}, "host,none|a,"},

		{"host,status", "count", o{Sort: "count desc, 2 DESC"}, "host,status,count|a,200,2|a,1000,1|,404,1|b,200,1"},
		{"host,status", "count", o{Sort: "status asc,host", Desc: true}, "host,status,count|b,200,1|a,200,2|,404,1|a,1000,1"},
		{"bin(ms,50),host", "count as \"a, b\"", o{Sort: "bin(ms, 50) desc,a, b desc"}, `"bin(ms,50)",host,"a, b"|50,a,1|0,a,2|0,b,1|,,1`},
		{"host,status", "max(ms) as m", o{Sort: "m desc", Top: 1, Per: "host"}, "host,status,m|a,1000,70|b,200,5|,404,"},

		{"host", "median(ms),distinct(ip),share(count)", o{Total: true, Top: 1}, "host,median(ms),distinct(ip),share(count)|a,20,2,0.6|Total,15,3,1"},
		{"bin(ms,50) as b,host", "count", o{Total: true, Having: "count > 5"}, "b,host,count|Total,,5"},

		{"host,status", "count", o{Pivot: "status"}, "host,200,404,1000|a,2,0,1|b,1,0,0|,0,1,0"},
		{"status,host", "count as n,max(ms)", o{Pivot: "host", Top: 1}, "status,a n,a max(ms),b n,b max(ms),(missing) n,(missing) max(ms)|200,2,20,1,5,0,"},
		{"host,status", "count", o{Pivot: "status", Sort: "200", Total: true}, "host,200,404,1000|,0,1,0|b,1,0,0|a,2,0,1|Total,3,1,1"},
		{"host,status", "count", o{Pivot: "status", Having: "max(ms) != 20"}, "host,200,1000|a,,1|b,1,"},
		{"host,status", "share(count)", o{Pivot: "status", Per: "host", Total: true, Top: 1}, "host,200,404,1000|a,0.6666666666666666,0,0.3333333333333333|b,1,0,0|,0,1,0|Total,0.6,0.2,0.2"},
		{"bucket(at,'1h')", "count", o{Pivot: "1", Fill: true}, "2026-03-01T08:00:00Z,2026-03-01T09:00:00Z,2026-03-01T10:00:00Z|3,0,2"},

		{"logbin(ms) as b", "count", o{Fill: true}, "b,count|5,1|10,1|20,1|50,1|,1"},
		{"bin(ms,25) as b,bucket(at,'2h') as t", "count", o{Fill: true, Pivot: "t"}, "b,2026-03-01T08:00:00Z,2026-03-01T10:00:00Z|0,2,1|25,0,0|50,1,0|,0,1"},
	} {
		if got, err := shaped(visits, c.by, c.stats, c.options); got != c.want || err != nil {
			t.Errorf("--by %s --stat %s %+v: %v\n got %s\nwant %s", c.by, c.stats, c.options, err, got, c.want)
		}
	}
}

func TestShapingIsRefused(t *testing.T) {
	type o = merge.Options
	for _, c := range []struct {
		stats   string
		options o
		want    string
	}{
		{"count", o{Having: "ms > 5"}, `no column of the result is called "ms"; they are "host", "status", "count". --where filters rows`},
		{"count", o{Having: `host = "a"`}, "Text goes in 'single quotes'"},
		{"count", o{Sort: "max(ms) desc"}, "--stat adds one"},
		{"count", o{Having: "count + 1"}, "a condition is needed here"},
		{"count", o{Sort: "host,ms desc,count"}, `no column of the result is called "ms"`},
		{"count", o{Sort: "host,"}, `no column of the result is called ""`},
		{"count", o{Per: "count", Top: 1}, "--per takes a key of --by, and count is a statistic"},
		{"count", o{Per: "host"}, "--per does nothing without --top or a share"},
		{"count", o{Pivot: "host,status"}, "--pivot takes one key"},
		{"count", o{Pivot: "host", Per: "host", Top: 1}, "cannot be in --per"},
		{"count", o{Pivot: "host", Sort: "count"}, `they are "status", "a", "b", "(missing)"`},
		{"share(share(count))", o{}, "no share of a share"},
		{"share(ms)", o{}, "a field needs a statistic round it"},
	} {
		if _, err := shaped(visits, "host,status", c.stats, c.options); !errors.Is(err, aggregate.ErrQuery) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %+v: got %v, want %q", c.stats, c.options, err, c.want)
		}
	}
	wide := []byte("k,v\n")
	for i := range 1001 {
		wide = fmt.Appendf(wide, "k%d,1\n", i)
	}
	if _, err := shaped(string(wide), "k", "count", o{Pivot: "k"}); err == nil || !strings.Contains(err.Error(), "over the limit of 1000 columns") {
		t.Errorf("with too many values: %v", err)
	}
	if _, err := shaped(visits, "host", "count", o{Having: "host > 5"}); err == nil || !strings.Contains(err.Error(), `"a" is not a number`) {
		t.Errorf("with a key that is no number: %v", err)
	}
}

// A saved result can be filtered by whatever its tallies give.
func TestHavingOnASavedResult(t *testing.T) {
	q := withHaving(aggregate.Query{By: []string{"host"}, Stats: []string{"sum(ms),median(ms)"}}, "distinct(ip) > 5")
	saved := mustUnite(t, save(t, q, "mon", visits))
	if got, err := asCSV(saved, merge.Options{Having: "mean(ms) > 30 and p100(ms) = 70 and distinct(ip) = 2"}); got != "host,sum(ms),median(ms)|a,100,20" {
		t.Errorf("got %s, %v", got, err)
	}
	if _, err := asCSV(saved, merge.Options{Having: "max(ms) > 1"}); !errors.Is(err, aggregate.ErrQuery) || !strings.Contains(err.Error(), "needs max(ms), which this result did not keep") {
		t.Errorf("got %v", err)
	}
	counted := aggregate.Query{By: []string{"host"}}
	mustUnite(t, save(t, counted, "mon", visits), save(t, withHaving(counted, "count > 1"), "tue", visits))
}

// The oracle groups by maps, and does each step to a slice of rows.
func TestShapingAgainstAnOracle(t *testing.T) {
	type group struct {
		name        string
		bin, n, sum int
	}
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		names := rapid.SampledFrom([][]string{{"a", "b", "ab"}, {"9", "10", "-1"}, {"9", "10", "x"}}).Draw(t, "names")
		least := rapid.IntRange(0, 3).Draw(t, "least")
		o := merge.Options{
			Having: fmt.Sprint("n >= ", least), Sort: rapid.SampledFrom([]string{"", "n desc", "s,n"}).Draw(t, "sort"), Top: rapid.IntRange(0, 4).Draw(t, "top"),
			Per: rapid.SampledFrom([]string{"", "name"}).Draw(t, "per"), Fill: rapid.Bool().Draw(t, "fill"), Total: true,
		}
		q := aggregate.Query{By: []string{"name,bin(x,10) as b"}, Stats: []string{"count as n,coalesce(sum(x),0) as s,share(count) as p"}}

		merger := merge.Merger{Memory: rapid.SampledFrom([]int64{0, 1}).Draw(t, "memory"), TempDir: dir}
		defer merger.Close()
		groups, all := map[group]*group{}, group{}
		need := func(name string, bin int) *group {
			key := group{name: name, bin: bin}
			groups[key] = cmp.Or(groups[key], &key)
			return groups[key]
		}
		for file := range rapid.IntRange(1, 3).Draw(t, "files") {
			text := "name,x\n"
			for range rapid.IntRange(1, 20).Draw(t, "rows") {
				name, x := rapid.SampledFrom(names).Draw(t, "name"), rapid.IntRange(0, 79).Draw(t, "x")
				g := need(name, x/10*10)
				text, g.n, g.sum, all.n, all.sum = text+fmt.Sprintf("%s,%d\n", name, x), g.n+1, g.sum+x, all.n+1, all.sum+x
			}
			if err := merger.Read("in.rf", bytes.NewReader(save(t, q, fmt.Sprint(file), text))); err != nil {
				t.Fatal(err)
			}
		}
		present := slices.Collect(maps.Keys(groups))
		for _, a := range present {
			for _, b := range present {
				for _, c := range present {
					for bin := b.bin; o.Fill && bin <= c.bin; bin += 10 {
						need(a.name, bin)
					}
				}
			}
		}
		within := func(g *group) string { return g.name[:len(g.name)*min(len(o.Per), 1)] }
		counts := map[string]int{}
		for _, g := range groups {
			counts[within(g)] += g.n
		}
		rows := slices.DeleteFunc(slices.Collect(maps.Values(groups)), func(g *group) bool { return g.n < least })
		numeric := !slices.ContainsFunc(rows, func(g *group) bool { return g.name[0] >= 'a' })
		slices.SortFunc(rows, func(a, b *group) int {
			byName := strings.Compare(a.name, b.name)
			if x, _ := strconv.Atoi(a.name); numeric {
				y, _ := strconv.Atoi(b.name)
				byName = x - y
			}
			return cmp.Or(map[string]int{"n desc": b.n - a.n, "s,n": cmp.Or(a.sum-b.sum, a.n-b.n)}[o.Sort], byName, a.bin-b.bin)
		})
		want, kept := "name,b,n,s,p", map[string]int{}
		for _, g := range rows {
			if kept[within(g)]++; o.Top == 0 || kept[within(g)] <= o.Top {
				want += fmt.Sprintf("|%s,%d,%d,%d,%v", g.name, g.bin, g.n, g.sum, float64(g.n)/float64(counts[within(g)]))
			}
		}
		want += fmt.Sprintf("|Total,,%d,%d,1", all.n, all.sum)
		got, err := asCSV(merger.Subtotal(), o)
		// Where keys alone pick the top rows, a word among numbers is refused.
		if picksByKey := o.Top > 0 && o.Sort == ""; picksByKey && !numeric && names[0] == "9" && err != nil && strings.Contains(err.Error(), "cannot be sorted") {
			return
		}
		if got != want {
			t.Fatalf("%v\n got %s\nwant %s", err, got, want)
		}
	})
}

func FuzzShaping(f *testing.F) {
	f.Add("count as n,share(n),max(at) - min(at)", "n > 1 or host ~ 'a' and mean(ms) / p50(ms) < 2", "n desc,1", "host", "", uint8(7))
	f.Add("last(ms) / count,if(min(ms) > 5, first(ip), 'no')", "share(sum(ms)) is null", "b asc", "", "b", uint8(3))
	f.Fuzz(func(t *testing.T, stats, having, sort, per, pivot string, flags uint8) {
		o := merge.Options{Having: having, Sort: sort, Per: per, Pivot: pivot, Fill: flags&1 != 0, Total: flags&2 != 0, Top: int(flags >> 2)}
		first, err := shaped(visits, "host,bin(ms,20) as b", stats, o)
		if again, errAgain := shaped(visits, "host,bin(ms,20) as b", stats, o); again != first || fmt.Sprint(err) != fmt.Sprint(errAgain) {
			t.Fatalf("%s, %v and then %s, %v", first, err, again, errAgain)
		}
	})
}

// withHaving keeps what a condition on the result needs, as a run does.
func withHaving(q aggregate.Query, having string) aggregate.Query {
	if having != "" {
		q.Unprinted = []string{having}
	}
	return q
}
