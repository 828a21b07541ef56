package report

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"pgregory.net/rapid"

	"github.com/rowfold/rowfold/aggregate"
	tt "github.com/rowfold/rowfold/merge/internal/tabletest"
	"github.com/rowfold/rowfold/merge/render"
)

func pageOf(t interface{ Fatal(...any) }, table render.Table, run Run) string {
	var out strings.Builder
	if err := WriteHTML(&out, table, run); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestPolicyAdmitsTheStyleSheet(t *testing.T) {
	sum := sha256.Sum256([]byte(style))
	if want := "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"; !slices.Contains(strings.Fields(string(policy)), want) {
		t.Errorf("style.css has changed: put %s in policy", want)
	}
}

func TestWriteErrorsComeBack(t *testing.T) {
	r, w := io.Pipe()
	r.Close()
	for _, err := range []error{WriteHTML(w, tt.Table{}, Run{}), WriteTrace(w, Run{})} {
		if !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("got %v", err)
		}
	}
}

func TestEveryMarkStaysInItsChart(t *testing.T) {
	percent := regexp.MustCompile(`="([^"]*)%"|[ML]([^, "<]+),([^hML"<]+)[hML"]`)
	number := rapid.OneOf(
		rapid.Just(aggregate.Value{}),
		rapid.Map(rapid.SampledFrom([]string{"0", "1e400", "-1e400", "1e-400", "5e-324", "1e15", "1000000000000001"}), tt.Number),
		rapid.Map(rapid.Float64(), func(f float64) aggregate.Value { return tt.Number(fmt.Sprint(f)) }),
	)
	when := rapid.Map(rapid.Int64Range(-6e10, 2e11), func(s int64) aggregate.Value { return tt.Time(time.Unix(s, 0).UTC()) })
	rapid.Check(t, func(t *rapid.T) {
		key := rapid.SampledFrom([]*rapid.Generator[aggregate.Value]{when, number, rapid.OneOf(when, number)}).Draw(t, "keys")
		same := rapid.Bool().Draw(t, "as ranges")
		header := keyedBy("k,"+rapid.SampledFrom([]string{"j", "bin", "logbin"}).Draw(t, "second key"), "min(v),mean(v),max(v)")
		edge := rapid.OneOf(number, rapid.Map(rapid.IntRange(-300, 300), func(n int) aggregate.Value { return tt.Scaled(n, 1) }))
		table := tt.New(header, rapid.IntRange(0, 5).Draw(t, "rows"), func(int) tt.Row {
			row := tt.Row{key.Draw(t, "key"), edge.Draw(t, "edge"), number.Draw(t, "min"), number.Draw(t, "mean"), number.Draw(t, "max")}
			if same {
				row[2], row[4] = row[3], row[3]
			}
			return row
		})
		span := Span{Start: time.Duration(rapid.Int32().Draw(t, "start")), End: time.Duration(rapid.Int32().Draw(t, "end"))}
		for _, match := range percent.FindAllStringSubmatch(pageOf(t, table, Run{Spans: []Span{span}}), -1) {
			for _, text := range match[1:] {
				if at, err := strconv.ParseFloat(text, 64); text != "" && (err != nil || math.IsNaN(at) || at < 0 || at > 100) {
					t.Fatalf("a mark is at %s", match[0])
				}
			}
		}
	})
}

func TestRangesNeedOneThingMeasured(t *testing.T) {
	table := tt.Table{Header: tt.Header("k", "min(a),mean(b),max(c)", 0), Rows: []tt.Row{{tt.Text("k"), tt.Number("5"), tt.Number("1"), tt.Number("9")}}}
	if got := strings.Count(pageOf(t, table, Run{}), `"card bars"`); got != 3 {
		t.Errorf("%d bar charts", got)
	}
}

func TestLinesBreakAtGapsOnly(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		rows, strokes int
		row           func(i int) (time.Time, bool)
	}{
		"months, latest first":  {24, 1, func(i int) (time.Time, bool) { return march.AddDate(0, -i, 0), true }},
		"days as clocks change": {300, 1, func(i int) (time.Time, bool) { return time.Date(2026, 3, i, 0, 0, 0, 0, berlin), true }},
		"an absent bucket":      {10, 2, func(i int) (time.Time, bool) { return march.AddDate(0, 0, i+i/5), true }},
		"a missing value":       {10, 2, func(i int) (time.Time, bool) { return march.AddDate(0, 0, i), i != 4 }},
		"a gap in a long line":  {9000, 2, func(i int) (time.Time, bool) { return march.AddDate(0, 0, i), i != 4321 }},
	} {
		table := tt.New(tt.Header("t", "sum(v)", 0), c.rows, func(i int) tt.Row {
			when, present := c.row(i)
			if !present {
				return tt.Row{tt.Time(when), {}}
			}
			return tt.Row{tt.Time(when), tt.Scaled(i%13, 0)}
		})
		path := regexp.MustCompile(` d="[^"]*`).FindString(pageOf(t, table, Run{}))
		if got := strings.Count(path, "M"); got != c.strokes {
			t.Errorf("%s: %d strokes, want %d", name, got, c.strokes)
		}
	}
}

// A million is a table that computes its cells. One group stands out.
type million struct {
	header []aggregate.Column
	key    func(row, column int) aggregate.Value
}

func (m million) Columns() []aggregate.Column { return m.header }
func (m million) Len() int                    { return 1_000_000 }
func (m million) Cell(row, column int) aggregate.Value {
	switch {
	case m.header[column].Key:
		return m.key(row, column)
	case row == 777_777:
		return tt.Scaled(5000, 0)
	}
	return tt.Scaled(row%7, 0)
}

func TestLargePagesStaySmallAndSaySo(t *testing.T) {
	var busy Run
	for i := range 100_000 {
		busy.Spans = append(busy.Spans, Span{Lane: i % 16, Name: "range", Start: time.Duration(i) * 1000, End: time.Duration(i+16) * 1000})
	}
	busy.Spans[54_321].Death = "signal: killed"
	for _, c := range []struct {
		table render.Table
		run   Run
		want  []string
	}{
		{million{tt.Header("k", "count", 0), func(row, _ int) aggregate.Value { return tt.Scaled(row, 0) }}, Run{},
			[]string{"The 30 of 1,000,000 groups", "777777: 5,000", "The first 1,000 of 1,000,000 rows"}},
		{million{tt.Header("t,k", "count", 0), func(row, column int) aggregate.Value {
			return tt.Row{tt.Time(march.Add(time.Duration(row/100) * time.Minute)), tt.Scaled(row%100, 0)}[column]
		}}, Run{}, []string{"The 8 of 100 lines", `s0">77<`, ">5000<", "slices of time"}},
		{million{tt.Header("t,k", "count", 0), func(row, column int) aggregate.Value {
			return tt.Row{tt.Time(march.Add(time.Duration(row) * time.Second)), tt.Scaled(row, 0)}[column]
		}}, Run{}, []string{"The 8 of the first 50,000 lines"}},
		{million{keyedBy("t,bin", "count"), func(row, column int) aggregate.Value {
			return tt.Row{tt.Time(march.Add(time.Duration(row/100) * time.Minute)), tt.Scaled(row%100, 0)}[column]
		}}, Run{}, []string{"Each cell takes in 35 time buckets and 3 bins"}},
		{tt.Table{Header: tt.Header("k", "count", 0), Rows: []tt.Row{{tt.Text(strings.Repeat("x", 1e6)), tt.Number("1")}}}, busy,
			[]string{"999,840 more bytes", "Of 100,000 spans", "died: signal: killed"}},
	} {
		page := pageOf(t, c.table, c.run)
		if len(page) > 600_000 {
			t.Errorf("the page with %q has %d bytes", c.want[0], len(page))
		}
		for _, want := range c.want {
			if !strings.Contains(page, want) {
				t.Errorf("the page lacks %q", want)
			}
		}
	}
}

func labels(ticks []tick) string {
	var texts []string
	for _, t := range ticks {
		texts = append(texts, t.label)
	}
	return strings.Join(texts, "|")
}

func TestNumberTicks(t *testing.T) {
	for want, s := range map[string]scale{
		"0|20|40|60|80|100":       {0, 93, true},
		"-0.2|0|0.2|0.4":          {-0.15, 0.4, true},
		"0|0.5M|1.0M|1.5M|2.0M":   {0, 1.7e6, true},
		"10000|10001|10002|10003": {10000, 10003, true},
		"0|1e+20|2e+20|3e+20":     {0, 3e20, true},
		"0":                       {0, 0, true},
	} {
		if _, ticks := s.roundedWithTicks(); labels(ticks) != want {
			t.Errorf("got %s, want %s", labels(ticks), want)
		}
	}
}

func TestTimeTicks(t *testing.T) {
	first := march.Add(21*time.Hour + 7*time.Second)
	for want, last := range map[string]time.Time{
		"21:00:10|21:00:20|21:00:30|21:00:40": first.Add(40 * time.Second),
		"22:00|Mar 2|02:00|04:00":             first.Add(8 * time.Hour),
		"Mar 8|Mar 15|Mar 22|Mar 29":          first.AddDate(0, 1, 0),
		"Apr 2026|Jul 2026|Oct 2026|Jan 2027": first.AddDate(1, 0, 0),
		"2100|2200|2300|2400":                 first.AddDate(400, 0, 0),
	} {
		if got := labels(timeTicks(first, last)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestTraceKeepsEverySpanAndCrossesNone(t *testing.T) {
	span := rapid.Custom(func(t *rapid.T) Span {
		start := time.Duration(rapid.IntRange(0, 50).Draw(t, "start")) * time.Millisecond
		length := time.Duration(rapid.IntRange(0, 20).Draw(t, "length")) * time.Millisecond
		lane := rapid.IntRange(Parent, 2).Draw(t, "lane")
		return Span{Lane: lane, Name: laneName(lane), Start: start, End: start + length}
	})
	rapid.Check(t, func(t *rapid.T) {
		spans := rapid.SliceOf(span).Draw(t, "spans")
		var out bytes.Buffer
		var trace struct{ TraceEvents []event }
		if err := errors.Join(WriteTrace(&out, Run{Spans: spans}), json.Unmarshal(out.Bytes(), &trace)); err != nil {
			t.Fatal(err)
		}
		names, ends, found := map[int]string{}, map[int]float64{}, 0
		for _, e := range trace.TraceEvents {
			if e.Phase == metadata {
				names[e.Thread] = e.Args.Name
				continue
			}
			if e.Time < ends[e.Thread] || e.Name != names[e.Thread] {
				t.Fatalf("%+v is misplaced in %s", e, &out)
			}
			ends[e.Thread] = e.Time + *e.Duration
			found++
		}
		if found != len(spans) {
			t.Fatalf("%d of %d spans", found, len(spans))
		}
	})
}

func TestLongNumbersTakeAnExponent(t *testing.T) {
	table := tt.Table{Header: tt.Header("", "sum(v)", 0), Rows: []tt.Row{{tt.Number("-1.25e400")}}}
	if got := strings.Count(pageOf(t, table, Run{}), ">-1.25e+400<"); got != 2 {
		t.Errorf("the number is shown %d times, not as a figure and in the table", got)
	}
}
