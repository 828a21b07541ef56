package main

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
)

func TestCompareAnswers(t *testing.T) {
	for _, test := range []struct {
		name, ours, theirs string
		same               bool
	}{
		{"order and headers", "k,n\na,1\nb,2\n", "key,len\nb,2\na,1.0\n", true},
		{"float noise", "k,n\na,0.3\n", "k,n\na,0.30000000000000004\n", true},
		{"eighth digit", "k,n\na,1.0000001\n", "k,n\na,1.0\n", false},
		{"large counts", "k,n\na,123456789012\n", "k,n\na,123456789013\n", false},
		{"other key", "k,n\na,1\n", "k,n\nb,1\n", false},
		{"lost row", "k,n\na,1\n", "k,n\na,1\nb,1\n", false},
		{"lost column", "k,n\na,1\n", "k\na\n", false},
		{"nothing", "", "", false},
		{"rounded mean", "{a, b=1.0/1.3/2.0, c=-1.0/0.0/1.0}\n", "{a, b=1.0/1.2/2.0, c=-1.0/-0.0/1.0}\n", true},
		{"against CSV", "{a=1.0/1.3/2.0}\n", "k,min,avg,max\na,1,1.25,2\n", true},
		{"wrong mean", "{a=1.0/1.4/2.0}\n", "{a=1.0/1.2/2.0}\n", false},
		{"wrong maximum", "{a=1.0/1.2/2.1}\n", "{a=1.0/1.2/2.0}\n", false},
	} {
		if err := compareAnswers([]byte(test.ours), []byte(test.theirs)); (err == nil) != test.same {
			t.Errorf("%s: got %v", test.name, err)
		}
	}
	if compareTallies([]byte("1\n4\n"), []byte(" 5\n")) != nil || compareTallies([]byte("1\n"), []byte("2\n")) == nil {
		t.Error("tallies are not compared by their sums")
	}
}

func TestReportsPairTheRounds(t *testing.T) {
	laps := func(name string, walls ...float64) *record {
		r := &record{Name: name}
		for _, wall := range walls {
			r.Laps = append(r.Laps, usage{Wall: wall, Exit: wall})
		}
		return r
	}
	w := workload{suite: "main", name: "test"}
	path := filepath.Join(t.TempDir(), "results.json")
	set := resultSet{w.id(): {
		Title: "a < b", Target: 4, Rowfold: laps("rowfold", 1, 2, 4),
		Peers: []*record{laps("Slow", 9, 9, 9), laps("Quick", 3, 8, 8), {Name: "Outpaced", First: usage{Wall: 20}}},
	}}
	if err := set.save(path); err != nil {
		t.Fatal(err)
	}
	loaded, err := loadResults(path)
	if err != nil {
		t.Fatal(err)
	}
	results := loaded.of([]workload{w})

	var table strings.Builder
	printTables(&table, results)
	if want := "| 2.00 s (1.00) | Quick 8.00 s (3.00) | **3.00×** | 4×, missed |"; !strings.Contains(table.String(), want) {
		t.Errorf("the table lacks %q:\n%s", want, &table)
	}
	var chart struct {
		Texts []string `xml:"text"`
	}
	if err := xml.Unmarshal(drawChart(results), &chart); err != nil || !strings.Contains(strings.Join(chart.Texts, ""), "a < b") {
		t.Errorf("the chart holds %q, %v", chart.Texts, err)
	}
}

// Here cat stands in for rowfold, so the answer is the input itself.
func TestRaceChecksAnswers(t *testing.T) {
	right, wrong := &peer{name: "Right"}, &peer{name: "Wrong"}
	tr := track{
		store:  store{dir: t.TempDir(), scale: 1, rowfold: "cat"},
		rounds: 1,
		once:   time.Minute,
		peers:  map[*peer]installation{right: {command: []string{"cat"}}, wrong: {command: []string{"head"}}},
	}
	w := workload{input: rewritten(metrics.withRows(minRows), "quoted", quoteCells), rivals: []rival{{right, []string{"FILE"}}, goEntry()}}
	if err := tr.generateAll(t.Context(), []workload{w}); err != nil {
		t.Fatal(err)
	}
	r, err := tr.race(t.Context(), w)
	if err != nil || len(r.Peers) != 1 || len(r.Rowfold.Laps) == 0 || len(r.Peers[0].Laps) != len(r.Rowfold.Laps) {
		t.Errorf("got %+v, %v", r, err)
	}
	w.rivals = []rival{{wrong, []string{"FILE"}}}
	if _, err := tr.race(t.Context(), w); err == nil || !strings.Contains(err.Error(), "1000 rows against 9") {
		t.Errorf("a wrong peer gave %v", err)
	}
}

func TestSlowProgramsRunOnce(t *testing.T) {
	cat := &peer{name: "cat"}
	tr := track{store: store{dir: t.TempDir(), scale: 1, rowfold: "cat"}, rounds: 1, peers: map[*peer]installation{cat: {command: []string{"cat"}}}}
	w := workload{input: metrics.withRows(minRows), rivals: []rival{{cat, []string{"FILE"}}}}
	if err := tr.generateAll(t.Context(), []workload{w}); err != nil {
		t.Fatal(err)
	}
	r, err := tr.race(t.Context(), w)
	if err != nil || len(r.Peers[0].Laps) != 0 || !strings.Contains(r.summary(), "(one run)") {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestKeyRowsAreChecked(t *testing.T) {
	const rows = 20
	right := []byte("key,total\n")
	for key := range int64(rows) {
		right = append(appendKeyRow(right, key, rows), '\n')
	}
	if err := checkAllKeys(right, rows); err != nil {
		t.Error(err)
	}
	if checkAllKeys(right[:len(right)-3], rows) == nil || checkAllKeys(append(right, "k,1\n"...), rows) == nil || checkTopKeys(right, rows) == nil {
		t.Error("a wrong answer passed")
	}
}

func TestClockWaitsForOrphans(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux can adopt orphans")
	}
	if err := adoptOrphans(); err != nil {
		t.Fatal(err)
	}
	c := command{dir: t.TempDir(), words: []string{"sh", "-c", "(sleep 0.1; touch done) >/dev/null 2>&1 &"}}
	if _, _, err := c.run(t.Context(), nil); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(filepath.Join(c.dir, "done")); err != nil {
		t.Errorf("the run ended before its orphan did: %v", err)
	}
}
