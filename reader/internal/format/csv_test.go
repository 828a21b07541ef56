package format

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/dustin/go-humanize/english"
	"pgregory.net/rapid"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/guardtest"
	"github.com/rowfold/rowfold/internal/kernel"
	table "github.com/rowfold/rowfold/reader/internal/format/internal/csv"
)

// A tableEntry is a row or, if it has a cause, a bad one.
type tableEntry struct {
	Start, End int
	Cells      []string
	Cause      string
}

type fataler interface {
	Fatalf(format string, args ...any)
}

func tableOf(format Format, delimiter byte, width int) Layout {
	return Layout{Format: format, Delimiter: delimiter, Names: make([]string, width), Header: true, HeaderCells: make([]string, width)}
}

func everyColumn(layout Layout) (fields []field.Field) {
	for i := range layout.Names {
		fields = append(fields, field.Field{Position: i + 1})
	}
	return fields
}

func tableScanner(t fataler, layout Layout, fields []field.Field, k kernel.Kernel, window int) *Scanner {
	s, err := New(layout, fields, k)
	if err != nil {
		t.Fatalf("New: %v", err)
	}
	s.window = window
	return s
}

// scanTable reads input[start:] up to stop, and returns what it found and where it ended.
func scanTable(t fataler, s *Scanner, input []byte, start, stop int) (entries []tableEntry, end int) {
	used, err := s.Scan(input[start:], stop-start, func(b *batch.Batch) error {
		base := start + b.Offset
		for row := range b.Rows() {
			entry := tableEntry{Start: base + int(b.Starts[row]), End: base + int(b.Ends[row])}
			for i := range b.Columns {
				entry.Cells = append(entry.Cells, string(b.Columns[i].Cell(row)))
			}
			entries = append(entries, entry)
		}
		for _, bad := range b.Bad {
			entries = append(entries, tableEntry{Start: base + int(bad.Start), End: base + int(bad.End), Cause: bad.Cause})
		}
		return nil
	})
	if err != nil {
		t.Fatalf("Scan: %v", err)
	}
	slices.SortFunc(entries, func(a, b tableEntry) int { return a.Start - b.Start })
	return entries, start + used
}

func spell(entries []tableEntry) string {
	var rows []string
	for _, entry := range entries {
		if entry.Cause != "" {
			entry.Cells = []string{"!" + entry.Cause}
		}
		rows = append(rows, strings.Join(entry.Cells, "|"))
	}
	return strings.Join(rows, " / ")
}

func TestTableRows(t *testing.T) {
	csv2, tsv2 := tableOf(CSV, ',', 2), tableOf(TSV, '\t', 2)
	csv2.Names = []string{"key", "value"}
	csv2.HeaderCells, csv2.Titles = csv2.Names, [][]string{{"Report"}}
	typed := csv2
	typed.Typed = []int{1}
	guessed := tsv2
	guessed.Guessed = true
	commented := csv2
	commented.Comment = "#"
	trailing := csv2
	trailing.Trailing = true
	spare := csv2
	spare.HeaderCells = []string{"key", "value", ""}
	units := csv2
	units.Units = [][]string{{"name", "kg"}}
	for _, test := range []struct {
		name        string
		layout      Layout
		input, want string
	}{
		{"no final newline", csv2, "a,1\nb,2", "a|1 / b|2"},
		{"quotes", csv2, "\"a,\n\"\"b\"\"\",\"\"\n", "a,\n\"b\"|"},
		{"stray quotes", csv2, "5\" pipe,1\n7\"\",\"2\"\n", `5" pipe|1 / 7""|2`},
		{"spaces", csv2, " a b , \" 1 \" \r\n", "a b| 1 "},
		{"blank rows", csv2, "\n,\n \r\n,,,\n\"\",\"\"\n,1\n", "|1"},
		{"a quoted space is no empty name", tableOf(CSV, ',', 2), "\" \",\"\"\n\"\",\" \"\n", " | / | "},
		{"wrong widths", csv2, "a\nb,1\nc,2,3\n", "!has 1 cell, but the header has 2 / b|1 / !has 3 cells, but the header has 2"},
		{"text after a quote", csv2, "\"a\"b,1\nc,2\n", `!has text after a closing quote: within quotes, a quote is written "" / c|2`},
		{"open quote", csv2, "\"a,1\nb,2\n", "!a quote is never closed / b|2"},
		{"open quote before a sound one", csv2, "\"a,1\nb,2\n\"c\",3\n", "!a quote is never closed / b|2 / c|3"},
		{"header again", csv2, "a,1\nkey,value\r\n\ufeffkey,value\nkey,values\n", "a|1 / key|values"},
		{"header again, respelled", csv2, "a,1\n\"Key\",\"VALUE\"\n key , value,\nb,2\n", "a|1 / b|2"},
		{"header in another order", csv2, "value,key\nkey,key\n", "!this is another header, so the rows below it have other columns: give joined files one by one; if it is a row, give --no-header with --skip-lines 1 and --columns / key|key"},
		{"header with a column renamed", typed, "key,5\nkey,other\n", "key|5 / !this is another header, so the rows below it have other columns: give joined files one by one; if it is a row, give --no-header with --skip-lines 1 and --columns"},
		{"title again", csv2, "a,1\nReport,\nReport\nReport,2\n", "a|1 / Report|2"},
		{"byte order marks", csv2, "a,1\n\ufeffb,2\n\ufeff\"c,d\",3\n", "a|1 / b|2 / c,d|3"},
		{"a stray delimiter before an empty cell", csv2, "a,1,\nb,2\n", "!has 3 cells, but the header has 2 / b|2"},
		{"an empty cell too many, as the header has", spare, "a,1,\nb,2\nc,3, \r\n", "a|1 / b|2 / c|3"},
		{"an empty cell too many, as a rule", trailing, "a,1,\nb,2\nc,3,\r\nd,4,5\n",
			"a|1 / !has 2 cells, but the first rows end with a delimiter, and have 3 / c|3 / !has 3 cells, but the header has 2"},
		{"units", units, "name,kg\na,1\nname,kg\nname,2\n", "!" + table.UnitsCause + " / a|1 / !" + table.UnitsCause + " / name|2"},
		{"guards", csv2, "'=1,'a\n\"'@a,b\",''+1\n'\",'\n", `=1|'a / @a,b|'+1 / '"|'`},
		{"a lone missing value", tableOf(CSV, ',', 1), "a\n\"\"\n\nb\n", "a /  / b"},
		{"a bad record costs one line", csv2, "\"a,1\nb,2\nc\",3,4\n", "!a quote is not closed on its line, and with the lines below it has the wrong number of cells / b|2 / !has 3 cells, but the header has 2"},
		{"comments", commented, "# \"open\na,\"1\n# kept\"\n#b,2\n", "a|1\n# kept"},
		{"TSV that fits two ways", guessed, "a\t\"b\nc\td\"\n", "!a quoted cell spans lines that are full rows by themselves too: give --format csv if it is one cell, or --format tsv if they are rows"},
		{"spreadsheet TSV", tsv2, "\"a\tb\"\t\"c\n\"\"d\"\"\"\n", "a\tb|c\n\"d\""},
		{"database TSV", tsv2, "\"Al\" Smith\t1\n\"open\t2\n12\"\t3\n\"\t\"\n", `"Al" Smith|1 / "open|2 / 12"|3 / "|"`},
	} {
		t.Run(test.name, func(t *testing.T) {
			for _, k := range kernel.Available() {
				s := tableScanner(t, test.layout, everyColumn(test.layout), k, defaultWindow)
				if got, _ := scanTable(t, s, []byte(test.input), 0, len(test.input)); spell(got) != test.want {
					t.Errorf("%s: got %q, want %q", k, spell(got), test.want)
				}
			}
		})
	}
}

func TestTableAgreesWithEncodingCSV(t *testing.T) {
	cell := rapid.OneOf(
		rapid.StringOfN(rapid.SampledFrom([]rune("ab1é")), 0, 9, -1),
		rapid.StringOfN(rapid.SampledFrom([]rune("ab ,;\n\"")), 0, 80, -1),
	)
	rapid.Check(t, func(t *rapid.T) {
		delimiter := rapid.SampledFrom([]byte(",;")).Draw(t, "delimiter")
		width := rapid.IntRange(1, 5).Draw(t, "width")
		quoteAll := rapid.Bool().Draw(t, "quoteAll")
		space := rapid.SampledFrom([]string{"", "", " "}).Draw(t, "space")
		ending := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "ending")
		var input []byte
		for range rapid.IntRange(0, 30).Draw(t, "rows") {
			n := rapid.SampledFrom([]int{width, width, width, width, width + 1, max(width-1, 1)}).Draw(t, "cells")
			cells := rapid.SliceOfN(cell, n, n).Draw(t, "row")
			for i := 0; n != width && i < n; i++ { // a bad record of several lines is read again from its second
				cells[i] = strings.ReplaceAll(cells[i], "\n", "")
			}
			for i, c := range cells {
				if quoteAll || strings.ContainsAny(c, ",;\n") || strings.Trim(c, ` "`) != c {
					cells[i] = `"` + strings.ReplaceAll(c, `"`, `""`) + `"`
				}
			}
			input = append(input, strings.Join(cells, string(delimiter)+space)+ending...)
		}
		picks := rapid.SliceOfN(rapid.IntRange(0, width), 1, 4).Draw(t, "columns")

		oracle := csv.NewReader(bytes.NewReader(input))
		oracle.Comma, oracle.FieldsPerRecord, oracle.LazyQuotes, oracle.TrimLeadingSpace = rune(delimiter), -1, true, true
		records, err := oracle.ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		var want []tableEntry
		for _, record := range records {
			var entry tableEntry
			switch {
			case strings.Join(record, "") == "" && (width > 1 || len(record) > 1 || !quoteAll):
				continue
			case len(record) != width:
				entry.Cause = fmt.Sprintf("has %s, but the header has %d", english.Plural(len(record), "cell", ""), width)
			default:
				for _, pick := range picks {
					entry.Cells = append(entry.Cells, append(record[:width:width], "")[pick])
				}
			}
			want = append(want, entry)
		}

		var fields []field.Field
		for _, pick := range picks {
			fields = append(fields, field.Field{Position: pick + 1})
		}
		window := rapid.IntRange(1, 2000).Draw(t, "window")
		input = guardtest.Guarded(t, input, rapid.Bool().Draw(t, "flushEnd"))
		for _, k := range kernel.Available() {
			got, _ := scanTable(t, tableScanner(t, tableOf(CSV, delimiter, width), fields, k, window), input, 0, len(input))
			if spell(got) != spell(want) {
				t.Fatalf("%s on %q:\n got %q\nwant %q", k, input, spell(got), spell(want))
			}
		}
	})
}

func nextLine(text []byte, at int) int {
	line, _, _ := bytes.Cut(text[at:], []byte("\n"))
	return min(at+len(line)+1, len(text))
}

func withoutCauses(entries []tableEntry) []tableEntry {
	for i := range entries {
		entries[i].Cause = ""
	}
	return entries
}

// parseTable reads input with the general parser alone. A bad row has no cells.
func parseTable(layout Layout, input []byte) (entries []tableEntry) {
	width, header := len(layout.Names), table.NewHeader(layout.top())
	stride := width
	if layout.Trailing {
		stride++
	}
	for start, end := 0, 0; start < len(input); start = end + 1 {
		for bytes.HasPrefix(input[start:], []byte(batch.ByteOrderMark)) {
			start += len(batch.ByteOrderMark)
		}
		var cells [][]byte
		cells, end = layout.Cells(nil, input, start)
		isHeader, cause := header.Check(cells)
		firstCell, rest, _ := bytes.Cut(input[start:end], []byte{layout.Delimiter})
		isMissingRow := len(cells) == stride && bytes.Count(firstCell, []byte(`"`)) == 2 && !bytes.Contains(rest, []byte(`"`))
		if len(cells) > 0 && (isHeader || len(bytes.Join(cells, nil)) == 0 && !isMissingRow) {
			continue
		}
		entry := tableEntry{Start: start, End: end}
		fits := len(cells) == stride && (!layout.Trailing || len(cells[width]) == 0)
		for i := 0; i < width && cause == "" && fits; i++ {
			entry.Cells = append(entry.Cells, string(cells[i]))
		}
		entries = append(entries, entry)
	}
	return entries
}

// checkTable holds every kernel to the general parser, whether the input is read
// in ranges as a file is, or in blocks as a stream is.
func checkTable(t guardtest.TB, input []byte, shape, window, step uint8) {
	layout := []Layout{tableOf(CSV, ',', 1), tableOf(TSV, '\t', 1), tableOf(CSV, ' ', 1), tableOf(CSV, ',', 1)}[shape%4]
	layout.Names = make([]string, 1+shape/4%3)
	layout.Names[0], layout.Trailing, layout.Guessed = "h", shape&128 != 0, shape&32 != 0
	layout.HeaderCells = layout.Names
	want := parseTable(layout, input)
	input = guardtest.Guarded(t, input, shape&64 != 0)
	lineAfter := func(at int) int { return nextLine(input, min(at+int(step), len(input))) }

	for _, k := range kernel.Available() {
		s := tableScanner(t, layout, everyColumn(layout), k, 1+int(window)*int(window))
		var ranged, streamed []tableEntry
		for at := 0; at < len(input); {
			if guess := layout.GuessStart(input[at:]); guess > 0 && input[at+guess-1] != '\n' {
				t.Fatalf("guess %d in %q follows no newline", guess, input[at:])
			}
			var entries []tableEntry
			entries, at = scanTable(t, s, input, at, lineAfter(at))
			ranged = append(ranged, entries...)
		}
		for at, filled := 0, 0; at < len(input); {
			filled = lineAfter(filled)
			cut := filled
			if filled < len(input) {
				cut = at + s.Whole(input[at:filled])
			}
			entries, _ := scanTable(t, s, input[:cut], at, cut)
			streamed, at = append(streamed, entries...), cut
		}
		for _, got := range [][]tableEntry{ranged, streamed} {
			if !reflect.DeepEqual(withoutCauses(got), want) {
				t.Fatalf("%s, %+v on %q:\n got %+v\nwant %+v", k, layout, input, got, want)
			}
		}
	}
}

func TestTableKernelsAgreeOnAnyText(t *testing.T) {
	piece := rapid.SampledFrom([]string{
		",", ",", "\t", "\n", "\n", "\r\n", " ", `"`, `""`, `"a"`, "a", "a", "'=", "h,h\n", "\ufeff", "\"a\",\"b\"\n", "a\tb\n",
		strings.Repeat("x", 61), strings.Repeat(" ", 63),
	})
	rapid.Check(t, func(t *rapid.T) {
		input := strings.Join(slices.Concat(rapid.SliceOfN(rapid.SliceOf(piece), 0, 20).Draw(t, "pieces")...), "")
		checkTable(t, []byte(input), rapid.Byte().Draw(t, "shape"), rapid.Byte().Draw(t, "window"), rapid.Byte().Draw(t, "step"))
	})
}

func FuzzTable(f *testing.F) {
	f.Add([]byte("a,\"b\n\"\"c\"\"\"\r\n5\" pipe, 1\n,\nh,h\n\"open,2\n"), uint8(4), uint8(9), uint8(3))
	f.Add([]byte("\"a\tb\"\tc\n\"d\te\nf\"\tg\n"), uint8(5), uint8(2), uint8(200))
	f.Fuzz(func(t *testing.T, input []byte, shape, window, step uint8) { checkTable(t, input, shape, window, step) })
}

func TestGuessStartFindsRecords(t *testing.T) {
	for name, row := range map[string]string{
		"no quotes":         "a,1,b\n",
		"all quoted":        "\"a\",\"\",\"b\"\n",
		"inch marks":        "a,5\",b\nc,6,d\n",
		"lines in first":    "\"one\ntwo\",1,b\n",
		"lines in last":     "a,1,\"one\n\"\"two\"\", three\n\"\r\n",
		"lines in all":      "\"a\nb\",\"c\nd\",\"e\nf\"\n",
		"rows within cells": "a,\"x\nz,fake,1\nz,fake,1\n\",2\n",
	} {
		layout, input := tableOf(CSV, ',', 3), []byte(strings.Repeat(row, 12))
		entries := parseTable(layout, input)
		for at := 0; at < 2*len(row); at = nextLine(input, at) {
			want := entries[slices.IndexFunc(entries, func(e tableEntry) bool { return e.Start >= at })].Start
			if got := at + layout.GuessStart(input[at:]); got != want {
				t.Errorf("%s: from %d, guessed %d, want %d", name, at, got, want)
			}
		}
	}
}

func TestLayoutColumn(t *testing.T) {
	l := Layout{Format: CSV, Names: []string{"id", "ID", "Host", "a.b[0]", "x", "x"}}
	for _, test := range []struct {
		field field.Field
		want  int
		fails bool
	}{
		{field: field.Named("ID"), want: 1},
		{field: field.Named("host"), want: 2},
		{field: field.Field{Path: []field.Step{{Name: "a"}, {Name: "b"}, {IsIndex: true}}}, want: 3},
		{field: field.Named("$5"), want: 4},
		{field: field.Field{Position: 6}, want: 5},
		{field: field.Field{Position: 7}, want: -1},
		{field: field.Named("y"), want: -1},
		{field: field.Named("Id"), want: -1, fails: true},
		{field: field.Named("x"), want: -1, fails: true},
	} {
		if got, err := l.Column(test.field); got != test.want || (err != nil) != test.fails {
			t.Errorf("%+v: got %d, %v", test.field, got, err)
		}
	}
}

// Each of these lines is bad, and would cost all the lines below it if its record were followed to the end.
func TestBadQuotesCostOnlyTheirLines(t *testing.T) {
	const lines = 100_000
	for _, line := range []string{"a\",1,\"\n", "\"a\n\",1,2,3,4\n"} {
		layout, input := tableOf(CSV, ',', 3), []byte(strings.Repeat(line, lines))
		batches, size, bad := 0, 0, 0
		_, err := tableScanner(t, layout, nil, kernel.Auto, defaultWindow).Scan(input, len(input), func(b *batch.Batch) error {
			batches, size, bad = batches+1, max(size, len(b.Text)), bad+len(b.Bad)
			return nil
		})
		if err != nil || bad < lines-3 || size > 2*defaultWindow {
			t.Errorf("%q: got %d bad rows in %d batches of up to %d bytes, and %v", line, bad, batches, size, err)
		}
	}
}
