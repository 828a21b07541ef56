package render

import (
	"math"
	"regexp"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/rowfold/rowfold/aggregate"
	tt "github.com/rowfold/rowfold/merge/internal/tabletest"
)

func hour(i int) aggregate.Value { return tt.Time(time.Date(2026, 3, 1, 9+i, 0, 0, 0, time.UTC)) }

func overview() Board {
	top := func(key, stats string, keys ...string) tt.Table {
		header := tt.Header(key, stats, 0)
		return tt.New(header, len(keys), func(i int) tt.Row {
			row := tt.Row{tt.Text(keys[i]), tt.Scaled(9000/(1+i*i*3), 0), tt.Mean("1000", int64(3+i))}
			if keys[i] == "" {
				row[0] = aggregate.Value{}
			}
			return row[:len(header)]
		})
	}
	return Board{Title: "access.log", Sections: []Section{
		{Name: "traffic", Title: "Traffic", Table: tt.New(tt.Header("hour", "requests,errors", 0), 84, func(i int) tt.Row {
			return tt.Row{hour(i + i/70*6), tt.Scaled(int(900+600*math.Sin(float64(i)/4)), 0), tt.Scaled(max(0, 40-(i-50)*(i-50))+i%17/16, 0)}
		})},
		{Name: "totals", Table: tt.Table{Header: tt.Header("", "count,distinct(ip),sum(bytes),mean(ms),min(time)", 0),
			Rows: []tt.Row{{tt.Number("75600"), tt.Number("1753"), tt.Number("2747282740"), tt.Mean("1000", 7), hour(0)}}}},
		{Name: "Statuses", Table: top("status", "count", "200", "304", "404", "500")},
		{Name: "Clients", Table: top("ip", "count", "192.0.2.17", "198.51.100.204", "")},
		{Name: "Routes", Table: top("route", "count,mean(ms)", "/", "/東京/\x1b[2J", "/presentations/"+strings.Repeat("long-name/", 12))},
		{Name: "Levels", Table: tt.New(tt.Header("hour,level", "count", 0), 24, func(i int) tt.Row {
			return tt.Row{hour(i / 3), tt.Text([]string{"info", "warn", "error"}[i%3]), tt.Scaled(i*i%23*100/(1+i%3*9), 0)}
		})},
		{Name: "Referrers", Table: top("referrer", "count")},
	}}
}

func TestCompactGolden(t *testing.T) {
	checkGolden(t, "compact", writtenBoard(t, overview(), Options{Compact: true, Width: 80})+writtenBoard(t, overview(), Options{Compact: true, Width: 120}))
}

func TestCompactKeepsASpike(t *testing.T) {
	table := tt.New(tt.Header("hour", "count", 0), 5000, func(i int) tt.Row { return tt.Row{hour(i), tt.Scaled(map[int]int{3333: 7}[i], 0)} })
	got := writtenBoard(t, Board{Sections: []Section{{Table: table}}}, Options{Compact: true, Width: 80})
	if strings.Count(got, "█") != 3 || !strings.Contains(got, "peak 7") {
		t.Errorf("got\n%s", got)
	}
}

func TestCompactFitsTheWidthAndIsOnlyText(t *testing.T) {
	styles := regexp.MustCompile("\x1b\\[[0-9]+m")
	text := rapid.StringOfN(rapid.RuneFrom([]rune("ab 東🚀\x1b\n\u202e\u0301")), 0, 150, -1)
	kinds := []*rapid.Generator[aggregate.Value]{
		rapid.Map(text, tt.Text),
		rapid.Map(rapid.IntRange(-1e6, 1e6), hour),
		rapid.Map(rapid.IntRange(0, 1e9), func(n int) aggregate.Value { return tt.Scaled(n, 2) }),
		rapid.Map(rapid.SampledFrom([]string{"0", "-5", "1e400", "-1e400", "5e-324"}), tt.Number),
	}
	section := rapid.Custom(func(t *rapid.T) Section {
		header := tt.Header(rapid.SampledFrom([]string{"", "a", "a,b"}).Draw(t, "keys"), rapid.SampledFrom([]string{"c", "c,d", "c,d,e,f,g"}).Draw(t, "stats"), 0)
		cells := rapid.SliceOfN(rapid.SampledFrom(kinds), len(header), len(header)).Draw(t, "kinds")
		return Section{Title: text.Draw(t, "title"), Table: tt.New(header, rapid.IntRange(0, 4).Draw(t, "rows"), func(int) (row tt.Row) {
			for _, cell := range cells {
				row = append(row, rapid.OneOf(cell, cell, rapid.Just(aggregate.Value{})).Draw(t, "cell"))
			}
			return row
		})}
	})
	rapid.Check(t, func(t *rapid.T) {
		board := Board{Title: text.Draw(t, "title"), Sections: rapid.SliceOfN(section, 1, 3).Draw(t, "sections")}
		o := Options{Compact: true, Color: rapid.Bool().Draw(t, "color"), Width: rapid.IntRange(minCompactWidth, 130).Draw(t, "width")}
		for line := range strings.SplitSeq(styles.ReplaceAllString(writtenBoard(t, board, o), ""), "\n") {
			if displayWidth([]byte(line)) > o.Width || Escape(line) != line {
				t.Fatalf("%q is too wide, or has a control character", line)
			}
		}
	})
}
