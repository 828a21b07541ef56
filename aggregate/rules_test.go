package aggregate_test

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/exactjson"
	"github.com/rowfold/rowfold/internal/handle"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/partial"
	"github.com/rowfold/rowfold/merge"
	"github.com/rowfold/rowfold/merge/render"
	"github.com/rowfold/rowfold/reader"
)

const requests = `at,host,ms,Cost $,took,ok
2026-03-01T08:00:10Z,web,10,0.1,1.5s,true
2026-03-01T08:04:59Z,Web,30,0.2,20ms,false
2026-03-02T09:15:00Z,db,,0.3,,true
2026-03-02T09:16:00Z,db,200,NA,1m,
`

type ask struct{ by, stat, where, zone, null string }

func (a ask) query() aggregate.Query {
	list := func(text string) []string {
		if text == "" {
			return nil
		}
		return []string{text}
	}
	return aggregate.Query{By: list(a.by), Stats: list(a.stat), Where: a.where, Zone: a.zone, Nulls: list(a.null)}
}

func (a ask) answer(text string) (*merge.Result, error) {
	partial, err := aggregate.Fold(a.query(), "in.csv", []byte(text))
	if err != nil {
		return nil, err
	}
	return merge.Finish(partial, merge.Options{})
}

func TestRules(t *testing.T) {
	for _, c := range []struct {
		rule string
		ask
		text, want string // the text is requests unless given; want has spaces between its rows
	}{
		{"count is the default", ask{by: "host"}, "", "Web,1 db,2 web,1"},
		{"a field by position", ask{by: "$2", stat: "sum($3)"}, "", "Web,30 db,200 web,10"},
		{"a quoted field", ask{stat: `sum("Cost $")`}, "", "0.6"},
		{"a key that is a name needs no quotes", ask{by: "Cost $, ok"}, "", "0.1,true,1 0.2,false,1 0.3,true,1 NA,,1"},
		{"a name wins over an expression", ask{by: "a-b"}, "a,b,a-b\n3,1,x\n", "x,1"},
		{"a name may hold a comma", ask{by: "a,b"}, "a,b,\"a,b\"\n3,1,x\n", "x,1"},
		{"letter case is ignored", ask{stat: "SUM(MS)"}, "", "240"},
		{"an exact name wins", ask{stat: "sum(X)"}, "k,x,X\na,1,2\n", "2"},
		{"one field under two names", ask{stat: "sum(value),sum($2),max(Value)"}, "a;1.5\na;2.5\na;0.125\n", "4.125,4.125,2.5"},
		{"the file's name", ask{by: "_file"}, "", "in.csv,4"},
		{"paths", ask{by: "http.status", stat: "sum(peers[0].n)"}, `{"http":{"status":200},"peers":[{"n":"12"}]}`, "200,12"},
		{"a header alone is enough", ask{stat: "count,sum(ms)"}, "host,ms\n", "0,"},
		{"empty input is no error", ask{stat: "count,sum(ms)"}, "\n", "0,"},

		{"precedence", ask{stat: "sum(1 + ms * 2 - -1)"}, "", "486"},
		{"and binds before or", ask{where: "host = 'db' or ms > 5 and ms < 20"}, "", "3"},
		{"missing passes no comparison", ask{stat: "count(ms < 100),count(not (ms < 100)),count(ms is null)"}, "", "2,1,1"},
		{"a rate leaves missing out", ask{stat: "mean(ms < 20)"}, "", "0.3333333333333333"},
		{"missing is no bar to or", ask{where: "ms > 100 or host = 'db'"}, "", "2"},
		{"in", ask{stat: "count(host in ('db','Web')),count(ms in (1e1, 30.0)),count(not (ms in (10)))"}, "", "3,2,2"},
		{"regexps", ask{stat: "count(host ~ 'eb'),count(host ~ '^[a-z]+$')"}, "", "2,3"},
		{"two fields compare as numbers", ask{where: "a < b"}, "k,a,b\nx,9,10\nx,NA,1\n", "1"},
		{"true and false", ask{stat: "count(ok),count(ok = true),count(not ok)"}, "", "3,2,1"},
		{"a time compares as a time", ask{where: "at >= '2026-03-01 08:04'"}, "", "3"},
		{"a filter guards a statistic", ask{stat: "sum(x)", where: "k = 'a'"}, "k,x\na,1\na,2\nb,oops\n", "3"},
		{"a condition guards another", ask{where: "k = 'a' and x > 1"}, "k,x\na,1\na,2\nb,oops\n", "1"},

		{"minutes", ask{by: "bucket(at,'5m')"}, "", "2026-03-01T08:00:00Z,2 2026-03-02T09:15:00Z,2"},
		{"weeks start on Monday", ask{by: "bucket(at,'week')"}, "", "2026-02-23T00:00:00Z,2 2026-03-02T00:00:00Z,2"},
		{"months and years", ask{by: "bucket(at,'month'),bucket(at,'year')"}, "", "2026-03-01T00:00:00Z,2026-01-01T00:00:00Z,4"},
		{"days are in the zone", ask{by: "bucket(at,'1d')", zone: "Pacific/Honolulu"}, "", "2026-02-28T00:00:00-10:00,2 2026-03-01T00:00:00-10:00,2"},
		{"the repeated hour is two", ask{by: "bucket(t,'1h')", zone: "Europe/Paris"}, "t,x\n2026-10-25T01:30:00Z,1\n2026-10-25T00:30:00Z,1\n",
			"2026-10-25T02:00:00+02:00,1 2026-10-25T02:00:00+01:00,1"},
		{"times sort as times", ask{by: "time(t)"}, "t,x\n1970-01-01T00:00:00.5Z,1\n,1\n1969-12-31,1\n1970-01-01,1\n",
			"1969-12-31T00:00:00Z,1 1970-01-01T00:00:00Z,1 1970-01-01T00:00:00.5Z,1 ,1"},
		{"a time's format", ask{by: "strftime(time(t,'%d/%m/%Y'),'%Y-%m')"}, "t,x\n01/02/2026,1\n", "2026-02,1"},
		{"the ends of a span", ask{stat: "min(at),max(at) - min(at)"}, "", "2026-03-01T08:00:10Z,90950"},
		{"time minus time", ask{stat: "sum(b - a)"}, "a,b\n2026-03-01T00:00:00Z,2026-03-01T00:01:00.25Z\n", "60.25"},
		{"durations", ask{stat: "sum(ms(took))"}, "", "61520"},
		{"durations in mixed units", ask{stat: "count(ms(d)),sum(ms(d))"}, "d,x\n1.25ms,1\n2ms,1\n-.5ms,1\n3s,1\n,1\n1s5ms,1\n250us,1\n7 ms,1\n", "7,4015"},
		{"extract and lower", ask{by: "lower(extract(host,'(.)eb'))"}, "", "w,2 ,2"},
		{"floor", ask{by: "floor(-ms / 20)"}, "", "-10,1 -2,1 -1,1 ,1"},

		{"values present", ask{stat: `count,count(ms),count("Cost $"),distinct(host),distinct("Cost $")`}, "", "4,3,3,3,3"},
		{"sample deviation", ask{by: "lower(host)", stat: "stddev(ms)"}, "", "db, web,14.142135623730951"},
		{"percentiles interpolate", ask{stat: "p0(ms),p25(ms),median(ms),p99.9(ms),p100(ms)"}, "", "10,20,30,199.66,200"},
		{"formulas", ask{stat: "sum(ms) / count,100 * mean(ms > 20),-count,count / 0"}, "", "60,66.66666666666667,-4,"},
		{"division by zero is missing", ask{stat: "sum(1 / (ms - 10)),count(ms / 0)"}, "", "0.05526315789473684211,0"},
		{"sums outgrow 64 bits", ask{stat: "sum(x)"}, "k,x\n" + strings.Repeat("a,4000000000000000000\n", 5) + "a,0.5\n", "20000000000000000000.5"},
		{"any float64 is exact", ask{stat: "sum(x) * 1e324"}, "k,x\na,1.7e308\na,5e-324\na,-1.7e308\n", "5"},
		{"more spellings of missing", ask{by: "k", stat: "sum(x)", null: "-999"}, "k,x\na,1\na,-999\n-999,2\n", "a,1 ,2"},

		{"numbers sort as numbers", ask{by: "k"}, "k,x\n10,1\n7,1\n,1\n007,1\n-1e1,1\n", "-1e1,1 007,1 7,1 10,1 ,1"},
		{"one text makes all bytes", ask{by: "k"}, "k,x\n10,1\n7,1\n,1\nB,1\na,1\n", "10,1 7,1 B,1 a,1 ,1"},
		{"keys do not run together", ask{by: "a,b"}, "a,b,x\nab,c,1\na,bc,1\n", "a,bc,1 ab,c,1"},
	} {
		t.Run(c.rule, func(t *testing.T) {
			result := must(c.answer(cmp.Or(c.text, requests)))(t)
			_, rows, _ := strings.Cut(rendered(t, result, render.CSV), "\n")
			if got := strings.Join(strings.Fields(rows), " "); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestColumnsAreNamedAsTyped(t *testing.T) {
	result := must(ask{by: "Cost $,lower( host )", stat: "COUNT, p99.9(ms), mean(ms>5) as slow"}.answer(requests))(t)
	header, _, _ := strings.Cut(rendered(t, result, render.CSV), "\n")
	if want := "Cost $,lower( host ),COUNT,p99.9(ms),slow"; header != want {
		t.Errorf("got %s, want %s", header, want)
	}
}

func TestWrongQueries(t *testing.T) {
	for a, want := range map[ask]string{
		{}:                                 "in.csv is not key;value rows, so it needs a query",
		{stat: "sum(ms"}:                   "sum(ms",
		{stat: "ms"}:                       "a field needs a statistic round it, such as sum(ms)",
		{stat: "count,p99"}:                "p99 needs a field, as in p99(x)",
		{stat: "ms > 1"}:                   "this needs a statistic round it",
		{stat: "total(ms)"}:                "total is not a statistic",
		{stat: "p101(ms)"}:                 "p101 is not a statistic",
		{stat: "sum(ms, ms)"}:              "sum takes one argument",
		{stat: "sum(sum(ms))"}:             "sum is not a function of a row",
		{stat: "sum(ms + 'x')"}:            `"x" is not a number`,
		{stat: "mean(time(at))"}:           "a number is needed here, not a time",
		{stat: "sum(mss)"}:                 "no record has the field mss; did you mean ms?",
		{stat: "sum($9)"}:                  "no record has the field $9",
		{by: "hots"}:                       "did you mean host",
		{by: "Cost %"}:                     `did you mean "Cost $"`,
		{by: "elsewhere"}:                  `the input has "Cost $", at, host, ms, ok, took`,
		{by: "shout(host)"}:                "shout is not a function of a row",
		{by: "bucket(at)"}:                 "bucket is written bucket(time, '5m')",
		{by: "bucket(at, 5)"}:              "this must be text in 'single quotes'",
		{by: "bucket(at, 'soon')"}:         "soon",
		{by: "bucket(ms > 1, '1h')"}:       "a time is needed here, not a condition",
		{where: "ms + 1"}:                  "a condition is needed here",
		{where: "host = ''"}:               "is null",
		{where: "host ~ '('"}:              "missing closing )",
		{where: "host = db"}:               "no record has the field db",
		{where: "ms > 1, ms < 5"}:          `join conditions with "and" or "or"`,
		{where: "time(at) > 'soon'"}:       "soon",
		{by: "host", zone: "Mars/Olympus"}: "Mars/Olympus",
	} {
		if _, err := a.answer(requests); !errors.Is(err, aggregate.ErrQuery) || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want a wrong query with %q", a, err, want)
		}
	}
}

func TestSlipsAreNamedWithTheirFix(t *testing.T) {
	for _, c := range []struct {
		text string
		ask
		want string
	}{
		{"land,2025,2026\nPeru,5,7\n", ask{stat: "sum(2026)"}, `write "2026" for the field`},
		{"Lima 1.5\nOslo 2.5\n", ask{}, "give --delimiter"},
		{"city land\nLima Peru\n", ask{by: "nation"}, "give --delimiter"},
		{requests, ask{stat: "mean(ok)"}, "x = true"},
	} {
		if _, err := c.answer(c.text); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v, want %q", c.ask, err, c.want)
		}
	}
}

func TestBadRows(t *testing.T) {
	for _, c := range []struct {
		ask
		text, want string
	}{
		{ask{}, "# note\na;1.0\n\nb;2.0\nc;abc\nd;def\n", `in.csv:5: "abc" is not a number`},
		{ask{stat: "sum(host)"}, requests, `in.csv:2: "web" is not a number (field host)`},
		{ask{where: "host"}, requests, `in.csv:2: "web" is neither true nor false (field host)`},
		{ask{stat: "sum(a),sum(b)"}, "a,b\n1,1\n1,1\n1,x\ny,1\n", `in.csv:4: "x" is not a number (field b)`},
		{ask{stat: "sum(a)", where: "b > 0"}, "a,b\n1,1\n1,1\nx,0\ny,1\n1,z\n", `in.csv:5: "y" is not a number (field a)`},
	} {
		_, err := c.answer(c.text)
		if bad, ok := errors.AsType[*aggregate.RowError](err); !ok || bad.Error() != c.want {
			t.Errorf("%+v: got %v, want %s", c.ask, err, c.want)
		}
	}
}

// Tables show as many decimals as the input had, which must not depend on the cuts.
func TestDecimalsIgnoreCuts(t *testing.T) {
	text := []byte("x,y\n" + strings.Repeat("1.5,1\n", 8) + "99.125,1\n1.25,oops\n1.5,1\n")
	plan, reading, err := prepare(ask{stat: "max(x),sum(y)", where: "x < 5"}.query(), text, reader.Options{})
	if err != nil {
		t.Fatal(err)
	}
	seen := map[int]bool{}
	for seed := range uint64(50) {
		out := job{plan, reading, text, true}.run(t, kernel.Auto, rand.New(rand.NewPCG(seed, 0)))
		seen[must(merge.Finish(out.partial, merge.Options{}))(t).Columns()[0].Decimals] = true
	}
	if len(seen) != 1 || seen[3] {
		t.Errorf("decimals %v, want one answer, and not that of the filtered row", seen)
	}
}

// Saved files hold a query as JSON, even one with bytes that are not UTF-8.
func TestRecipeSurvivesJSON(t *testing.T) {
	for _, a := range []ask{{by: "Cost $", stat: "p99(ms) as slow", where: "host != 'é'", zone: "Asia/Tokyo", null: "?"}, {where: "host = 'caf\xe9'"}, {by: "caf\xe9"}, {by: "k", null: "\xff"}} {
		plan, err := aggregate.Recipe{Query: a.query(), Names: []string{"Cost $"}}.Compile()
		var recipe aggregate.Recipe
		if err := exactjson.Unmarshal(must(exactjson.Marshal(must(plan, err)(t).Recipe()))(t), &recipe); err != nil {
			t.Fatal(err)
		}
		if err := handle.Get(plan).CheckSame(handle.Get(must(recipe.Compile())(t))); err != nil {
			t.Errorf("%+q: %v", a, err)
		}
	}
}

func TestNestedConditionsAreComputedOnce(t *testing.T) {
	for _, wrap := range []string{"(%s) != ''", "(%s) in (true, false)", "lower(%s) in ('true', host)", "(%s) in (0, 1)"} {
		where := "ms > 0"
		for range 60 {
			where = fmt.Sprintf(wrap, where)
		}
		// Doubling the work at each level would never end.
		if result := must(ask{where: where}.answer(requests))(t); result.Cell(0, 0).String() != "3" {
			t.Errorf("%s: counted %s rows, want 3", wrap, result.Cell(0, 0))
		}
		if _, err := (ask{where: where}).answer(requests + ",,oops,,,\n"); err == nil {
			t.Errorf("%s: a bad row went unnoticed", wrap)
		}
	}
}

func TestMemoryLimit(t *testing.T) {
	var text []byte
	for i := range 20_000 {
		text = fmt.Appendf(text, "%d;%d\n", i, int64(i)*int64(i)*int64(i)*int64(i)) // far apart, so that they pack badly
	}
	for a, want := range map[ask]error{
		{by: "key"}: aggregate.ErrMemory, {stat: "median(value)"}: aggregate.ErrMemory, {stat: "distinct(key)"}: aggregate.ErrMemory, {stat: "mean(value)"}: nil,
	} {
		plan, limited := must(aggregate.Compile(a.query(), nil))(t), partial.Options{Memory: 64 << 10}
		if err := foldAll(must(handle.Get(plan).NewFolder(limited))(t), pairReading, text); !errors.Is(err, want) {
			t.Errorf("%+v: folding gave %v, want %v", a, err, want)
		}
	}
}

func FuzzQuery(f *testing.F) {
	f.Add("bucket(at,'1h'),lower(host)", "count,p99(ms),sum(ms)/count,stddev(ms(took))", "ms > 1 or not ok")
	f.Add("Cost $,extract(host,'(e)')", "max(at)-min(at),distinct($2),mean(ms in (1,10))", "at < '2026-03-02' and host ~ 'w'")
	f.Add("strftime(time(at,'%Y-%m-%dT%H:%M:%SZ'),'%j'),floor(ms/7)", "count(ms is null) as gaps", "_file != '' and ms <= took")
	f.Fuzz(func(t *testing.T, by, stat, where string) {
		result, err := ask{by: by, stat: stat, where: where}.answer(requests)
		if _, isBadRow := errors.AsType[*aggregate.RowError](err); err == nil {
			rendered(t, result, render.Formats()...)
		} else if message := err.Error(); !isBadRow && !errors.Is(err, aggregate.ErrQuery) {
			t.Fatalf("neither the query nor a row is blamed for: %s", message)
		}
	})
}
