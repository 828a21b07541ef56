package report

import (
	"strings"
	"testing"
	"time"

	tt "github.com/rowfold/rowfold/merge/internal/tabletest"
	"github.com/rowfold/rowfold/merge/render"
)

func pageOfBoard(t *testing.T, b render.Board, run Run) string {
	var out strings.Builder
	if err := WriteBoard(&out, b, run); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func webBoard() render.Board {
	list := func(key string) tt.Table {
		return tt.New(tt.Header(key, "count", 0), 3, func(i int) tt.Row { return tt.Row{tt.Text(key[i:]), tt.Scaled(90-i, 0)} })
	}
	return render.Board{Title: "Shop " + hostile, Sections: []render.Section{
		{Name: "traffic", Table: tt.New(tt.Header("hour", "count", 0), 30, func(i int) tt.Row {
			return tt.Row{tt.Time(march.Add(time.Duration(i) * time.Hour)), tt.Scaled(i, 0)}
		})},
		{Name: "paths", Title: "Paths " + hostile, Table: list("path")},
		{Name: "agents", Table: list("agent")},
		{Name: "latest", Table: tt.Table{Header: tt.Header("host", "count,last(msg)", 0), Rows: []tt.Row{{tt.Text("a"), tt.Number("1"), tt.Text("ok")}}}},
		{Name: "totals", Precision: new(1), Table: tt.Table{Header: tt.Header("", "mean(ms),min(t),max(t)", 0),
			Rows: []tt.Row{{tt.Mean("10000", 3), tt.Time(march.Add(time.Minute)), tt.Time(march.Add(29*time.Hour + 5*time.Second))}}}},
	}}
}

func TestBoardComesInOrder(t *testing.T) {
	page := pageOfBoard(t, webBoard(), Run{Title: "rowfold", Warnings: []string{"skipped"}, Spans: []Span{{Attempt: 1}}})
	if strings.Contains(page, "<script") || strings.Contains(page, "<img") {
		t.Error("a title became markup")
	}
	for _, want := range []string{
		"<h1>Shop", "2026-03-01 00:01:00 to 2026-03-02 05:00:05 UTC", "skipped", ">3,333.3<",
		"<h2>traffic", "card lines", `<details class="table">`,
		`"half">` + "\n<h2>Paths", "card bars", `<details class="table">`, `"half">` + "\n<h2>agents",
		"<h2>latest", `<details class="table" open>`,
		`<details id="run">`, `id="timeline"`,
	} {
		var found bool
		if _, page, found = strings.Cut(page, want); !found {
			t.Fatalf("%q is missing or out of place", want)
		}
	}
}

func TestPeriodOfBuckets(t *testing.T) {
	board := webBoard()
	board.Sections = board.Sections[:2]
	if want := `"period">2026-03-01 00:00 to 2026-03-02 05:00 UTC<`; !strings.Contains(pageOfBoard(t, board, Run{}), want) {
		t.Errorf("the page lacks %s", want)
	}
}

func TestLongKeysGoAboveTheirBars(t *testing.T) {
	for key, want := range map[string]bool{"/short": false, strings.Repeat("/long", 6): true} {
		table := tt.Table{Header: tt.Header("path", "count", 0), Rows: []tt.Row{{tt.Text(key), tt.Number("1")}}}
		if got := strings.Contains(pageOf(t, table, Run{}), `"rows stacked"`); got != want {
			t.Errorf("%s: stacked is %v", key, got)
		}
	}
}

func TestRetriesUnfoldTheRun(t *testing.T) {
	if !strings.Contains(pageOfBoard(t, webBoard(), crashedRun()), `<details id="run" open>`) {
		t.Error("the run is folded")
	}
}
