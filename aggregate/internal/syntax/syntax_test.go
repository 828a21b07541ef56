package syntax

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rowfold/rowfold/internal/exactjson"
	"github.com/rowfold/rowfold/internal/field"
)

func TestCanonicalForm(t *testing.T) {
	for source, want := range map[string]string{
		"a||b+1||'c'=d":           "a || b + 1 || 'c' = d",
		"if(a,NULL,filter+where)": "if(a, null, filter + where)",
		"count FILTER(WHERE(a))/sum(x) filter (where where>1)": "count filter (where a) / sum(x) filter (where where > 1)",
		"a+b*c":                       "a + b * c",
		"((a+b))*-(c)":                "(a + b) * -c",
		"(a-b)-(c-d)":                 "a - b - (c - d)",
		"+1 - -.5e-3":                 "1 - -.5e-3",
		"a==1 AND(b<>2 Or NOT(c<=3))": "a = 1 and (b != 2 or not c <= 3)",
		"a NOT IN(1,'x')":             "not a in (1, 'x')",
		"a is not null or b IS NULL":  "not a is null or b is null",
		`a !~ '^\d+''' and b =~ 'or'`: `not a ~ '^\d+''' and b ~ 'or'`,
		"COUNT(*) + count ( )":        "count() + count()",
		"P99.9(ms(d))":                "p99.9(ms(d))",
		"mean(status>=500)":           "mean(status >= 500)",
		`"host"`:                      "host",
		`"Cost ""net"" $" + $3`:       `"Cost ""net"" $" + $3`,
		`"$3" + "in" + "5xx"`:         `"$3" + "in" + "5xx"`,
		`zones."a.b".peers[ 0 ].5xx`:  `zones."a.b".peers[0].5xx`,
		`t."$date" + @timestamp`:      "t.$date + @timestamp",
		"bytes.in + in.bytes":         "bytes.in + in.bytes",
		"größe\n/\t時間 * _file":        "größe / 時間 * _file",
	} {
		if e, err := ParseExpr(source); err != nil || e.String() != want {
			t.Errorf("ParseExpr(%q) = %v, %v; want %s", source, e, err, want)
		}
	}
}

func TestListNames(t *testing.T) {
	items, err := ParseList(` count , mean( ms ),"Cost $","a"."b", sum(x) AS total, 1 as "a b", 2 as 'it''s', p99(x) as p99.x `)
	if err != nil {
		t.Fatal(err)
	}
	want := []string{"count", "mean( ms )", "Cost $", `"a"."b"`, "total", "a b", "it's", "p99.x"}
	for i, name := range want {
		if items[i].Name != name || items[i].Aliased != (i >= 4) {
			t.Errorf("item %d is %+v, want the name %q", i, items[i], name)
		}
	}
}

func TestErrors(t *testing.T) {
	// § marks where the error should point.
	for marked, want := range map[string]string{
		"§":                     "but found the end",
		"a + §":                 "expected a field",
		"a + §* b":              `but found "*"`,
		"f(a, §)":               "expected a field",
		"f(a + §)":              "expected a field",
		"f(* §a)":               `expected ")"`,
		"a > 1 and §":           "expected a field",
		"not §":                 "expected a field",
		"mean§(ms":              "never closed",
		"a in §(1, f(2)":        "never closed",
		"a§)":                   "closes nothing",
		"a = §'x":               "never closed",
		"Cost §Total":           "double quotes",
		"f(1 §2)":               `an operator or ")"`,
		"1 < a §< 3":            "chained",
		"a = §null":             "is null",
		"a is §1":               `"null" or "not null"`,
		"a is not §":            `"null" or "not null"`,
		"a not §b":              `"in" after "not"`,
		"a in §1":               "parentheses",
		"a in (§)":              "expected a field",
		"§in > 1":               "keyword",
		"a §&& b":               `write "and"`,
		"a = §“x”":              "plain quotes",
		"case §when a then 1":   "if(",
		"a §like 'x%'":          "regexp",
		"count(distinct §a)":    "distinct(x)",
		"took > §1.5s":          "write '1.5s'",
		"a = 1 || b §= 2":       `write "or"`,
		"count filter (§a > 1)": "filter (where",
		"count §where a > 1":    "filter (where",
		"bucket(t, §5m)":        "single quotes",
		"a.§ b":                 "after the dot",
		"a§[x]":                 "index",
		"§$0":                   "the first is $1",
		"§1e999999999":          "limit",
		"a§, b":                 "not a list",
		"a §as b":               "cannot be used here",
		"a as §":                "a name",
		"a as b §c":             "a comma",
	} {
		pos := strings.Index(marked, "§")
		_, err := ParseExpr(strings.Replace(marked, "§", "", 1))
		if e, ok := errors.AsType[*Error](err); !ok || e.Pos != pos || !strings.Contains(e.Msg, want) {
			t.Errorf("%s: want %q at the mark, got %v", marked, want, err)
		}
	}
}

func TestErrorShowsThePlace(t *testing.T) {
	_, err := ParseExpr("時間 = '\x1b' +\n)")
	const want = `expected a field, a number or 'text', but found ")"
  時間 = '\x1b' +\n)
                   ^`
	if err == nil || err.Error() != want {
		t.Errorf("got\n%v\nwant\n%s", err, want)
	}
}

func TestLimits(t *testing.T) {
	for _, source := range []string{
		strings.Repeat("(", 1000) + "a" + strings.Repeat(")", 1000),
		strings.Repeat("-", 1000) + "a",
		strings.Repeat("not ", 1000) + "a",
		strings.Repeat("a+", 1000) + "a",
		strings.Repeat("a", MaxLength+1),
	} {
		if _, err := ParseList(source); err == nil || !strings.Contains(err.Error(), "over the limit") || len(err.Error()) > 400 {
			t.Errorf("%.20s: %.500v", source, err)
		}
	}
}

func drawField(t *rapid.T) (f field.Field) {
	names := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"a", "IN", "null", "$1", "$", "5xx", `"`, "é"}))
	for range rapid.IntRange(0, 3).Draw(t, "steps") {
		step := field.Step{Index: 7, IsIndex: true}
		if rapid.Bool().Draw(t, "named") {
			step = field.Step{Name: names.Draw(t, "name")}
		}
		f.Path = append(f.Path, step)
	}
	if f.Path == nil {
		f.Position = 3
	}
	return f
}

func drawExpr(t *rapid.T, depth int) *Expr {
	last := Or
	if depth == 0 {
		last = Text
	}
	e := &Expr{Op: Op(rapid.IntRange(0, int(last)).Draw(t, "op"))}
	args := 2
	switch e.Op {
	case Field:
		e.Field, args = drawField(t), 0
	case Number:
		e.Text, args = rapid.SampledFrom([]string{"1", ".5", "2.", "1e-3"}).Draw(t, "number"), 0
	case Text:
		e.Text, args = rapid.String().Draw(t, "text"), 0
	case Null:
		args = 0
	case Call:
		e.Text, args = "p99.9", rapid.IntRange(0, 3).Draw(t, "args")
	case In:
		args = rapid.IntRange(2, 4).Draw(t, "args")
	case Neg, Not, IsNull:
		args = 1
	}
	for range args {
		e.Args = append(e.Args, drawExpr(t, depth-1))
	}
	return e
}

func withoutPositions(e *Expr) *Expr {
	e.Pos = 0
	for _, arg := range e.Args {
		withoutPositions(arg)
	}
	return e
}

func roundTrip(t rapid.TB, e *Expr) {
	if comparedNull(e) != nil {
		return
	}
	again, err := ParseExpr(e.String())
	if err != nil || !reflect.DeepEqual(withoutPositions(again), withoutPositions(e)) {
		t.Fatalf("%s came back as %v, %v", e, again, err)
	}
	var decoded *Expr
	encoded, _ := exactjson.Marshal(e)
	if err := exactjson.Unmarshal(encoded, &decoded); err != nil || !reflect.DeepEqual(decoded, e) {
		t.Fatalf("%s came back from JSON as %v, %v", e, decoded, err)
	}
}

func TestTreesRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) { roundTrip(t, drawExpr(t, 4)) })
}

const typical = "count, mean(ms), p99(ms), mean(status >= 500 and path ~ '^/api') as errors"

func FuzzParseList(f *testing.F) {
	f.Add(typical)
	f.Add(`-$1 * (a."b c"[0] + 1e3) not in ('x', 2) or not t is not null, count(*)`)
	f.Fuzz(func(t *testing.T, source string) {
		items, err := ParseList(source)
		if e, ok := errors.AsType[*Error](err); err != nil && (!ok || e.Pos > len(source) || strings.Count(e.Error(), "\n") != 2) {
			t.Fatalf("a poor error: %v", err)
		}
		for _, item := range items {
			roundTrip(t, item.Expr)
		}
	})
}

func BenchmarkParseList(b *testing.B) {
	for b.Loop() {
		if _, err := ParseList(typical); err != nil {
			b.Fatal(err)
		}
	}
}
