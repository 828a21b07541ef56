package report

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/rowfold/rowfold/aggregate"
	tt "github.com/rowfold/rowfold/merge/internal/tabletest"
	"github.com/rowfold/rowfold/merge/render"
)

// hostile would load /fetched from the test's own server if it became markup.
const hostile = `"'></title></svg><img src=/fetched><script src=/fetched></script>&amp;?`

var march = time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)

// A sample is a page to test, and the marks that its chart must have.
type sample struct {
	name     string
	table    render.Table // nil for webBoard
	run      Run
	selector string
	marks    int
}

func (s sample) board() render.Board {
	if s.table == nil {
		return webBoard()
	}
	return render.Board{Sections: []render.Section{{Table: s.table}}}
}

func crashedRun() Run {
	run := Run{
		Title:    "rowfold --report run.html metrics.csv",
		Facts:    []Fact{{"rows", "12,000,000"}, {"bytes", "640 MB"}, {"time", "190 ms"}, {"kernel", "avx2"}},
		Warnings: []string{"skipped 2 bad rows, the first at metrics.csv:61"},
	}
	for lane := range 4 {
		at := time.Duration(2+lane) * time.Millisecond
		for i := range 6 {
			s := Span{Lane: lane, Name: fmt.Sprint("metrics.csv range ", 4*i+lane), Start: at, PID: 100 + lane, Attempt: 1}
			at += time.Duration(24+(lane+i*i)%7) * time.Millisecond
			s.End = at
			switch {
			case lane == 1 && i == 2:
				s.End, s.Death = at-12*time.Millisecond, "signal: killed"
			case lane == 1 && i == 3:
				s.Attempt = 2
			}
			run.Spans = append(run.Spans, s)
			if s.Death == "" {
				run.Spans = append(run.Spans, Span{Lane: Parent, Name: "merge", Start: at, End: at + time.Millisecond})
			}
		}
	}
	return run
}

// keyedBy is tt.Header with the function of each key filled in.
func keyedBy(keys, stats string) []aggregate.Column {
	header := tt.Header(keys, stats, 0)
	for i := range header {
		header[i].Func, _, _ = strings.Cut(header[i].Name, "(")
	}
	return header
}

func samples() []sample {
	run := crashedRun()
	cities := []string{"Bergen", "Cusco", "Dakar", "Hanoi", "Nuuk", "São Tomé", "Tromsø", "東京"}
	hour := func(i int) time.Time { return march.Add(time.Duration(i) * time.Hour) }
	hostileRun := Run{Title: hostile, Facts: []Fact{{hostile, hostile}}, Warnings: []string{hostile},
		Spans: []Span{{Name: hostile, Death: hostile}}}
	extremes := []string{"1e400", "-1e400", "1.7e308", "5e-324", "0"}

	return []sample{
		{"board", nil, run, "h2", 4},
		{"figures", tt.Table{Header: tt.Header("", "count,mean(ms),sum(cost)", 2),
			Rows: []tt.Row{{tt.Number("12000000"), tt.Mean("1000", 7), {}}}}, run, ".figures dd", 3},
		{"bars", tt.New(tt.Header("city", "count,sum(gain)", 2), len(cities), func(i int) tt.Row {
			return tt.Row{tt.Text(cities[i]), tt.Scaled(9000+i*i*i*7919%80000, 0), tt.Scaled(i*i*7919%9000-3000, 2)}
		}), run, ".bar", 16},
		{"ranges", tt.New(tt.Header("key", "min(value),mean(value),max(value)", 1), len(cities), func(i int) tt.Row {
			mean := i*7919%350 - 60
			return tt.Row{tt.Text(cities[i]), tt.Scaled(mean-300-9*i, 1), tt.Scaled(mean, 1), tt.Scaled(mean+350-7*i, 1)}
		}), run, ".ranges .mean", 8},
		{"lines", tt.New(tt.Header("hour,city", "count,p99(ms)", 1), 3*48, func(i int) tt.Row {
			at, city := i/3, i%3
			if at >= 30 {
				at += 5
			}
			wave := 1.3 + math.Sin(float64(at)/4+float64(city))
			return tt.Row{tt.Time(hour(at)), tt.Text(cities[city]), tt.Scaled(int(wave*9000)*(city+1), 0), tt.Scaled(2000+300*city+i*7919%250, 1)}
		}), run, ".lines path", 6},
		{"long-lines", tt.New(tt.Header("hour", "count", 0), 9000, func(i int) tt.Row {
			return tt.Row{tt.Time(hour(i)), tt.Scaled(int(500+300*math.Sin(float64(i)/700))+i*i%97, 0)}
		}), Run{}, ".lines path", 1},
		{"histogram", tt.New(keyedBy("bin(ms)", "count,mean(bytes)"), 30, func(i int) tt.Row {
			return tt.Row{tt.Scaled(25*(i+i/27*4), 0), tt.Scaled(3+int(900*float64(i)*math.Exp(-float64(i)/4)), 0), tt.Scaled(i*7919%900-200, 0)}
		}), Run{}, ".bin", 60},
		{"heat-map", tt.New(keyedBy("hour,logbin(ms)", "count"), 48*12, func(i int) tt.Row {
			at, bin := i/12, i%12
			off := float64(bin) - 4 - 3*math.Exp(-math.Pow(float64(at-30)/4, 2))
			return tt.Row{tt.Time(hour(at)), tt.Scaled([]int{1, 2, 5}[bin%3]*int(math.Pow10(bin/3)), 0), tt.Scaled(1+int(4000*math.Exp(-off*off/3)), 0)}
		}), run, ".cell", 48 * 12},
		{"long-heat-maps", tt.New(keyedBy("hour,bin(ms),city", "count"), 900*60*2, func(i int) tt.Row {
			at, bin := i/120, i/2%60
			off := float64(bin) - 30 - 15*math.Sin(float64(at)/90+float64(i%2))
			return tt.Row{tt.Time(hour(at)), tt.Scaled(5*bin, 1), tt.Text(cities[i%2]), tt.Scaled(int(400*math.Exp(-off*off/60)), 0)}
		}), Run{}, ".cell", 2 * shades},
		{"hostile-bars", tt.Table{Header: tt.Header(hostile, hostile, 0),
			Rows: []tt.Row{{tt.Text(hostile), tt.Number("1")}}}, hostileRun, ".bar", 1},
		{"hostile-lines", tt.New(tt.Header(hostile+",t", hostile, 0), 2, func(i int) tt.Row {
			return tt.Row{tt.Text(hostile), tt.Time(hour(i)), tt.Number("1")}
		}), hostileRun, ".point", 2},
		{"extremes", tt.New(tt.Header("k", "sum(v)", 0), len(extremes), func(i int) tt.Row {
			return tt.Row{tt.Text(extremes[i]), tt.Number(extremes[i])}
		}), Run{}, ".bar", 5},
		{"missing", tt.Table{Header: tt.Header("k", "sum(v)", 0), Rows: []tt.Row{{{}, {}}}}, Run{}, ".note", 1},
		{"empty", tt.Table{Header: tt.Header("k", "count", 0)}, Run{}, ".note", 1},
	}
}
