package render

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	tt "github.com/rowfold/rowfold/merge/internal/tabletest"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func written(t interface{ Fatal(...any) }, table Table, o Options) string {
	var out strings.Builder
	if _, err := Write(&out, table, o); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestGolden(t *testing.T) {
	day := tt.Time(time.Date(2026, 3, 1, 0, 0, 0, 0, time.FixedZone("", 3600)))
	table := tt.Table{Header: tt.Header("host,day", "sum(gain),count,mean(ms)", 2), Rows: []tt.Row{
		{tt.Text("web-1"), day, tt.Number("1200.5"), tt.Number("1500"), tt.Mean("100000", 1500)},
		{tt.Text("東京 🚀"), day, tt.Number("-310.25"), tt.Number("3"), tt.Mean("0.01", 3)},
		{tt.Text("=1+1"), {}, tt.Number("0"), tt.Number("1"), {}},
		{tt.Text("a,\"b\"\t|\n"), day, tt.Number("0.01"), tt.Number("20"), tt.Mean("-5", 20)},
		{tt.Text("<b>\x1b[2J\xff"), day, {}, tt.Number("7"), tt.Mean("7", 7)},
		{{}, day, tt.Number("640"), tt.Number("2"), tt.Mean("9", 2)},
	}}
	cases := map[string]Options{
		"bars":      {Format: Aligned, Bars: true, Width: 100},
		"color":     {Format: Aligned, Bars: true, Color: true},
		"precision": {Format: CSV, Precision: new(1), Terminal: true},
		"raw":       {Format: CSV, Raw: true},
	}
	for _, format := range textFormats() {
		cases[string(format)] = Options{Format: format}
	}
	for name, o := range cases {
		t.Run(name, func(t *testing.T) { checkGolden(t, name, written(t, table, o)) })
	}
}

func checkGolden(t *testing.T, name, got string) {
	path := "testdata/" + name + ".golden"
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if want, err := os.ReadFile(path); err != nil || got != string(want) {
		t.Errorf("got\n%s\nwant\n%s\n%v", got, want, err)
	}
}

func textFormats() []Format {
	return slices.DeleteFunc(Formats(), func(f Format) bool { return f == Parquet })
}

func TestNoRows(t *testing.T) {
	for format, want := range map[Format]string{
		Aligned: "k  count\n─  ─────\n", CSV: "k,count\n", TSV: "k\tcount\n", JSON: "[]\n", JSONL: "",
		Markdown: "| k | count |\n| --- | ---: |\n", Challenge: "{}\n",
	} {
		if got := written(t, tt.Table{Header: tt.Header("k", "count", 0)}, Options{Format: format, Bars: true}); got != want {
			t.Errorf("%s: got %q, want %q", format, got, want)
		}
	}
}

func TestBadOptions(t *testing.T) {
	for want, o := range map[string]Options{
		`"xml"`:    {Format: "xml"},
		"not -1":   {Format: CSV, Precision: new(-1)},
		"not 9999": {Format: CSV, Precision: new(9999)},
	} {
		if _, err := Write(io.Discard, tt.Table{}, o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %s", err, want)
		}
	}
}

func TestEscape(t *testing.T) {
	for text, want := range map[string]string{
		"":                      "",
		`C:\temp Zürich 👩‍🚀`:    `C:\temp Zürich 👩‍🚀`,
		"a\nb\r\t\x00\x1b[\x7f": `a\nb\r\t\x00\x1b[\x7f`,
		"\u009b\u202e\u2066":    `\u009b\u202e\u2066`,
		"\xe9 \xe6\x9d \ufffd":  `\xe9 \xe6\x9d ` + "\ufffd",
	} {
		if got := Escape(text); got != want {
			t.Errorf("Escape(%q) = %s, want %s", text, got, want)
		}
	}
}

func TestTerminalGetsNoControlCharacters(t *testing.T) {
	const hostile = "\x1b]0;x\a\u009b\u202e\r\xff"
	table := tt.Table{Header: tt.Header(hostile, "count", 0), Rows: []tt.Row{{tt.Text(hostile), tt.Number("1")}}}
	for _, format := range textFormats() {
		got := written(t, table, Options{Format: format, Terminal: true})
		if got = strings.NewReplacer("\n", "", "\t", "").Replace(got); Escape(got) != got {
			t.Errorf("%s: %q", format, got)
		}
	}
}

func counting(rows int) tt.Table {
	return tt.New(tt.Header("k", "min(v),mean(v),max(v)", 1), rows, func(i int) tt.Row {
		return tt.Row{tt.Text("Zürich " + strconv.Itoa(i)), tt.Scaled(-i%999, 1), tt.Mean(strconv.Itoa(i), 7), tt.Scaled(i, 1)}
	})
}

func TestNotesBytesThatAreNotUTF8(t *testing.T) {
	inCell, inHeader := counting(2*mostChunkRows), counting(1)
	inCell.Rows[mostChunkRows+1][0], inHeader.Header[0].Name = tt.Text("\xfc"), "f\xfcr"
	for _, format := range Formats() {
		for i, table := range []Table{counting(1), inCell, inHeader} {
			notes, err := Write(io.Discard, table, Options{Format: format})
			if want := i == 1 || i == 2 && format != Challenge && format != Prometheus; err != nil || notes.NotUTF8 != want {
				t.Errorf("%s, table %d: got %+v, %v", format, i, notes, err)
			}
		}
	}
}

func TestChunksComeInOrder(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	for _, rows := range []int{mostChunkRows, mostChunkRows + 1, 3 * mostChunkRows, 7*mostChunkRows + 5} {
		var want strings.Builder
		table := tt.New(tt.Header("", "count", 0), rows, func(i int) tt.Row {
			fmt.Fprintln(&want, i)
			return tt.Row{tt.Scaled(i, 0)}
		})
		if written(t, table, Options{Format: CSV}) != "count\n"+want.String() {
			t.Errorf("%d rows came out wrong", rows)
		}
	}
}

// A fullDisk counts down the writes that it accepts.
type fullDisk int

func (d *fullDisk) Write(p []byte) (int, error) {
	if *d--; *d < 0 {
		return 0, &os.PathError{Op: "write", Err: syscall.ENOSPC}
	}
	return len(p), nil
}

func TestStopsAtTheFirstWriteError(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	table := counting(5 * mostChunkRows)
	for room := range fullDisk(5) {
		if _, err := Write(&room, table, Options{Format: CSV}); !errors.Is(err, syscall.ENOSPC) || room != -1 {
			t.Errorf("got %v after %d failed writes", err, -room)
		}
	}
}

func TestCellsDoNotAllocate(t *testing.T) {
	table := counting(mostChunkRows)
	for _, format := range textFormats() {
		if n := testing.AllocsPerRun(1, func() { written(t, table, Options{Format: format, Bars: true}) }); n > mostChunkRows/16 {
			t.Errorf("%s: %v allocations for %d rows", format, n, table.Len())
		}
	}
}

func BenchmarkWrite(b *testing.B) {
	for _, rows := range []int{3, 200_000} {
		table := counting(rows)
		for _, format := range Formats() {
			b.Run(fmt.Sprintf("%s/%d", format, rows), func(b *testing.B) {
				for b.Loop() {
					if _, err := Write(io.Discard, table, Options{Format: format}); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*rows), "ns/row")
			})
		}
	}
}
