package eval

import (
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/rowfold/rowfold/aggregate/internal/column"
	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/kernel"
)

// bad stands for the value of a row that has a fault.
const bad = "!"

// compile returns a program for an expression over the fields a, b and c.
func compile(t rapid.TB, source string) (*Program, Texts) {
	e, err := syntax.ParseExpr(source)
	if err != nil {
		t.Fatal(err)
	}
	p := &Program{Settings: Settings{Kernel: kernel.Portable, Zone: time.UTC}}
	return p, p.Texts(e)
}

func batchOf(p *Program, rows [][]string) *batch.Batch {
	b := &batch.Batch{Ends: make([]uint32, len(rows))}
	for _, field := range p.Fields {
		var cells column.Texts
		cells.Start(len(rows))
		for _, row := range rows {
			cells.Buffer = append(cells.Buffer, row[strings.Index("abc", field.String())]...)
			cells.EndCell()
		}
		b.Columns = append(b.Columns, *cells.Column())
	}
	return b
}

// evaluate returns each row's value as text, which must be the same in one batch as in many.
func evaluate(t rapid.TB, source string, rows ...[]string) []string {
	p, texts := compile(t, source)
	if p.Err != nil {
		t.Fatalf("%s: %v", source, p.Err)
	}
	run := func(rows [][]string) (values []string) {
		p.Load(batchOf(p, rows))
		cells := texts()
		for row := range rows {
			values = append(values, string(cells.Cell(row)))
		}
		for _, fault := range p.Faults {
			values[fault.Row] = bad
		}
		return values
	}
	var apart []string
	for i := range rows {
		apart = append(apart, run(rows[i:i+1])...)
	}
	if together := run(rows); !slices.Equal(together, apart) {
		t.Fatalf("%s of %q is %q in one batch, and %q in many", source, rows, together, apart)
	}
	return apart
}

// checkExamples takes examples such as "x;y→z" for each expression: the cells of a and b, and the value.
func checkExamples(t *testing.T, examples map[string][]string) {
	t.Helper()
	for source, list := range examples {
		var rows [][]string
		for _, example := range list {
			cells, _, _ := strings.Cut(example, "→")
			rows = append(rows, strings.Split(cells, ";"))
		}
		for i, got := range evaluate(t, source, rows...) {
			if !strings.HasSuffix(list[i], "→"+got) {
				t.Errorf("%s: got %q, want %s", source, got, list[i])
			}
		}
	}
}

func TestComparisons(t *testing.T) {
	checkExamples(t, map[string][]string{
		"a > '100'":                    {"99→false", "5000→true", "1e2→false", "NA→", "x→!"},
		"'-1.5' < a":                   {"-1→true", "-10→false"},
		"a > '1s'":                     {"500ms→false", "12s→true", "1m→true", "0→false", "-→", "12→!"},
		"a <= '192.0.2.100'":           {"192.0.2.9→true", "192.0.10.0→false", "::ffff:192.0.2.1→true", "::1→false", "-→", "web→!"},
		"a >= '2001:db8::a'":           {"2001:DB8:0::10→true", "2001:db8::9→false"},
		"a >= '2026-03'":               {"10/Feb/2026:08:00:00 +0000→false", "1 Mar 2026→true", "2026-02→false", "2026-3→true", "1772352000→true", "x→!"},
		"a < 'March 2026'":             {"2026-02-28→true", "2026-03-01→false"},
		"a < '2026-03-01 08'":          {"2026-03-01T07:59:59Z→true", "2026-03-01T08:00:00Z→false"},
		"time(a) < '2026-03-01T08Z'":   {"2026-03-01 08:30+01:00→true", "2026-03→!"},
		"a >= '10:00'":                 {"9:05→false", "1:00 PM→true", "10:00:00.5→true", "2026-03-01 08:00→!"},
		"ms(a) > '1s'":                 {"999ms→false", "1w→true"},
		"time(a) >= '2026'":            {"2025-12-31→false", "2026-01-01→true"},
		"a < 'm'":                      {"abc→true", "9→!", "z→false", "→"},
		"a = '200'":                    {"200→true", "200.0→false", "0200→false"},
		"a = '1s'":                     {"1000ms→true", "1.0s→true", "2s→false", "1→false", "fast→false"},
		"a != '0s'":                    {"0→false", "-→true"},
		"a = '::1'":                    {"0:0:0:0:0:0:0:1→true", "::2→false"},
		"a = '192.0.2.1'":              {"192.0.2.1→true", "::ffff:192.0.2.1→true", "192.0.2.10→false"},
		"a = '2026-03-01'":             {"1 Mar 2026→true", "1772323200→true", "2026-03-02→false", "soon→false", "NA→", "01/03/2026→!"},
		"a = '01/03/2026'":             {"01/03/2026→true", "02/03/2026→false", "2026-03-01→!"},
		"a = '2026-03-01 08'":          {"2026-03-01T08:00:00Z→true"},
		"a = '0000-00-00'":             {"0000-00-00→true", "2026-03-01→false"},
		"a = '2025-26'":                {"2025-26→true", "2025-06→false"},
		"a in ('1s', '::1', '7', 'x')": {"1000ms→true", "0::1→true", "7→true", "07→false", "x→true", "→"},
		"a < b": {
			"9;10→true", "500ms;1s→true", "0;1s→true", "10.0.0.9;10.0.0.10→true", "9:00;10:00→true", "b;a→false", "web-1;web-2→true",
			"1 Mar 2026;2026-03-02→true", "1772323200;2026-03-02→true", "NA;1→", "-;1s→",
			"5;1s→!", "x;10.0.0.1→!", "1,5;10,5→!", "01/02/2026;02/01/2026→!", "1;x→!",
		},
		"a = b": {"1.0;1→true", "60s;1m→true", "::1;0::1→true", "x;x→true", "1;x→false", "01/02/2026;01/02/2026→true"},
	})
}

func TestChoices(t *testing.T) {
	checkExamples(t, map[string][]string{
		"if(a = 'n', b + 1, 0)":                {"n;1.5→2.5", "t;oops→0", "n;oops→!", ";oops→0", "n;→"},
		"if(a > 1, 'big', b)":                  {"2;x→big", "1;x→x", "NA;x→x", "oops;x→!"},
		"if(a > 1, 1, 'few')":                  {"2→1", "1→few"},
		"if(a, true, null)":                    {"true→true", "false→"},
		"if(a > 1, a > 5, b) or false":         {"7;x→true", "0;false→false", "0;x→!"},
		"if(a = 't', bucket(b, '1d'), null)":   {"t;2026-03-01 08:00→2026-03-01T00:00:00Z", "x;oops→"},
		"coalesce(a, b, 0)":                    {"1e30;oops→1000000000000000000000000000000", "NA;0.25→0.25", ";→0", "oops;1→!"},
		"coalesce(a, b, 'none')":               {"x;y→x", ";y→y", ";→none"},
		"coalesce(a, b) * 2":                   {"NA;2→4", "1;2→2"},
		"coalesce(time(a), '2026-03')":         {"→2026-03-01T00:00:00Z"},
		"coalesce(a)":                          {"x→x", "→"},
		"coalesce(a, false)":                   {"TRUE→true", "→false"},
		"if(a > 0, b + 1, 0) + b":              {"0;oops→!"},
		"a + null":                             {"1→"},
		"a || '/' || b + 1":                    {"x;1→x/2", ";1→", "x;→"},
		"coalesce(a, '') || b":                 {";y→y", "x;→"},
		"if(a = 'x', '', a) || trim(b) || '.'": {"x; →.", "; →", "y;z→yz."},
		"length(trim(a))":                      {" →0", "→", " É →1"},
		"substr(a, length(a) - 1, b)":          {"hello;1→l", "hello;→", "hello;1.5→!"},
		"replace(a, '([a-z])-', '<$1>')":       {"x-7-y→<x>7-y", "→"},
		"extract(a, 'id=(\\d+)')":              {"a id=12 b→12", "none→"},
		"trim(a, '\"/')":                       {`"/a/b/"→a/b`},
		"subnet(a, 24)":                        {"192.0.2.9→192.0.2.0/24", "2001:db8::1→2001:d00::/24", "-→", "web→!"},
		"subnet(a, 16, 64)":                    {"::ffff:192.0.2.9→192.0.0.0/16", "2001:db8:1:2:3::1→2001:db8:1:2::/64"},
		"param(a, 'q')":                        {"q=1&r=2→1", "r=?&q=2→2", "/q=1→", "/s?q=100%→100%", "/s?p=1#x&q=2→"},
	})
}

func TestMistakes(t *testing.T) {
	for source, want := range map[string]string{
		"a <= '2026-02-29'":      "no such date",
		"a <= '2026-13'":         "no such date",
		"a < '2026-03-01 25'":    "no such date",
		"a < '01/02/2026'":       "day or the month first",
		"a + b > '5m'":           "no unit",
		"a > '1,000'":            "no commas",
		"a < '192.0.2.256'":      "not an IP address",
		"a in ('x', '')":         "is null",
		"not (a || b)":           `write "or"`,
		"if(a, b)":               "if(condition, value, otherwise)",
		"not if(a, b)":           "if(condition, value, otherwise)",
		"if(a + 1, b, c)":        "a condition is needed",
		"bin(a, 0)":              "above zero",
		"bin(a, '5m')":           "bucket",
		"round(a, b)":            "whole number",
		"split(a, '', 1)":        "empty",
		"split(a, ',', 0)":       "the first part is 1",
		"substr(a, 1.5)":         "whole number",
		"subnet(a, 129)":         "from 0 to 128",
		"replace(a, '(', 'x')":   "missing closing",
		"replace(a, 'x', '$1')":  "no group",
		"a ~ '('":                "missing closing",
		"a filter (where b > 1)": "after a statistic",
		"strftime(a, '%12f')":    "1 to 9 digits",
		"uper(a)":                "upper",
	} {
		if p, _ := compile(t, source); p.Err == nil || !strings.Contains(p.Err.Msg, want) {
			t.Errorf("%s: got %v, want %q", source, p.Err, want)
		}
	}
}

func TestNestingCompilesInLinearTime(t *testing.T) {
	source := "a"
	for range 60 {
		source = "extract(coalesce(" + source + ", b) || 'x', '.')"
	}
	if got := evaluate(t, source, []string{"", ""}, []string{"q", ""}); !slices.Equal(got, []string{"", "q"}) {
		t.Errorf("got %q", got)
	}
}

func TestTextFunctionsDoNotAllocate(t *testing.T) {
	p, texts := compile(t, "route(a) || split(a, '/', -2) || param(a, 'q') || subnet(b, 24) || replace(a, '\\d+', 'N')")
	b := batchOf(p, slices.Repeat([][]string{{"/users/12/x?q=a%20b%zz", "192.0.2.9"}}, 100))
	if n := testing.AllocsPerRun(10, func() { p.Load(b); texts() }); n > 0 {
		t.Errorf("%v allocations in a batch", n)
	}
}

// FuzzCells gives any text to all that reads it by hand. Two cells must have one order, whichever comes first.
func FuzzCells(f *testing.F) {
	f.Add("/a/12?q=%4g+1#x", "::ffff:192.0.2.1")
	f.Add("2026-03-01 08", "1772352000")
	f.Add("9:05 PM", "1m30s")
	f.Fuzz(func(t *testing.T, a, b string) {
		row := []string{a, b}
		evaluate(t, "coalesce(route(a), kv(a, 'q'), size(b) || '', param(a, 'q'), subnet(b, 9), upper(substr(a, -3, 2)), split(a, '%', -1), length(b) || '')", row)
		for first, second := range map[string]string{"a < b": "b > a", "a = b": "not b != a", "a = '10.0.0.0/8' or a = '1KB'": "a in ('1KB', '10.0.0.0/8')"} {
			if x, y := evaluate(t, first, row), evaluate(t, second, row); x[0] != y[0] {
				t.Errorf("%s is %q, and %s is %q", first, x, second, y)
			}
		}
	})
}
