package render

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/rivo/uniseg"
	"pgregory.net/rapid"

	"github.com/rowfold/rowfold/aggregate"
	tt "github.com/rowfold/rowfold/merge/internal/tabletest"
)

// anyText leans towards the characters that formats treat specially.
var anyText = rapid.OneOf(rapid.String(), rapid.StringOf(rapid.RuneFrom([]rune("a1,\"\t\n\r '=-\\|\u202e東"))))

func anyTable(t *rapid.T) tt.Table {
	value := rapid.OneOf(
		rapid.Just(aggregate.Value{}),
		rapid.Map(anyText, tt.Text),
		rapid.Map(rapid.Int(), func(n int) aggregate.Value { return tt.Scaled(n, 3) }),
		rapid.Map(rapid.Int64Min(1), func(n int64) aggregate.Value { return tt.Mean("-12.5", n) }),
		rapid.Map(rapid.Int64Range(0, 1<<33), func(n int64) aggregate.Value { return tt.Time(time.Unix(n, 0).UTC()) }),
	)
	var table tt.Table
	for i, name := range rapid.SliceOfNDistinct(anyText, 1, 4, rapid.ID).Draw(t, "names") {
		table.Header = append(table.Header, aggregate.Column{Name: name, Key: i == 0})
	}
	table.Rows = rapid.SliceOfN(rapid.SliceOfN(value, len(table.Header), len(table.Header)), 0, 6).Draw(t, "rows")
	return table
}

func TestDelimitedReadsBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		table, raw := anyTable(t), rapid.Bool().Draw(t, "raw")
		header := make(tt.Row, len(table.Header))
		for i, column := range table.Header {
			header[i] = tt.Text(column.Name)
		}
		for format, comma := range map[Format]rune{CSV: ',', TSV: '\t'} {
			reader := csv.NewReader(strings.NewReader(written(t, table, Options{Format: format, Raw: raw})))
			reader.Comma = comma
			records, err := reader.ReadAll()
			if err != nil || len(records) != 1+table.Len() {
				t.Fatalf("%s: %d records, %v", format, len(records), err)
			}
			for i, row := range slices.Concat([]tt.Row{header}, table.Rows) {
				for j, v := range row {
					// The standard reader drops a carriage return before a newline, even in quotes.
					got, want := records[i][j], strings.ReplaceAll(v.String(), "\r\n", "\n")
					if got != want && (raw || got != "'"+want) || !raw && strings.HasPrefix(got, "=") {
						t.Fatalf("%s: got %q, want %q", format, got, want)
					}
				}
			}
		}
	})
}

func TestFormulaGuard(t *testing.T) {
	for text, want := range map[string]string{
		"=A1": "'=A1", "@SUM(1)": "'@SUM(1)", "-1+2": "'-1+2", "+x": "'+x", "--5": "'--5", "＝1": "'＝1",
		"  =1": `"'  =1"`, "\tx": "\"'\tx\"", "-Inf": "'-Inf", "'=A1": "''=A1", "'tis": "'tis",
		"-": "-", "-5": "-5", "+.5e-3": "+.5e-3", "-1,5": `"-1,5"`, "a=1": "a=1", "": `""`,
	} {
		table := tt.Table{Header: []aggregate.Column{{Name: text}}, Rows: []tt.Row{{tt.Text(text)}}}
		if got := written(t, table, Options{Format: CSV}); got != want+"\n"+want+"\n" {
			t.Errorf("%q: got %q, want %q twice", text, got, want)
		}
	}
}

func TestJSONReadsBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		table := anyTable(t)
		var objects []map[string]json.RawMessage
		if err := json.Unmarshal([]byte(written(t, table, Options{Format: JSON})), &objects); err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(written(t, table, Options{Format: JSONL})) {
			objects = append(objects, nil)
			if err := json.Unmarshal([]byte(line), &objects[len(objects)-1]); err != nil {
				t.Fatal(err)
			}
		}
		if len(objects) != 2*table.Len() {
			t.Fatalf("%d objects", len(objects))
		}
		for i, object := range objects {
			for j, column := range table.Header {
				v := table.Cell(i%table.Len(), j)
				got, want := string(object[column.Name]), v.String()
				switch v.Kind {
				case aggregate.Missing:
					want = "null"
				case aggregate.Text, aggregate.Time:
					if err := json.Unmarshal([]byte(got), &got); err != nil {
						t.Fatal(err)
					}
				}
				if got != want {
					t.Fatalf("got %q, want %q", got, want)
				}
			}
		}
	})
}

func TestJSONNamesDoNotCollide(t *testing.T) {
	table := tt.Table{Header: tt.Header("n,n,n_2,n,\xff,\\xff", "", 0), Rows: []tt.Row{make(tt.Row, 6)}}
	const want = `{"n":null,"n_3":null,"n_2":null,"n_4":null,"\\xff":null,"\\xff_2":null}` + "\n"
	if got := written(t, table, Options{Format: JSONL}); got != want {
		t.Errorf("got %s", got)
	}
}

func TestChallenge(t *testing.T) {
	for _, c := range []struct {
		decimals int
		value    aggregate.Value
		want     string
	}{
		{1, tt.Mean("-2.5", 2), "-1.2"},
		{1, tt.Mean("-0.1", 2), "0.0"},
		{1, tt.Mean("3.3", 6), "0.5"}, // an exact tie that the float steps put below
		{1, tt.Mean("0.3", 6), "0.0"}, // one that Floor(x + 0.5) would put above
		{1, tt.Mean("18014398509481987.1", 1), "18014398509481987.1"},
		{1, tt.Mean("-1e30", 4), "-250000000000000000000000000000.0"},
		{0, tt.Mean("7", 2), "3.5"},
		{2, tt.Mean("0.33", 6), "0.06"},
		{1, tt.Number("-0.0"), "0.0"},
		{1, tt.Number("-1.25"), "-1.2"},
		{3, tt.Number("2"), "2.000"},
		{1, aggregate.Value{}, ""},
	} {
		table := tt.Table{Header: tt.Header("a,b", "mean(v),count", c.decimals), Rows: []tt.Row{{tt.Text("x\xff"), tt.Text("y"), c.value, tt.Number("2")}}}
		if got, want := written(t, table, Options{Format: Challenge}), `{x\xff;y=`+c.want+"/2}\n"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestReferenceMeanFollowsEveryStep(t *testing.T) {
	nearest := func(x float64) float64 {
		if math.Abs(x-math.Trunc(x)) == 0.5 {
			return math.Ceil(x)
		}
		return math.Round(x)
	}
	rapid.Check(t, func(t *rapid.T) {
		// Only means at or beside a tie can tell the ways of rounding apart.
		half := rapid.IntRange(1, 5e8).Draw(t, "half the count")
		tenths := half*(2*rapid.IntRange(-999, 998).Draw(t, "mean")+1) + rapid.IntRange(-1, 1).Draw(t, "nudge")
		sum := tt.Scaled(tenths, 1).Number
		s := nearest(float64(sum.Float64()*10)) / 10
		want := nearest(float64(s/float64(2*half)*10)) / 10
		if got := referenceMean(sum, int64(2*half)).Float64(); got != want {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestAligned(t *testing.T) {
	for name, c := range map[string]struct {
		keys, sums string
		options    Options
		want       string
	}{
		"numeric keys line up": {"007,1.25,-30.5", "1,2.125,30", Options{}, `
     k     sum
──────  ──────
007      1
  1.25   2.125
-30.5   30
`},
		"a space at the end shows": {"a,a ", "1,2", Options{}, `
k      sum
─────  ───
a        1
a\x20    2
`},
		"a long key is not cut": {"/a/long/path/to/somewhere/1,/", "1,2", Options{Width: 24}, `
k                    sum
───────────────────  ───
/a/long/path/to/somewhere/1
                       1
/                      2
`},
		"bars share a zero": {"a,b,c,d", "-40,50,0,1", Options{Bars: true, Width: 18}, `
k  sum
─  ───
a  -40  ████
b   50      █████
c    0
d    1      ▏
`},
	} {
		keys, sums := strings.Split(c.keys, ","), strings.Split(c.sums, ",")
		table := tt.New(tt.Header("k", "sum", 0), len(keys), func(i int) tt.Row { return tt.Row{tt.Text(keys[i]), tt.Number(sums[i])} })
		c.options.Format = Aligned
		if got := "\n" + written(t, table, c.options); got != c.want {
			t.Errorf("%s: got%swant%s", name, got, c.want)
		}
	}
}

func TestAlignedRowsEndTogether(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		keys := rapid.SliceOfN(rapid.StringOfN(rapid.RuneFrom([]rune("a1.é東🚀\t\x1b ")), 0, 12, -1), 1, 8).Draw(t, "keys")
		table := tt.New(tt.Header("k", "count", 0), len(keys), func(i int) tt.Row { return tt.Row{tt.Text(keys[i]), tt.Scaled(i*i*i, 0)} })
		lines := slices.Collect(strings.Lines(written(t, table, Options{Format: Aligned})))
		for _, line := range lines {
			if len(lines) != 2+len(keys) || uniseg.StringWidth(line) != uniseg.StringWidth(lines[0]) {
				t.Fatalf("ragged:\n%s", strings.Join(lines, ""))
			}
		}
	})
}

func TestBarsFitTheTerminal(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		width := rapid.IntRange(25, 90).Draw(t, "width")
		table := tt.New(tt.Header("k", "sum", 0), rapid.IntRange(1, 5).Draw(t, "rows"), func(int) tt.Row {
			return tt.Row{tt.Text("k"), tt.Number(fmt.Sprint(rapid.Int16().Draw(t, "sum")))}
		})
		for line := range strings.SplitSeq(written(t, table, Options{Format: Aligned, Bars: true, Width: width}), "\n") {
			if utf8.RuneCountInString(line) > width {
				t.Fatalf("too wide: %q", line)
			}
		}
	})
}

func TestBarsBeyondFloat64(t *testing.T) {
	table := tt.Table{Header: tt.Header("", "sum", 0), Rows: []tt.Row{{tt.Number("1e400")}, {tt.Number("-1e400")}}}
	if got := strings.Count(written(t, table, Options{Format: Aligned, Bars: true}), "█"); got != maxBarWidth-2 {
		t.Errorf("%d full blocks", got)
	}
}
