package detect

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/reader/internal/format"
)

// read finds the reading of a whole input, for a query that sums the field it asks for.
func read(name, text string, hints source.Options, asks string) (Reading, error) {
	var needs source.Needs
	if asks != "" {
		needs = source.Needs{Fields: []field.Field{field.Named(asks)}, Questions: []content.Question{content.AskMark}}
	}
	return Read(Preview{Name: name, Head: []byte(text), Whole: true}, hints, needs)
}

func TestTable(t *testing.T) {
	// want is the format, the delimiter, the names and the line where rows start, or else the flag that a refusal names.
	for _, test := range []struct {
		name, input, asks, want string
		hints                   source.Options
	}{
		{name: "empty", input: "\ufeff \n\n", want: "csv , [] 3"},
		{name: "only comments", input: "# a\n# b\n", want: "csv , [] 3"},
		{name: "only a header", input: "k,v", want: "--no-header"},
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
		{name: "one column of words", input: "word\napple\npear;s\nplum\n", want: "--no-header"},
		{name: "one column of numbers", input: "1\n2\n", want: "csv , [$1] 1"},
		{name: "one column of comma numbers", input: "price\n1,5\n2\n2,25\n", want: "csv ; [price] 2"},
		{name: "all text", input: "name,city\nAda,Oslo\nBo,Lima\n", want: "--no-header"},
		{name: "all text, no header", input: "Ada,Oslo\nBo,Lima\nCy,Oslo\n", want: "--no-header"},
		{name: "numbered text", input: "web-1,up\nweb-2,down\n", want: "--no-header"},
		{name: "years", input: "land,2019,2020\nFR,1.5,2\nDE,3,4\n", want: "--no-header"},
		{name: "rows of years", input: "a,2019,2020\nb,2001,2004\n", want: "csv , [$1 $2 $3] 1"},
		{name: "dates as names", input: "land,1/22/20,1/23/20\nFR,0,2\n", want: "csv , [land 1/22/20 1/23/20] 2"},
		{name: "one year", input: "land,2020\nFR,1\n", want: "--no-header"},
		{name: "one year, asked for", input: "land,2020\nFR,1\n", asks: "land", want: "csv , [land 2020] 2"},
		{name: "a value asked for", input: "Oslo,1\nLima,2\n", asks: "Oslo", want: "csv , [Oslo 1] 2"},
		{name: "unnamed index", input: ",name\n0,Ada\n1,Bo\n", want: "--no-header"},
		{name: "trailing delimiter", input: "Report,,\nk,v,\na,1,\n", want: "csv , [k v] 3"},
		{name: "padded title", input: "Report,,\n,,\nk,v,w\na,1,2\n", want: "csv , [k v w] 4"},
		{name: "padded title over text", input: "Report,\nname,city\nAda,Oslo\n", want: "--no-header"},
		{name: "title with numbers", input: "72,\"A, B\"\nk,v,w\na,1,2\n", want: "csv , [k v w] 3"},
		{name: "title with another delimiter", input: "Sales, final\nk;v;w\na;1,5;x\nb;2,5;y\n", want: "csv ; [k v w] 3"},
		{name: "title as wide, asked past", input: "Source,Ada\nk,v\na,1\nb,2\n", asks: "k", want: "csv , [k v] 3"},
		{name: "comments", input: "# by Ada, \"today\n#x,y\nk,v\na,1\n", asks: "v", want: "csv , [k v] 4"},
		{name: "many comments", input: strings.Repeat("# a, b, c\n", 99) + "k\tv\na\t1\n", want: "tsv \t [k v] 101"},
		{name: "header in a comment", input: "# x,y,z\n1,2,3\n", want: "csv , [x y z] 2"},
		{name: "header with a hash", input: "#name,city\nAda,Oslo\nBo,Lima\n", want: "--no-header"},
		{name: "rows with a hash", input: "#f00,1\n#0f0,2\n", want: "csv , [key value] 1"},
		{name: "short second line", input: "k,v,w\nb,1\n", asks: "v", want: "csv , [k v w] 2"},
		{name: "bad value under the header", input: "k,v\na,abc\nb,1\nc,2\n", want: "--skip-lines"},
		{name: "every row too long", input: "k,v\na,1,\nb,2,\n", asks: "k", want: "csv , [k v] 2"},
		{name: "open quote", input: "k,v\na,1\n\"b,1\nc,2\n", want: "csv , [k v] 2"},
		{name: "short first row", input: "a,1\nb,2,3\nc,4,5\n", want: "csv , [$1 $2 $3] 1"},
		{name: "sparse first row", input: "a,,\nb,2,3\nc,4,5\n", want: "--skip-lines"},
		{name: "bad first value", input: "a,x,1\nb,2,3\nc,4,5\n", want: "--no-header"},
		{name: "only a header, asked for", input: "k,v", asks: "v", want: "csv , [k v] 1"},
		{name: "all text, asked for", input: "name,city\nAda,Oslo\n", asks: "city", want: "csv , [name city] 2"},
		{name: "years and a word", input: "land,total,2019\nFR,1.5,2\n", want: "csv , [land total 2019] 2"},
		{name: "missing values first", input: "a,NULL,\nb,2,3\n", want: "csv , [$1 $2 $3] 1"},
		{name: "numbers as names", input: "host,50,90\na,1.5,2.5\n", want: "--no-header"},
		{name: "durations", input: "a,12ms\nb,15ms\n", want: "csv , [$1 $2] 1"},
		{name: "addresses under a name", input: "ip,user\n192.0.2.1,ann\n", want: "csv , [ip user] 2"},
		{name: "two headers", input: "Source,Ada\nk,v\na,1\nb,2\n", want: "--skip-lines"},
		{name: "header with an empty cell too many", input: "k,v,\na,1\nb,2\n", want: "csv , [k v] 2"},
		{name: "told of a header", input: "1,2\n3,4\n", hints: source.Options{Header: true}, want: "csv , [1 2] 2"},
		{name: "told the names", input: "a,b\nc,d\n", hints: source.Options{Columns: []string{"k", "v"}}, want: "csv , [k v] 1"},
		{name: "told the names it has", input: "K,V\na,1\n", hints: source.Options{Columns: []string{"k", "v"}}, want: "csv , [K V] 2"},
		{name: "told other names", input: "x,y\na,1\n", hints: source.Options{Columns: []string{"k", "v"}}, want: "--header"},
		{name: "told to rename", input: "x,y\na,1\n", hints: source.Options{Header: true, Columns: []string{"k", "v"}}, want: "csv , [k v] 2"},
		{name: "told to skip", input: "x,y\n9,9\nk,v\na,1\n", hints: source.Options{SkipLines: 2}, want: "csv , [k v] 4"},
		{name: "told of comments", input: "%a;b;c\nk,v\n%\"\na,1\n", hints: source.Options{Comment: "%"}, want: "csv , [k v] 3"},
		{name: "told of no header", input: "k,v\na,1\n", hints: source.Options{NoHeader: true}, want: "csv , [key value] 1"},
		{name: "told the delimiter", input: "k v\na,b 1\n", hints: source.Options{Delimiter: ' '}, want: "csv   [k v] 2"},

		{name: "pairs", input: "\nOslo;1.5\r\nWashington, D.C.;-2", want: "1brc ; [key value] 2"},
		{name: "pairs with odd keys", input: "a=b c=d;1.0\n{\"x\x00;2.0\n\"open;3.0\n", want: "1brc ; [key value] 1"},
		{name: "pairs with comments", input: "# a;b\n#c\n#general;1.0\nOslo;1.5\n", want: "1brc ; [key value] 3"},
		{name: "pairs with a header", input: "Title\nstation;temperature\nOslo;1.5\nLima;2\n", want: "1brc ; [station temperature] 3"},
		{name: "pairs with no separator first", input: "Oslo 1.0\nOslo;1.5\n", want: "1brc ; [key value] 1"},
		{name: "pairs with no value first", input: "Oslo;\nLima;1.5\n", want: "--no-header"},
		{name: "pairs with a word first", input: "Oslo;abc\nOslo;1.5\n", want: "--no-header"},
		{name: "pairs with a typo first", input: "Oslo;1.x\nLima;1.5\n", want: "--no-header"},
		{name: "pairs with a failed formula first", input: "Oslo;#DIV/0!\nLima;1.5\n", want: "--no-header"},
		{name: "pairs with a remark first", input: "Oslo;about 1.5\nLima;1.5\n", want: "--no-header"},
		{name: "pairs with a word second", input: "Oslo;1.5\nLima;abc\n", want: "1brc ; [key value] 1"},
		{name: "pairs with a long row first", input: "Oslo;1.5;2\nLima;1\nRome;2\n", want: "1brc ; [key value] 1"},
		{name: "pairs with a header in mixed case", input: "City;degrees\nLima;1.5\n", want: "1brc ; [City degrees] 2"},
		{name: "pairs with a header in German", input: "Ort;Wert\nLima;1.5\nOrt;Wert\nOslo;1\n", want: "1brc ; [Ort Wert] 2"},
		{name: "pairs with a header that is asked for", input: "Ort;wert\nLima;1.5\n", asks: "ort", want: "1brc ; [Ort wert] 2"},
		{name: "pairs under a padded title", input: "Title;\nOslo;1.5\nLima;2\n", want: "--no-header"},
		{name: "pairs under padded titles and a gap", input: "Wetter;\nvon Ada;\n;\nOslo;1.5\nLima;2\n", want: "--no-header"},
		{name: "pairs that recur under a padded title", input: "Wetter;\n" + strings.Repeat("Oslo;1.5\nOslo;2\n", 5), want: "--no-header"},
		{name: "pairs with no value first, then a gap", input: "Oslo;\n\nLima;2\nOslo;1.5\n", want: "1brc ; [key value] 1"},
		{name: "pairs with a trailing delimiter", input: "Oslo;1.5;\nLima;2;\n", want: "csv ; [key value $3] 1"},
		{name: "spaced thousands", input: "a;1\u00a0234,5\nb;\u22122\u202f000\n", want: "1brc ; [key value] 1"},
		{name: "pairs, declared", input: "sep=;\nOslo;1.5\n", want: "csv ; [key value] 2"},
		{name: "pairs, quoted", input: "\"Oslo\";1.5\nLima;2\n", want: "csv ; [key value] 1"},
		{name: "pairs, spaced", input: "Oslo ; 1.5\n", want: "csv ; [key value] 1"},
	} {
		t.Run(test.name, func(t *testing.T) {
			r, err := read("in.csv", test.input, test.hints, test.asks)
			l := r.Layout
			got := fmt.Sprintf("%s %c %v %d", l.Format, l.Delimiter, l.Names, 1+strings.Count(test.input[:l.Start], "\n"))
			if err != nil && strings.HasPrefix(test.want, "--") && strings.Contains(err.Error(), test.want) {
				return
			}
			if got != test.want || err != nil {
				t.Errorf("got %q, %v; want %q", got, err, test.want)
			}
		})
	}
}

const (
	accessStart = `192.0.2.1 - - [01/Mar/2026:08:00:00 +0000] `
	accessLine  = accessStart + `"GET / HTTP/1.1" 200 5 "-" "Mozilla/5.0 (X11; KHTML, like Gecko)"` + "\n"
)

func TestLog(t *testing.T) {
	banner := strings.Repeat("Starting up\n", 12)
	for text, want := range map[string]format.Format{
		`{"a":1}`:                              format.JSONL,
		"\n {\"a\":1,\"b\":2}\r\n{}\r\n":       format.JSONL,
		"{\"a\":\n{\"a\":1}\n":                 format.JSONL,
		"{\"a\":1}\n{\"a\":12\n{\"a\":1,\"b\"": format.JSONL,
		"a\":1,\"b\":2}\n{\"a\":1,\"b\":2}\n{\"a\":1,\"b\":2}\n": format.JSONL,
		banner + "{\"a\":1}\n{\"a\":2}\n":                        format.JSONL,
		`{"a":` + strings.Repeat("[", 5000):                      format.JSONL,
		"a=1\na=2\n":                                             format.Logfmt,
		"msg=\"one, two\"\n":                                     format.Logfmt,
		"a=1,2 b=3\na=4,5 b=6\n":                                 format.Logfmt,
		"a=1\tb=2\na=3\tb=4\n":                                   format.Logfmt,
		"a=1 b=\"open\n":                                         format.Logfmt,
		"level=info cached\n":                                    format.Logfmt,
		"Hello, world\n\n" + banner + "a=1 b=2\na=3 b=4\n":       format.Logfmt,
		"2026-03-01T08:00:00Z app[web.1]: at=info status=200\n":  format.Logfmt,
		"[2026-03-01] at=info status=200\n":                      format.Logfmt,
		accessLine:                                               format.Access,
		"junk\n" + accessLine:                                    format.Access,
		"example.com:443 " + accessLine:                          format.Access,
		accessStart + `"GET /?a=1 b=2 c=3 HTTP/1.1" 200 5`:       format.Access,

		"":                                   "",
		"a,b\n1,2\n":                         "",
		"k=v;1.0\nk=w;-2.5\n":                "",
		"a=b c=d;1.0\n":                      "",
		"[a];1.0\n{b};2.0\n":                 "",
		"tags,n\na=b c=d,1\na=c c=e,2\n":     "",
		"1,a=b c=d\n2,a=c c=e\n":             "",
		"a=b,1\nc=d,2\n":                     "",
		"id\ttags\n1\ta=b c=d\n2\ta=b c=e\n": "",
		"id,doc\n1,\"{\"\"a\"\":1,\"\"b\"\":2}\"\n": "",
		"{\"a\":1}\t5\n{\"a\":2}\t6\n":              "",
		"[id],[name]\n1,x\n":                        "",
		"url\n/a?b=1\n/a?b=2\n":                     "",
		"token\nYQ==\nYWI=\n":                       "",
		"id\tline\n1\t" + accessLine:                "",
	} {
		r, err := Read(Preview{Name: "in", Head: []byte(text), Whole: true}, source.Options{}, source.Needs{Explore: true})
		got := r.Layout.Format
		if r.Layout.IsTable() || got == format.Lines {
			got = ""
		}
		if err != nil || got != want {
			t.Errorf("%.80q: got %q, %v; want %q", text, r.Layout.Format, err, want)
		}
	}
}

func TestPlainTextIsNoTable(t *testing.T) {
	for text, want := range map[string]format.Format{
		"worker started on port 80\n":                             format.Lines,
		"apple\npear\nplum\n":                                     format.Lines,
		"Hello, world\nstarting\nslow, so slow, again\nstopped\n": format.Lines,
		strings.Repeat("2026-03-01 08:00:00,120 INFO up\n", 3):    format.App,
		"1\n2\n3\n":  format.CSV,
		"ms\n1\n2\n": format.CSV,
		"a,1\n":      format.CSV,
	} {
		if r, err := read("in.log", text, source.Options{}, ""); err != nil || r.Layout.Format != want {
			t.Errorf("%q: got %q, %v; want %q", text, r.Layout.Format, err, want)
		}
	}
	if r, err := read("in.log", "word\napple\n", source.Options{}, "word"); err != nil || !r.Layout.Header {
		t.Errorf("a column that the query names: got %+v, %v", r, err)
	}
}

func TestNotes(t *testing.T) {
	r, err := read("in", "Report\nk,v\na,1\n", source.Options{}, "")
	if err != nil || !r.KeyValue || len(r.Notes) != 2 || !strings.Contains(r.Notes[0], `"k,v"`) || !strings.Contains(r.Notes[1], `"Report"`) {
		t.Errorf("got %+v, %v", r, err)
	}
	if r, err = read("in", "k,v\na,1\n", source.Options{}, "v"); err != nil || len(r.Notes) > 0 {
		t.Errorf("a header that the query names: got %+v, %v", r, err)
	}
}

func TestMark(t *testing.T) {
	for cells, want := range map[string]byte{
		"1,5": ',', "1.234,5": ',', "1.234 1.234.567": ',', "1.234 12,5": ',', "0,125": ',', "1\u2019234,5": ',', "\u22121,5": ',',
		"1,234.50": '.', "1,234,567": '.', "1,234 .5": '.', "1,5 1.5": '.',
		"1,234": 0, "1.234": 0, "01.03.2026": 0, "192.168.100.200": 0,
		strings.Repeat("7 ", 200) + "1,5": ',',
	} {
		var text strings.Builder
		text.WriteString("other,v\n")
		for cell := range strings.FieldsSeq(cells) {
			text.WriteString(`"x,y","` + cell + "\"\n")
		}
		if r, err := read("in", text.String(), source.Options{}, "v"); err != nil || r.Columns[0].Mark != want {
			t.Errorf("%s: got %+v, %v, want %q", cells, r.Columns, err, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"\x00\x00\x00\x00k,v\n":                  "binary",
		"\x7fELF\x02\x01\x00\n":                  "binary",
		`[{"a":1},{"a":2}]`:                      `jq -c '.[]'`,
		"[\n{\"a\":1},\n{\"a\":2},\n{\"a\":":     `jq -c '.[]'`,
		"[\n  1,\n  2\n]\n":                      `jq -c '.[]'`,
		"{\n  \"a\": 1\n}\n":                     "pretty-printed",
		"{\"rows\": [\n{\"a\":1},\n{\"a\":2},\n": "pretty-printed",
		strings.Repeat("\x00", 99) + "a=1\n":     "copytruncate",
		"w;v\n2,50;48.137\n":                     "--decimal-point",
	} {
		if _, err := read("in", text, source.Options{}, "v"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
	if r, err := Read(Preview{Head: []byte("# a\n\n# b\nk,")}, source.Options{}, source.Needs{}); err == nil {
		t.Errorf("a head with no row passes for an empty input: %+v", r)
	}
	for _, hints := range []source.Options{{Format: "xml"}, {Delimiter: '"'}, {Format: string(format.JSONL), Delimiter: ','}, {Format: string(format.CSV), LogFormat: "%h"}, {Mark: 'x'}, {SkipLines: -1}, {LogFormat: "%J"}} {
		if Validate(hints) == nil {
			t.Errorf("%+v is accepted", hints)
		}
	}
}

func TestNamesOfALog(t *testing.T) {
	for text, want := range map[string]string{
		"\ufeff" + `{"zones":{"a.b":{"requests":1}},"peers":[{"state":null},2],"in":{},"q\"":1}` + "\n" + `{"cut":`: `zones."a.b".requests peers[0].state peers[1] "in" "q"""`,
		"http.status=1 user-id=2 cached\nsome prose\nhttp.status=3 x=1\nhttp.status=4 cu":                           `http.status "user-id" cached x`,
		accessLine: "ip user time method url path protocol status bytes referer agent",
	} {
		r, err := Read(Preview{Head: []byte(text)}, source.Options{}, source.Needs{})
		if got := strings.Join(r.Layout.Names, " "); err != nil || got != want {
			t.Errorf("got %s, %v\nwant %s", got, err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{"Report,,\n# x\nk,v,2020\n\"a\nb\",1,2\n", "sep=;\nk;v\na;1,5\n", "#a;1\nOslo;1.5", "k\tv\n\"a\t1\n", "k=1\n{}\n" + accessLine} {
		f.Add([]byte(seed), uint8(1))
	}
	f.Fuzz(func(t *testing.T, head []byte, flags uint8) {
		hints := source.Options{Format: []string{"", "1brc", "csv", "tsv"}[flags>>1&3], NoHeader: flags&8 != 0, SkipLines: int(flags >> 4 & 1)}
		if flags&32 != 0 {
			hints.Comment = "#"
		}
		if flags&64 != 0 {
			hints.Columns = []string{"k", "v"}
		}
		needs := source.Needs{Fields: []field.Field{field.Named("k")}, Questions: []content.Question{content.AskMark}, Explore: flags&128 != 0}
		r, err := Read(Preview{Head: bytes.Clone(head), Whole: flags&1 != 0}, hints, needs)
		if l := r.Layout; err == nil && (l.Start < 0 || l.Start > len(head)) {
			t.Fatalf("got %+v", l)
		}
	})
}

func BenchmarkRead(b *testing.B) {
	for name, text := range map[string]string{
		"table":  "time,host,service,status,ms\n" + strings.Repeat("2026-03-01T08:00:00Z,web-1,checkout,200,12.5\n", 100),
		"jsonl":  strings.Repeat(`{"time":"2026-03-01T08:00:00Z","host":"web-1","http":{"status":200},"ms":12.5}`+"\n", 100),
		"logfmt": strings.Repeat("time=2026-03-01T08:00:00Z host=web-1 status=200 ms=12.5\n", 100),
		"access": strings.Repeat(accessLine, 100),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := read("in", text, source.Options{}, "ms"); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
