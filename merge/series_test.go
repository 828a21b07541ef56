package merge_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/merge"
)

const days = `t,k,v
2026-03-01,a,1
2026-03-02,a,2
2026-03-04,a,4
2026-03-02,b,10
2026-03-04,b,
,b,7
`

// statsOf runs a query and returns the rows without their keys, or the header.
func statsOf(t rapid.TB, text string, q aggregate.Query, o merge.Options) string {
	result, err := resultOf(text, q, o)
	if err != nil {
		t.Fatalf("%v: %v", q.Stats, err)
	}
	defer result.Close()
	var rows []string
	for row := range result.Rows() {
		var cells []string
		for i, v := range row {
			if !result.Columns()[i].Key {
				cells = append(cells, v.String())
			}
		}
		rows = append(rows, strings.Join(cells, ","))
	}
	return strings.Join(rows, "|")
}

func TestPreviousAndRunning(t *testing.T) {
	type o = merge.Options
	for _, c := range []struct {
		stats   string
		options o
		want    string
	}{
		{"previous(count)", o{}, "|1|0|0|0|"},
		{"previous(count)", o{Fill: true}, "|1|1|0||0|1|0|"},
		{"sum(v) as s, s - previous(s, '2d')", o{}, "1,|2,|4,2|10,|,|7,"},
		{"running(sum(v))", o{Total: true}, "1|3|7|10|10||"},
		{"previous(running(sum(v)))", o{}, "|1|3||10|"},
		{"running(sum(v) filter (where v > 1) - sum(v) filter (where v < 4))", o{Top: 3}, "-1|-1|3"},
		{"share(sum(v) filter (where v > 1) + sum(v) filter (where v < 2))", o{Per: "day", Top: 2}, "1|0.16666666666666666|1|0.8333333333333334|0|1"},
		{"running(max(v) > 1)", o{}, "0|1|2|1|1|"},
		{"running(sum(v)) / running(count(v))", o{Top: 2}, "1|1.5"},
		{"running(share(count))", o{Per: "k", Top: 1}, "0.3333333333333333|0.3333333333333333"},
		{"previous(running(count))", o{}, "|1|2|0|1|"},
		{"previous(previous(sum(v)))", o{}, "||2||10|"},
		{"previous(coalesce(sum(v), -1))", o{}, "|1|-1|-1|-1|"},
		{"previous(count > 0)", o{}, "|true|false|false|false|"},
		{"previous(last(k)), previous(max(t))", o{Top: 2}, ",|a,2026-03-01T00:00:00Z"},
		{"previous(count) filter (where v > 1)", o{Fill: true, Top: 3}, "|0|1"},
		{"running(count / 3), 3 * running(count / 3)", o{Top: 3}, "0.3333333333333333,1|0.6666666666666666,2|1,3"},
		{"previous(share(count))", o{Per: "day"}, "|1||0||"},
		{"previous(share(count))", o{Per: "k"}, "|0.3333333333333333|0|0|0|"},
		{"running(count)", o{Having: "day > '2026-03-03'"}, "3|2"},
		{"count", o{Having: "sum(v) > previous(max(v))"}, "1"},
		{"running(sum(v)) as r", o{Sort: "r desc", Top: 3}, "10|10|7"},
		{"running(count), previous(count)", o{Pivot: "k"}, "1,,0,|2,1,1,0|3,0,2,0|,,,"},
		{"running(count)", o{Pivot: "day", Total: true}, "1,2,3,|0,1,2,|1,3,5,"},
	} {
		q := aggregate.Query{By: []string{"k, bucket(t,'1d') as day"}, Stats: []string{c.stats}}
		if got := statsOf(t, days, q, c.options); got != c.want {
			t.Errorf("%s, %+v:\ngot  %s\nwant %s", c.stats, c.options, got, c.want)
		}
	}
}

func TestPreviousGoesByTheCalendar(t *testing.T) {
	for _, c := range []struct{ width, lag, times, want string }{
		// Berlin's clocks skip 02:00 on 29 March 2026, and show it twice on 25 October.
		{"1h", "'1d'", "03-28T08:00Z 03-28T07:00Z 03-29T07:00Z", "||0"},
		{"1h", "'24h'", "03-28T08:00Z 03-28T07:00Z 03-29T07:00Z", "||1"},
		{"1h", "'1d'", "03-29T00:00Z 03-29T01:00Z 03-30T00:00Z 03-30T01:00Z", "|||1"},
		{"1h", "'1h'", "10-25T00:00Z 10-25T01:00Z 10-25T02:00Z", "|0|1"},
		{"30m", "'1d'", "10-24T00:00Z 10-24T00:30Z 10-25T00:00Z 10-25T00:30Z 10-25T01:00Z 10-25T01:30Z", "||0|1|0|1"},
		{"6h", "'12h'", "03-28T17:00Z 03-29T04:00Z", "|0"},
		{"1d", "'24h'", "03-29T12:00Z 03-30T12:00Z", "|0"},
		{"1d", "'month'", "02-28T12:00Z 03-03T12:00Z 03-28T12:00Z 03-31T12:00Z", "||0|"},
		{"month", "'quarter'", "01-31T12:00Z 04-30T12:00Z", "|0"},
	} {
		text := []byte("t,v\n")
		for i, at := range strings.Fields(c.times) {
			text = fmt.Appendf(text, "2026-%s,%d\n", strings.Replace(at, "Z", ":00Z", 1), i)
		}
		q := aggregate.Query{By: []string{"bucket(t,'" + c.width + "')"}, Stats: []string{"previous(sum(v)," + c.lag + ")"}, Zone: "Europe/Berlin"}
		if got := statsOf(t, string(text), q, merge.Options{}); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

// A bucket with no rows needs no group, so filling it in changes no other row.
func TestFillingChangesNoPrevious(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, start := "t,k,v\n", time.Date(2026, 10, 24, 0, 0, 0, 0, time.UTC)
		for range rapid.IntRange(1, 40).Draw(t, "rows") {
			at := start.Add(time.Duration(rapid.IntRange(0, 12).Draw(t, "time")) * 5 * time.Hour)
			text += fmt.Sprintf("%s,k%d,%d\n", at.Format(time.RFC3339), rapid.IntRange(0, 2).Draw(t, "k"), rapid.IntRange(1, 9).Draw(t, "v"))
		}
		stat := rapid.SampledFrom([]string{"count", "mean(v)", "share(count)", "running(sum(v))", "running(count)", "coalesce(max(v), 0)"}).Draw(t, "stat")
		for _, lag := range rapid.SliceOfN(rapid.SampledFrom([]string{"", ",'6h'", ",'1d'"}), 1, 3).Draw(t, "lags") {
			stat = "previous(" + stat + lag + ")"
		}
		q := aggregate.Query{By: []string{"k, bucket(t,'3h') as b"}, Stats: []string{stat + ", share(count)"}, Zone: "Europe/Berlin"}
		o := merge.Options{Per: rapid.SampledFrom([]string{"", "k", "b"}).Draw(t, "per")}
		plain := statsOf(t, text, q, o)
		o.Fill, o.Having = true, "count(*) > 0"
		if filled := statsOf(t, text, q, o); filled != plain {
			t.Fatalf("got\n%s\nand, filled,\n%s", plain, filled)
		}
	})
}

func TestPreviousOverManyPages(t *testing.T) {
	const rows, lag = 3000, 600
	var text strings.Builder
	text.WriteString("t,k,v\n")
	var want []string
	for k := range 2 {
		for i := range rows {
			fmt.Fprintf(&text, "%s,%d,%d\n", time.Unix(int64(60*i), 0).UTC().Format(time.RFC3339), k, i+k)
			if want = append(want, fmt.Sprint(i+1, ",")); i >= lag {
				want[len(want)-1] += fmt.Sprint(i + k - lag)
			}
		}
	}
	q := aggregate.Query{By: []string{"k, bucket(t,'1m')"}, Stats: []string{"running(count), previous(sum(v), '10h')"}}
	if got := strings.Split(statsOf(t, text.String(), q, merge.Options{}), "|"); !slices.Equal(got, want) {
		t.Errorf("the %d rows are not as they should be", len(got))
	}
}

func TestMistakesInPreviousAndRunning(t *testing.T) {
	const day = "bucket(t,'1d')"
	for _, c := range []struct{ by, stats, want string }{
		{"k", "previous(count)", "previous needs exactly one key in --by that is a bucket"},
		{day + ",bucket(t,'1h')", "running(count)", "running needs exactly one key"},
		{day + ",strftime(t,'%a')", "previous(count)", "made from the same time"},
		{day, "previous(v)", "a field needs a statistic"},
		{day, "previous(1)", "takes a statistic"},
		{day, "running(count, '1d')", "takes one statistic"},
		{day, "running(distinct(k))", "distinct does not add up"},
		{day, "max(v) as m, running(2 * previous(m))", "max does not add up"},
		{day, "running(sum(v) / count)", "a ratio of statistics does not add up"},
		{day, "mean(v) as c0" + chain(60, "c%[1]d + c%[1]d") + ", running(previous(c60))", "mean does not add up"},
		{day, "previous(count, 7)", "goes in quotes"},
		{day, "previous(count, 'soon')", "not a length of time"},
		{day, "previous(count, '36h')", "not a whole number of buckets"},
		{"bucket(t,'week')", "previous(count, 'year')", "not a whole number of buckets"},
		{"bucket(t,'month')", "previous(count, '30d')", "not a whole number of buckets"},
		{day, strings.Repeat("running(", 17) + "count" + strings.Repeat(")", 17), "limit of 16 levels"},
		{day, "count as c0" + chain(20, "previous(c%[1]d) + previous(c%[1]d, '2d')"), "limit of 100 earlier buckets"},
	} {
		if _, err := shaped(days, c.by, c.stats, merge.Options{}); !errors.Is(err, aggregate.ErrQuery) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s by %s: got %v, want %q", c.stats, c.by, err, c.want)
		}
	}
}

// chain returns columns c1 to cN, each made from the one before by a format.
func chain(n int, format string) (list string) {
	for i := range n {
		list += fmt.Sprintf(", "+format+" as c%[2]d", i, i+1)
	}
	return list
}

func TestColumnsThatNameEachOther(t *testing.T) {
	for _, c := range []struct{ first, next, want string }{
		{"count", "c%[1]d + c%[1]d", "1267650600228229401496703205376"},
		{"count / 3", "(c%[1]d + c%[1]d) / 2", "0.3333333333333333"},
		{"count > 0", "(c%[1]d and c%[1]d)", "true"},
		{"max(t)", "coalesce(c%[1]d, c%[1]d)", "2026-03-02T00:00:00Z"},
		{"last(k)", "if(c%[1]d = 'a', c%[1]d, 'other')", "a"},
	} {
		q := aggregate.Query{By: []string{"k, bucket(t,'1d') as day"}, Stats: []string{c.first + " as c0" + chain(100, c.next) + ", previous(c100, '2d') as p"}}
		got := statsOf(t, days, q, merge.Options{Having: "k = 'a' and p is not null"})
		if !strings.HasSuffix(got, ","+c.want) {
			t.Errorf("%s: got %s, want %s last", c.next, got, c.want)
		}
	}
}

func TestFillingTooManyBinsIsRefusedWithoutListingThem(t *testing.T) {
	if _, err := shaped(days, "bin(v,1e-1000)", "count", merge.Options{Fill: true}); err == nil || !strings.Contains(err.Error(), "over the limit") {
		t.Errorf("got %v", err)
	}
}

func TestColumnsAreDescribedWithoutRows(t *testing.T) {
	q := aggregate.Query{By: []string{"bucket(t,'1d')"}, Stats: []string{"count as n, previous(n), running(count), running(sum(v)), max(time(t))"}, Where: "v > 100"}
	result, err := resultOf(days, q, merge.Options{})
	if err != nil {
		t.Fatal(err)
	}
	c := result.Columns()
	if !c[2].Traits().Counts || !c[3].Traits().Counts || c[4].Traits().Counts || c[5].Kind != aggregate.Time {
		t.Errorf("got %+v", c)
	}
}

func TestPreviousAcrossMergedPartsThatSpill(t *testing.T) {
	q := aggregate.Query{By: []string{"k, bucket(t,'1h')"}, Stats: []string{"mean(v) - previous(mean(v), '1d'), running(sum(v)), previous(share(count))"}, Zone: "Europe/Berlin"}
	o, whole, merger := merge.Options{Per: "k", Sort: "3 desc"}, "t,k,v\n", merge.Merger{Memory: 256 << 10, TempDir: t.TempDir()}
	defer merger.Close()
	for part := range 3 {
		var rows strings.Builder
		for i := part; i < 30_000; i += 3 {
			fmt.Fprintf(&rows, "%s,k%d,%d\n", time.Unix(1_772_000_000+int64(i)*700, 0).UTC().Format(time.RFC3339), i%7, i*i%101)
		}
		if whole += rows.String(); merger.Add(fold(t, q, "t,k,v\n"+rows.String())) != nil {
			t.Fatal("the parts do not merge")
		}
	}
	want, _ := asCSV(fold(t, q, whole), o)
	if got, err := asCSV(merger.Subtotal(), o); err != nil || got != want || merger.Subtotal().Spilled() == 0 {
		t.Errorf("another result, or nothing spilled: %v", err)
	}
}
