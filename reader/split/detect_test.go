package split

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/kernel"
)

func byName(names ...string) (fields []field.Field) {
	for _, name := range names {
		fields = append(fields, field.Field{Path: []field.Step{{Name: name}}})
	}
	return fields
}

func TestDetectTable(t *testing.T) {
	// want is the format, the delimiter, the names and the line where rows start.
	for _, test := range []struct {
		name, input, want string
		hints             Hints
	}{
		{name: "empty", input: "\ufeff \n\n", want: "csv , [] 3"},
		{name: "only comments", input: "# a\n# b\n", want: "csv , [] 3"},
		{name: "only a header", input: "k,v", want: "csv , [k v] 1"},
		{name: "quoted header", input: "\ufeff\"k\",\"a \"\"v\"\"\"\r\n\"a\",\"1\"\r\n", want: `csv , [k a "v"] 2`},
		{name: "spaced", input: "K , V\n\na , 1\n,\na,2\n", want: "csv , [K V] 2"},
		{name: "tabs", input: "k\tv\na, b\t1,5\n", want: "tsv \t [k v] 2"},
		{name: "bars", input: "k|v|w\na|1|2\n", want: "csv | [k v w] 2"},
		{name: "declared", input: "sep=|\nk,x|v\na,b|1\n", want: "csv | [k,x v] 3"},
		{name: "decimal commas", input: "1,5;2,5;3\n4,5;6,5;7\n", want: "csv ; [$1 $2 $3] 1"},
		{name: "comma in a name", input: "k;w;price, net\na;b;1,5\nc;d;2,5\n", want: "csv ; [k w price, net] 2"},
		{name: "lists in cells", input: "id,codes\n1,4;5\n2,6;7\n", want: "csv , [id codes] 2"},
		{name: "bars in cells", input: "tags,v\n1|2,5\n3|4,6\n5|6,7\n", want: "csv , [tags v] 2"},
		{name: "settings in cells", input: "k,v\na=1,1\nb=2,2\n", want: "csv , [k v] 2"},
		{name: "one column", input: "t\n2026-03-01T08:45:00Z\n1772352000\n", want: "csv , [t] 2"},
		{name: "one column of words", input: "word\napple\npear;s\nplum\n", want: "csv , [word] 2"},
		{name: "one column of numbers", input: "1\n2\n", want: "csv , [$1] 1"},
		{name: "one column of comma numbers", input: "price\n1,5\n2\n2,25\n", want: "csv ; [price] 2"},
		{name: "all text", input: "name,city\nAda,Oslo\nBo,Lima\n", want: "csv , [name city] 2"},
		{name: "all text, no header", input: "Ada,Oslo\nBo,Lima\nCy,Oslo\n", want: "csv , [$1 $2] 1"},
		{name: "numbered text", input: "web-1,up\nweb-2,down\n", want: "csv , [$1 $2] 1"},
		{name: "years", input: "land,2019,2020\nFR,1.5,2\nDE,3,4\n", want: "csv , [land 2019 2020] 2"},
		{name: "rows of years", input: "a,2019,2020\nb,2001,2004\n", want: "csv , [$1 $2 $3] 1"},
		{name: "dates as names", input: "land,1/22/20,1/23/20\nFR,0,2\n", want: "csv , [land 1/22/20 1/23/20] 2"},
		{name: "one year", input: "land,2020\nFR,1\n", want: "csv , [key value] 1"},
		{name: "one year, asked for", input: "land,2020\nFR,1\n", hints: Hints{Fields: byName("land")}, want: "csv , [land 2020] 2"},
		{name: "a value asked for", input: "Oslo,1\nLima,2\n", hints: Hints{Fields: byName("Oslo")}, want: "csv , [key value] 1"},
		{name: "unnamed index", input: ",name\n0,Ada\n1,Bo\n", want: "csv , [ name] 2"},
		{name: "trailing delimiter", input: "Report,,\nk,v,\na,1,\n", want: "csv , [k v ] 3"},
		{name: "padded title", input: "Report,,\n,,\nk,v,w\na,1,2\n", want: "csv , [k v w] 4"},
		{name: "padded title over text", input: "Report,\nname,city\nAda,Oslo\n", want: "csv , [name city] 3"},
		{name: "title with numbers", input: "72,\"A, B\"\nk,v,w\na,1,2\n", want: "csv , [k v w] 3"},
		{name: "title with another delimiter", input: "Sales, final\nk;v;w\na;1,5;x\nb;2,5;y\n", want: "csv ; [k v w] 3"},
		{name: "title as wide, asked past", input: "Source,Ada\nk,v\na,1\nb,2\n", hints: Hints{Fields: byName("k")}, want: "csv , [k v] 3"},
		{name: "comments", input: "# by Ada, \"today\n#x,y\nk,v\na,1\n", want: "csv , [k v] 4"},
		{name: "many comments", input: strings.Repeat("# a, b, c\n", 99) + "k\tv\na\t1\n", want: "tsv \t [k v] 101"},
		{name: "header in a comment", input: "# x,y,z\n1,2,3\n", want: "csv , [x y z] 2"},
		{name: "header with a hash", input: "#name,city\nAda,Oslo\nBo,Lima\n", want: "csv , [#name city] 2"},
		{name: "rows with a hash", input: "#f00,1\n#0f0,2\n", want: "csv , [key value] 1"},
		{name: "short second line", input: "k,v,w\nb,1\n", want: "csv , [k v w] 2"},
		{name: "bad value under the header", input: "k,v\na,abc\nb,1\nc,2\n", want: "csv , [k v] 2"},
		{name: "every row too long", input: "k,v\na,1,\nb,2,\n", hints: Hints{Fields: byName("k")}, want: "csv , [k v] 2"},
		{name: "open quote", input: "k,v\na,1\n\"b,1\nc,2\n", want: "csv , [k v] 2"},
		{name: "short first row", input: "a,1\nb,2,3\nc,4,5\n", want: "csv , [$1 $2 $3] 1"},
		{name: "sparse first row", input: "a,,\nb,2,3\nc,4,5\n", want: "csv , [$1 $2 $3] 1"},
		{name: "bad first value", input: "a,x,1\nb,2,3\nc,4,5\n", want: "csv , [$1 $2 $3] 1"},
		{name: "told of no header", input: "k,v\na,1\n", hints: Hints{NoHeader: true}, want: "csv , [key value] 1"},
		{name: "told the delimiter", input: "k v\na,b 1\n", hints: Hints{Delimiter: ' '}, want: "csv   [k v] 2"},

		{name: "pairs", input: "\nOslo;1.5\r\nWashington, D.C.;-2", want: "1brc ; [key value] 2"},
		{name: "pairs with odd keys", input: "a=b c=d;1.0\n{\"x\x00;2.0\n\"open;3.0\n", want: "1brc ; [key value] 1"},
		{name: "pairs with comments", input: "# a;b\n#c\n#general;1.0\nOslo;1.5\n", want: "1brc ; [key value] 3"},
		{name: "pairs with a header", input: "Title\nstation;temperature\nOslo;1.5\nLima;2\n", want: "1brc ; [station temperature] 3"},
		{name: "pairs with no separator first", input: "Oslo 1.0\nOslo;1.5\n", want: "1brc ; [key value] 1"},
		{name: "pairs with a typo first", input: "Oslo;1.x\nLima;1.5\n", want: "1brc ; [key value] 1"},
		{name: "pairs with no value first", input: "Oslo;\nLima;1.5\n", want: "1brc ; [key value] 1"},
		{name: "pairs with a word first", input: "Oslo;abc\nOslo;1.5\n", want: "1brc ; [key value] 1"},
		{name: "pairs with a word second", input: "Oslo;1.5\nLima;abc\n", want: "1brc ; [key value] 1"},
		{name: "pairs with a long row first", input: "Oslo;1.5;2\nLima;1\nRome;2\n", want: "1brc ; [key value] 1"},
		{name: "pairs with a failed formula first", input: "Oslo;#DIV/0!\nLima;1.5\n", want: "1brc ; [key value] 1"},
		{name: "pairs with a remark first", input: "Oslo;about 1.5\nLima;1.5\n", want: "1brc ; [key value] 1"},
		{name: "pairs with a word first, and its key only once", input: "Oslo;abc\nLima;1.5\n", want: "1brc ; [key value] 1"},
		{name: "pairs with a word first, and its key far below", input: "oslo;abc\n" + strings.Repeat("lima;1.5\n", 99) + "oslo;1\n", want: "1brc ; [key value] 1"},
		{name: "pairs with a letter after the first value", input: "Oslo;1.5x\nLima;1.5\n", want: "1brc ; [key value] 1"},
		{name: "pairs with a unit after the first value", input: "oslo;1.5degrees\nlima;1.5\n", want: "1brc ; [key value] 1"},
		{name: "pairs with a header in mixed case", input: "City;degrees\nLima;1.5\n", want: "1brc ; [City degrees] 2"},
		{name: "pairs with a header in German", input: "Ort;Wert\nLima;1.5\nOrt;Wert\nOslo;1\n", want: "1brc ; [Ort Wert] 2"},
		{name: "pairs with a header that is asked for", input: "Ort;wert\nLima;1.5\n", hints: Hints{Fields: byName("ort")}, want: "1brc ; [Ort wert] 2"},
		{name: "pairs under a padded title", input: "Title;\nOslo;1.5\nLima;2\n", want: "1brc ; [key value] 2"},
		{name: "pairs under padded titles and a gap", input: "Wetter;\nvon Ada;\n;\nOslo;1.5\nLima;2\n", want: "1brc ; [key value] 4"},
		{name: "pairs that recur under a padded title", input: "Wetter;\n" + strings.Repeat("Oslo;1.5\nOslo;2\n", 5), want: "1brc ; [key value] 2"},
		{name: "pairs with no value first, then a gap", input: "Oslo;\n\nLima;2\nOslo;1.5\n", want: "1brc ; [key value] 1"},
		{name: "pairs with a trailing delimiter", input: "Oslo;1.5;\nLima;2;\n", want: "csv ; [key value $3] 1"},
		{name: "spaced thousands", input: "a;1\u00a0234,5\nb;\u22122\u202f000\n", want: "1brc ; [key value] 1"},
		{name: "pairs, declared", input: "sep=;\nOslo;1.5\n", want: "csv ; [key value] 2"},
		{name: "pairs, quoted", input: "\"Oslo\";1.5\nLima;2\n", want: "csv ; [key value] 1"},
		{name: "pairs, spaced", input: "Oslo ; 1.5\n", want: "csv ; [key value] 1"},
	} {
		t.Run(test.name, func(t *testing.T) {
			l, err := Detect([]byte(test.input), true, test.hints)
			if err != nil {
				t.Fatal(err)
			}
			got := fmt.Sprintf("%s %c %v %d", l.Format, l.Delimiter, l.Names, 1+strings.Count(test.input[:l.Start], "\n"))
			if got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestDetectKeepsADamagedRow(t *testing.T) {
	kinds := []*rapid.Generator[string]{
		rapid.StringMatching(`[A-Z][a-z]{3,6}( [a-z]{3})?`),
		rapid.StringMatching(`-?[1-9][0-9]?\.[0-9]`),
		rapid.StringMatching(`[1-9][0-9]{0,2}`),
		rapid.StringMatching(`2026-03-1[0-9] 08:00:0[0-9]`),
	}
	rapid.Check(t, func(t *rapid.T) {
		delimiter := string(rapid.SampledFrom([]byte(tableDelimiters)).Draw(t, "delimiter"))
		columns := append(rapid.SliceOfN(rapid.SampledFrom(kinds), 1, 4).Draw(t, "columns"), kinds[1])
		decimalComma := delimiter != "," && rapid.Bool().Draw(t, "decimalComma")
		lines := make([]string, rapid.IntRange(4, 60).Draw(t, "rows"))
		for i := range lines {
			for _, column := range columns {
				lines[i] += delimiter + column.Draw(t, "cell")
			}
			if lines[i] = lines[i][1:]; decimalComma {
				lines[i] = strings.ReplaceAll(lines[i], ".", ",")
			}
		}
		at := rapid.IntRange(0, 2).Draw(t, "damaged")
		line, cut := lines[at], strings.LastIndex(lines[at], delimiter)
		lines[at] = rapid.SampledFrom([]string{
			line[:cut], line[:cut+1], line + delimiter + "7", line + "x", `"` + line, "garbage",
			strings.Replace(line, delimiter, " ", 1), strings.Replace(line, delimiter, delimiter+delimiter, 1),
		}).Draw(t, "damage")

		top := ""
		mayBeTitle := at == 0 && len(columns) == 2 && lines[0] == line[:cut+1]
		if mayBeTitle || rapid.Bool().Draw(t, "header") {
			top = rapid.SampledFrom([]string{"", "Report\n\n", "Sales, final\nby Ada\n", "# a; b, c\n", "Report" + strings.Repeat(delimiter, len(columns)-1) + "\n"}).Draw(t, "title")
			top += strings.Join([]string{"a", "b", "c", "d", "e"}[:len(columns)], delimiter) + "\n"
		}
		input := top + strings.Join(lines, "\n")
		l, err := Detect([]byte(input), true, Hints{})
		if err != nil || l.Start != len(top) || string(l.Delimiter) != delimiter || len(l.Names) != len(columns) {
			t.Fatalf("%q: got %+v, %v", input, l, err)
		}
	})
}

func TestDetectNotes(t *testing.T) {
	l, err := Detect([]byte("Report\nk,v\na,1\n"), true, Hints{})
	if err != nil || !l.KeyValue || !strings.Contains(l.HeaderNote, `"k,v"`) || len(l.Notes) != 1 || !strings.Contains(l.Notes[0], `"Report"`) {
		t.Errorf("got %+v, %v", l, err)
	}
	l, err = Detect([]byte("a;950\nb;1.234\n"), true, Hints{})
	if err != nil || len(l.Notes) != 1 || !strings.Contains(l.Notes[0], "--decimal-comma") {
		t.Errorf("got %+v, %v", l, err)
	}
}

func TestDetectNotesATotalRow(t *testing.T) {
	for last, noted := range map[string]bool{"Total,,3": true, ",\"GRAND TOTAL:\",3\r\n,,\r\n": true, "Totality,x,3\n": false, "c,total,3\n": false} {
		l, err := Detect([]byte("k,w,v\na,x,1\nb,y,2\n"+last), true, Hints{})
		if err != nil || noted != strings.Contains(strings.Join(l.Notes, ""), "adds up") {
			t.Errorf("%q: got %q, %v", last, l.Notes, err)
		}
	}
}

func TestDetectMark(t *testing.T) {
	for cells, want := range map[string]DecimalMark{
		"1,5": Comma, "1.234,5": Comma, "1.234 1.234.567": Comma, "1.234 12,5": Comma, "0,125": Comma,
		"1,234.50": Point, "1,234,567": Point, "1,234 .5": Point,
		"1,234": UnknownMark, "1.234": UnknownMark, "1,5 1.5": UnknownMark, "01.03.2026": UnknownMark,
		"192.168.100.200": UnknownMark, "a b 1,5": UnknownMark,
		strings.Repeat("7 ", 200) + "1,5": Comma,
	} {
		input := []byte("k,v\n")
		for cell := range strings.FieldsSeq(cells) {
			input = fmt.Appendf(input, "a,%q\n", cell)
		}
		if l, err := Detect(input, true, Hints{}); err != nil || l.Mark != want {
			t.Errorf("%s: got %q, %v, want %q", cells, l.Mark, err, want)
		}
	}
}

func TestDetectMarkAmongSpacedThousands(t *testing.T) {
	for _, cell := range []string{"1 234,5", "1\u00a0234,5", "1\u202f234,5", "1\u2019234,5", "\u22121,5"} {
		if l, err := Detect([]byte("k;w;v\na;b;"+cell+"\n"), true, Hints{}); err != nil || l.Mark != Comma {
			t.Errorf("%q: got %q, %v", cell, l.Mark, err)
		}
	}
}

func TestDetectRefuses(t *testing.T) {
	for input, want := range map[string]string{
		"k\x00,\x00v\x00\n\x00":  "--encoding utf-16le",
		"\x00k\x00,\x00v\x00\n":  "--encoding utf-16be",
		"\x00\x00\x00\x00k,v\n":  "binary",
		"\x7fELF\x02\x01\x00\n":  "binary",
		"PK\x03\x04\x14\x00\x00": "Excel",
		"k,v\ra,1\r":             "carriage return",
	} {
		if _, err := Detect([]byte(input), true, Hints{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", input, err, want)
		}
	}
	if l, err := Detect([]byte("# a\n\n# b\nk,"), false, Hints{}); err == nil {
		t.Errorf("a head with no row passes for an empty input: %+v", l)
	}
	for _, hints := range []Hints{{Format: "xml"}, {Delimiter: '"'}, {Format: JSONL, Delimiter: ','}, {Format: CSV, LogFormat: "%h"}, {Mark: 'x'}} {
		if hints.Validate() == nil {
			t.Errorf("%+v is accepted", hints)
		}
	}
}

func TestLayoutColumn(t *testing.T) {
	l := Layout{Names: []string{"id", "ID", "Host", "a.b[0]", "x", "x"}}
	for _, test := range []struct {
		field field.Field
		want  int
		fails bool
	}{
		{field: byName("ID")[0], want: 1},
		{field: byName("host")[0], want: 2},
		{field: field.Field{Path: []field.Step{{Name: "a"}, {Name: "b"}, {IsIndex: true}}}, want: 3},
		{field: byName("$5")[0], want: 4},
		{field: field.Field{Position: 6}, want: 5},
		{field: field.Field{Position: 7}, want: -1},
		{field: byName("y")[0], want: -1},
		{field: byName("Id")[0], want: -1, fails: true},
		{field: byName("x")[0], want: -1, fails: true},
	} {
		if got, err := l.Column(test.field); got != test.want || (err != nil) != test.fails {
			t.Errorf("%+v: got %d, %v", test.field, got, err)
		}
	}
}

func FuzzDetect(f *testing.F) {
	for _, seed := range []string{"Report,,\n# x\nk,v,2020\n\"a\nb\",1,2\n", "sep=;\nk;v\na;1,5\n", "#a;1\nOslo;1.5", "k\tv\n\"a\t1\n"} {
		f.Add([]byte(seed), uint8(1))
	}
	f.Fuzz(func(t *testing.T, head []byte, flags uint8) {
		hints := Hints{Format: []Format{Auto, Pairs, CSV, TSV}[flags>>1&3], NoHeader: flags&8 != 0, Fields: byName("k")}
		l, err := Detect(bytes.Clone(head), flags&1 != 0, hints)
		if err != nil {
			return
		}
		if l.Start < 0 || l.Start > len(head) || l.KeyValue && len(l.Names) < 2 {
			t.Fatalf("got %+v", l)
		}
		if l.Quoted() {
			if _, end := scanTable(t, tableScanner(t, l, everyColumn(l), kernel.Auto, defaultWindow), head, l.Start, len(head)); end != len(head) {
				t.Fatalf("ended at %d of %d", end, len(head))
			}
		}
	})
}
