package report

import (
	"regexp"
	"strings"
	"testing"

	"github.com/rowfold/rowfold/merge/internal/chart"
	tt "github.com/rowfold/rowfold/merge/internal/tabletest"
)

// binned counts one row in each of the bins.
func binned(function, edges string) tt.Table {
	list := strings.Fields(edges)
	return tt.New(keyedBy(function, "count"), len(list), func(i int) tt.Row { return tt.Row{tt.Number(list[i]), tt.Number("1")} })
}

func TestBinsKeepTheirPlaces(t *testing.T) {
	for _, c := range []struct{ function, edges, places, ticks string }{
		{"bin", "0 100 450", "0.00 20.00 90.00", "0|100|200|300|400|500"},
		{"bin", "0.7 -0.2 0.1", "0.00 30.00 90.00", "-0.2|0|0.2|0.4|0.6|0.8"},
		{"logbin", "0.5 1 5", "0.00 25.00 75.00", "0.5|1|2|5"},
		{"logbin", "-2 0 1", "0.00 50.00 75.00", "-2|-1|0|1"},
		{"logbin", "10 10000", "0.00 90.00", "10|100|1000|10k"},
	} {
		table := binned(c.function, c.edges)
		var places []string
		for _, match := range regexp.MustCompile(`class="bin" x="([^%]*)`).FindAllStringSubmatch(pageOf(t, table, Run{}), -1) {
			places = append(places, match[1])
		}
		axis := findBins(chart.NewResult(table, nil))
		if got, ticks := strings.Join(places, " "), labels(axis.ticks(axis.count())); got != c.places || ticks != c.ticks {
			t.Errorf("%s of %s: got %s with ticks %s, want %s with %s", c.function, c.edges, got, ticks, c.places, c.ticks)
		}
	}
}

func TestCrowdedBinsAddUpOnlyWhatCan(t *testing.T) {
	table := tt.New(keyedBy("bin", "count,mean(v)"), 3*maxHistogramBins, func(i int) tt.Row {
		return tt.Row{tt.Scaled(i, 0), tt.Number("5"), tt.Scaled(i, 0)}
	})
	page := pageOf(t, table, Run{})
	for _, want := range []string{">3 and 2 neighbours: 15<", ">3 and 2 neighbours: 5<", "drawn 3 at a time"} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
}

func TestAWideResultKeepsItsKeyInTheHeading(t *testing.T) {
	if got := chart.NewResult(tt.Table{Header: tt.Header("day", "a,b,c,d,e,f,g", 0)}, nil).Heading(); got != "a, b, c, d, e and 2 more columns by day" {
		t.Errorf("got %q", got)
	}
}

type totalled struct{ tt.Table }

func (totalled) HasTotal() bool { return true }

func TestTotalsAreInTheTableAlone(t *testing.T) {
	for _, function := range []string{"k", "bin"} {
		table := tt.New(keyedBy(function, "count"), 2000, func(i int) tt.Row { return tt.Row{tt.Scaled(i, 0), tt.Number("1")} })
		table.Rows = append(table.Rows, tt.Row{tt.Text("Total"), tt.Number("2000")})
		charts, rest, _ := strings.Cut(pageOf(t, totalled{table}, Run{}), `class="table"`)
		if strings.Contains(charts, "Total") || strings.Contains(charts, "leave out") {
			t.Errorf("by %s, the chart takes the totals for a group", function)
		}
		if !strings.Contains(rest, `<tfoot><tr><td class="key">Total</td><td>2000</td>`) || !strings.Contains(rest, "1,000 of 2,000 rows") {
			t.Errorf("by %s, the table does not end in the totals", function)
		}
	}
}
