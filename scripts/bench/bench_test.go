package main

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestCompareRows(t *testing.T) {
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
		if err := compareRows([]byte(test.ours), []byte(test.theirs)); (err == nil) != test.same {
			t.Errorf("%s: got %v", test.name, err)
		}
	}
}

func TestLooserComparisons(t *testing.T) {
	for _, test := range []struct {
		compare            func(ours, theirs []byte) error
		ours, same, differ string
	}{
		{compareTotals, "k,n\na,1\nb,4\n", " 5\n", "4\n"},
		{compareLines, "# a\n| a | 1 |\n", "| a | 1 |\n", "| a | 2 |\n"},
		{countsAgree(`rows=(\d+)`), "1,500 rows", "rows=1500", "rows=1499"},
	} {
		if test.compare([]byte(test.ours), []byte(test.same)) != nil || test.compare([]byte(test.ours), []byte(test.differ)) == nil {
			t.Errorf("%q should agree with %q, and not with %q", test.ours, test.same, test.differ)
		}
	}
}

func TestReportsPairTheRounds(t *testing.T) {
	results := []result{{workload: workload{title: "a < b", target: 4}, entrants: []*entrant{
		{name: "rowfold", rounds: []float64{1, 2, 4}},
		{name: "With avx2", isKernel: true, rounds: []float64{2, 4, 8}},
		{name: "Slow", isPeer: true, rounds: []float64{9, 9, 9}},
		{name: "Quick", isPeer: true, rounds: []float64{3, 8, 8}},
		{name: "Outpaced", isPeer: true, first: run{wall: 20}},
	}}}
	var table strings.Builder
	printTable(&table, results)
	if want := "| 2.00 s (1.00) | 0 MiB | Quick 8.00 s (3.00) | 0 MiB | **3.00×** | 4×, missed | 4.00 s (2.00), **1.50×** |"; !strings.Contains(table.String(), want) {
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
	s := &settings{store: store{dir: t.TempDir(), scale: 1, rowfold: "cat"}, rounds: 1}
	w := workload{input: metrics.withRows(minRows), question: question{args: "FILE", commandOnly: true, peers: spellings{goEntry: "FILE"}}}
	r, err := s.race(w, s.entrants(w, map[*peer][]string{goEntry: {"cat"}}))
	if err != nil || len(r.entrants) != 2 || len(r.entrants[0].rounds) == 0 || len(r.fastestPeer().rounds) != len(r.entrants[0].rounds) {
		t.Errorf("got %+v, %v", r, err)
	}
	_, err = s.race(w, s.entrants(w, map[*peer][]string{goEntry: {"head"}}))
	if err == nil || !strings.Contains(err.Error(), "1000 rows against 9") {
		t.Errorf("a wrong peer gave %v", err)
	}
}

func TestEveryPeerCanReadItsInput(t *testing.T) {
	for _, w := range workloads {
		words(w.args) // panics on a stray quote
		for p, spelling := range w.peers {
			if args := strings.Join(p.args(spelling, w.input.tables[p]), " "); !strings.Contains(args, "FILE") {
				t.Errorf("%s: %s is given no input: %s", w.name, p.name, args)
			}
		}
	}
}

func TestClockWaitsForOrphans(t *testing.T) {
	c := command{dir: t.TempDir(), words: []string{"sh", "-c", "(sleep 0.1; touch done) &"}}
	_, errRun := c.run(false)
	if _, err := os.Stat(filepath.Join(c.dir, "done")); err != nil || errRun != nil {
		t.Errorf("the run ended before its orphan did: %v, %v", errRun, err)
	}
}
