package split

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/kernel"
)

const detectedAccessLine = accessTestStart + `"GET / HTTP/1.1" 200 5 "-" "Mozilla/5.0 (X11; KHTML, like Gecko)"` + "\n"

func TestDetectLog(t *testing.T) {
	banner := strings.Repeat("Starting up\n", 12)
	for text, want := range map[string]Format{
		`{"a":1}`:                              JSONL,
		"\n {\"a\":1,\"b\":2}\r\n{}\r\n":       JSONL,
		"{\"a\":\n{\"a\":1}\n":                 JSONL,
		"{\"a\":1}\n{\"a\":12\n{\"a\":1,\"b\"": JSONL,
		"a\":1,\"b\":2}\n{\"a\":1,\"b\":2}\n{\"a\":1,\"b\":2}\n": JSONL,
		banner + "{\"a\":1}\n{\"a\":2}\n":                        JSONL,
		`{"a":` + strings.Repeat("[", 5000):                      JSONL,
		"a=1\na=2\n":                                             Logfmt,
		"msg=\"one, two\"\n":                                     Logfmt,
		"a=1,2 b=3\na=4,5 b=6\n":                                 Logfmt,
		"a=1\tb=2\na=3\tb=4\n":                                   Logfmt,
		"a=1 b=\"open\n":                                         Logfmt,
		"level=info cached\n":                                    Logfmt,
		"Hello, world\n\n" + banner + "a=1 b=2\na=3 b=4\n":       Logfmt,
		"2026-03-01T08:00:00Z app[web.1]: at=info status=200\n":  Logfmt,
		"[2026-03-01] at=info status=200\n":                      Logfmt,
		detectedAccessLine:                                       Access,
		"junk\n" + detectedAccessLine:                            Access,
		"example.com:443 " + detectedAccessLine:                  Access,
		accessTestStart + `"GET /?a=1 b=2 c=3 HTTP/1.1" 200 5`:   Access,

		"":                                   Auto,
		"a,b\n1,2\n":                         Auto,
		"k=v;1.0\nk=w;-2.5\n":                Auto,
		"a=b c=d;1.0\n":                      Auto,
		"[a];1.0\n{b};2.0\n":                 Auto,
		"tags,n\na=b c=d,1\na=c c=e,2\n":     Auto,
		"1,a=b c=d\n2,a=c c=e\n":             Auto,
		"a=b,1\nc=d,2\n":                     Auto,
		"id\ttags\n1\ta=b c=d\n2\ta=b c=e\n": Auto,
		"id,doc\n1,\"{\"\"a\"\":1,\"\"b\"\":2}\"\n": Auto,
		"{\"a\":1}\t5\n{\"a\":2}\t6\n":              Auto,
		"[id],[name]\n1,x\n":                        Auto,
		"url\n/a?b=1\n/a?b=2\n":                     Auto,
		"token\nYQ==\nYWI=\n":                       Auto,
		"id\tline\n1\t" + detectedAccessLine:        Auto,
	} {
		layout, ok, err := detectLog([]byte(text), true, Hints{})
		if err != nil || layout.Format != want || ok != (want != Auto) {
			t.Errorf("%.80q: got %q, %v, %v; want %q", text, layout.Format, ok, err, want)
		}
	}
}

func TestDetectLogRefuses(t *testing.T) {
	for text, want := range map[string]string{
		`[{"a":1},{"a":2}]`:                      `jq -c '.[]'`,
		"[\n{\"a\":1},\n{\"a\":2},\n{\"a\":":     `jq -c '.[]'`,
		"[\n  1,\n  2\n]\n":                      `jq -c '.[]'`,
		"{\n  \"a\": 1\n}\n":                     "pretty-printed",
		"{\r\n\t\"a\": 1\r\n}\r\n{\r\n":          "pretty-printed",
		"{\"rows\": [\n{\"a\":1},\n{\"a\":2},\n": "pretty-printed",
		strings.Repeat("\x00", 99) + "a=1\n":     "copytruncate",
	} {
		if _, err := Detect([]byte(text), true, Hints{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
	long := "[" + strings.Repeat(`{"a":1},`, 9000)
	if _, err := Detect([]byte(long), false, Hints{}); err == nil || !strings.Contains(err.Error(), "JSON array") {
		t.Errorf("an array longer than the head: got %v", err)
	}
}

func TestDetectLogHeedsHints(t *testing.T) {
	for _, c := range []struct {
		text  string
		hints Hints
		want  string
	}{
		{"only prose\n", Hints{Format: Logfmt}, "logfmt []"},
		{"\x00\x00\x00\x00\x00\x00\x00\x00{}\n{\"a\":1}\n", Hints{Format: JSONL}, "jsonl [a]"},
		{"a=1 b=2\n", Hints{LogFormat: "a=$status b=$x"}, "access [status x]"},
		{"", Hints{Format: Access}, "access [ip user time method url path protocol status bytes referer agent]"},
		{"a=1 b=2\n", Hints{Delimiter: ' '}, " []"},
		{"{}\n", Hints{Format: CSV}, " []"},
	} {
		layout, _, err := detectLog([]byte(c.text), true, c.hints)
		if got := fmt.Sprint(layout.Format, " ", layout.Names); err != nil || got != c.want {
			t.Errorf("%q with %+v: got %s, %v; want %s", c.text, c.hints, got, err, c.want)
		}
	}
}

func TestSurvey(t *testing.T) {
	for text, want := range map[string]string{
		"\ufeff" + `{"zones":{"a.b":{"requests":1}},"peers":[{"state":null},2],"in":{},"q\"":1,"q\"":2}` + "\n" +
			`{"peers":[{"state":"up"}]}` + "\n" + `{"cut":`: `zones."a.b".requests=1 peers[0].state=2 peers[1]=1 "in"=1 "q"""=1`,
		"http.status=1 user-id=2 cached\nsome prose\nhttp.status=3 x=1\nhttp.status=4 cu": `http.status=3 "user-id"=1 cached=1 x=1`,
	} {
		layout, err := Detect([]byte(text), false, Hints{})
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, seen := range Survey(layout, []byte(text)) {
			got = append(got, fmt.Sprint(seen.Name, "=", seen.Records))
			result, _ := scanLog(t, logScanner(t, layout, []field.Field{seen.Field}, kernel.Auto), []byte(text[layout.Start:]))
			if !result.Found[0] || !slices.Contains(layout.Names, seen.Name) {
				t.Errorf("%s is not found, or not among %q", seen.Name, layout.Names)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("got %s\nwant %s", got, want)
		}
	}
}

func TestSampleLogs(t *testing.T) {
	for name, want := range map[string]Format{"app.jsonl": JSONL, "app.logfmt": Logfmt, "access.log": Access, "timed.log": Access} {
		text, err := os.ReadFile("../../testdata/samples/" + name)
		if err != nil {
			t.Fatal(err)
		}
		layout, err := Detect(text, true, Hints{})
		if err != nil || layout.Format != want {
			t.Fatalf("%s: got %q, %v", name, layout.Format, err)
		}
		got, causes := scanLog(t, logScanner(t, layout, logFields("time"), kernel.Auto), text)
		if len(got.Rows) != strings.Count(string(text), "\n") || !got.Found[0] {
			t.Errorf("%s: %d rows, time found %v, bad rows %q", name, len(got.Rows), got.Found, causes)
		}
	}
}

func BenchmarkDetectLog(b *testing.B) {
	for name, row := range map[string]string{
		"table":             "2026-03-01T08:00:00Z,web-1,checkout,200,12.5\n",
		"table with a pair": "2026-03-01T08:00:00Z,web-1,tag=checkout,200,12.5\n",
		"jsonl":             `{"time":"2026-03-01T08:00:00Z","host":"web-1","http":{"status":200},"ms":12.5}` + "\n",
		"logfmt":            "time=2026-03-01T08:00:00Z host=web-1 status=200 took=12.5ms\n",
		"access":            detectedAccessLine,
	} {
		head := []byte(strings.Repeat(row, 2000))
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, _, err := detectLog(head, false, Hints{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
