package render

import (
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	"pgregory.net/rapid"

	"github.com/rowfold/rowfold/aggregate"
	tt "github.com/rowfold/rowfold/merge/internal/tabletest"
)

// scraped reads text as node_exporter does, and returns each sample by its help text and the values of its labels.
func scraped(t interface{ Fatal(...any) }, text string) map[string]float64 {
	parser := expfmt.NewTextParser(model.LegacyValidation)
	families, err := parser.TextToMetricFamilies(strings.NewReader(text))
	if err != nil {
		t.Fatal(err, " in\n", text)
	}
	samples := map[string]float64{}
	for _, family := range families {
		for _, metric := range family.GetMetric() {
			series := []string{family.GetHelp()}
			for _, label := range metric.GetLabel() {
				if strings.HasPrefix(label.GetName(), "__") {
					t.Fatal("a reserved label in\n", text)
				}
				series = append(series, label.GetValue())
			}
			key := fmt.Sprintf("%q", series)
			if _, again := samples[key]; again || metric.TimestampMs != nil || metric.Gauge == nil {
				t.Fatal(key, " is repeated, has a timestamp or is no gauge in\n", text)
			}
			samples[key] = metric.GetGauge().GetValue()
		}
	}
	return samples
}

func TestPrometheusReadsBack(t *testing.T) {
	text := rapid.OneOf(rapid.String(), rapid.StringOfN(rapid.RuneFrom([]rune("\\\"\n\r{},= #nx_1é")), 0, 4, -1))
	key := rapid.OneOf(rapid.Just(aggregate.Value{}), rapid.Map(text, tt.Text))
	value := rapid.OneOf(rapid.Just(aggregate.Value{}),
		rapid.Map(rapid.Float64(), func(f float64) aggregate.Value { return tt.Number(fmt.Sprint(f)) }),
		rapid.Map(rapid.Int64Range(1, 99), func(n int64) aggregate.Value { return tt.Mean("-10.5", n) }))
	rapid.Check(t, func(t *rapid.T) {
		header := tt.Header("a,b", "c,d", 0)
		for i := range header {
			header[i].Name = text.Draw(t, "name") + " " + header[i].Name
		}
		groups := rapid.SliceOfDistinct(rapid.SliceOfN(key, 2, 2), func(keys tt.Row) string { return fmt.Sprintf("%#v", keys) }).Draw(t, "groups")
		want, labels := map[string]float64{}, map[[2]string]bool{}
		table := tt.New(header, len(groups), func(i int) tt.Row {
			row := tt.Row{groups[i][0], groups[i][1], value.Draw(t, "c"), value.Draw(t, "d")}
			labels[[2]string{row[0].Text, row[1].Text}] = true
			for column := 2; column < len(row); column++ {
				if row[column].Kind != aggregate.Missing {
					help := strings.TrimLeft(Escape(header[column].Name), " ")
					want[fmt.Sprintf("%q", []string{help, row[0].Text, row[1].Text})] = row[column].Float64()
				}
			}
			return row
		})
		var out strings.Builder
		_, err := WriteBoard(&out, Board{Sections: []Section{{Name: text.Draw(t, "query") + "q", Table: table}}}, Options{Format: Prometheus})
		if len(labels) < len(groups) {
			if err == nil || out.Len() > 0 {
				t.Fatalf("two groups are one series, but got %v after %q", err, &out)
			}
		} else if got := scraped(t, out.String()); err != nil || !maps.Equal(got, want) {
			t.Fatalf("got %v, %v; want %v", got, err, want)
		}
	})
}

func TestPrometheusNamesAndValues(t *testing.T) {
	noon := tt.Time(time.Date(2026, 3, 1, 12, 0, 0, 5e8, time.UTC))
	typed := aggregate.Value{Kind: aggregate.Text, Text: "1.250,5", Numeric: true, Number: tt.Number("1250.5").Number}
	board := Board{Sections: []Section{{Name: "other"}, {Name: "slow-paths", Table: tt.Table{
		Header: tt.Header("__name__,2nd key", "p99.9(ms),max(t),last(x),bad", 0),
		Rows:   []tt.Row{{tt.Text("caf\xe9"), noon, {}, noon, typed, tt.Text("true")}},
	}}}}
	got := writtenBoard(t, board, Options{Format: Prometheus, Only: "slow-paths"})
	const labels = `{_name="caf\\xe9",_2nd_key="2026-03-01T12:00:00.5Z"} `
	for _, want := range []string{
		"p99_9_ms gauge\n#", "max_t" + labels + "1772366400.5\n", "last_x" + labels + "1250.5\n", "bad" + labels + "1\n",
	} {
		if !strings.Contains(got, "rowfold_slow_paths_"+want) {
			t.Errorf("no %q in\n%s", want, got)
		}
	}
	if n := len(scraped(t, got)); n != 3 {
		t.Errorf("%d samples", n)
	}
}

// totalled is a table whose last row is that of totals.
type totalled struct{ tt.Table }

func (totalled) HasTotal() bool { return true }

func TestPrometheusRefusesBeforeItWrites(t *testing.T) {
	one := tt.Number("1")
	keyed := func(keys ...aggregate.Value) tt.Table {
		return tt.New(tt.Header("k", "count", 0), len(keys), func(i int) tt.Row { return tt.Row{keys[i], one} })
	}
	for want, table := range map[string]Table{
		`"sum(x)" of query a and "sum_x" of query a would both be rowfold_a_sum_x`: tt.Table{Header: tt.Header("", "sum(x),sum_x", 0)},
		`"count" of query a_b and "b count" of query a`:                            tt.Table{Header: tt.Header("", "b count", 0)},
		`"a.b" and "a-b" would both be a_b`:                                        tt.Table{Header: tt.Header("a.b,a-b", "count", 0)},
		`"東京" has none`:                                                            tt.Table{Header: tt.Header("東京", "count", 0)},
		`series {k=""}`:                                                            keyed(tt.Text(""), tt.Text("a"), aggregate.Value{}),
		`series {k="\\xe9"}`:                                                       keyed(tt.Text("\xe9"), tt.Text(`\xe9`)),
		`series {k="Total"}`:                                                       totalled{keyed(tt.Text("Total"), tt.Text("Total"))},
		`"last(x)" gives "ok"`:                                                     tt.Table{Header: tt.Header("", "last(x)", 0), Rows: []tt.Row{{tt.Text("ok")}}},
		`"sum(x)" gives "1000`:                                                     tt.Table{Header: tt.Header("", "sum(x)", 0), Rows: []tt.Row{{tt.Number("1e400")}}},
	} {
		var out strings.Builder
		_, err := WriteBoard(&out, Board{Sections: []Section{{Name: "a_b", Table: keyed(one)}, {Name: "a", Table: table}}}, Options{Format: Prometheus})
		if err == nil || !strings.Contains(err.Error(), want) || out.Len() > 0 {
			t.Errorf("got %v after %d bytes, want an error with %s", err, out.Len(), want)
		}
	}
}
