package aggregate_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/merge"
	"github.com/rowfold/rowfold/merge/render"
	"github.com/rowfold/rowfold/reader"
)

// answerOf returns the rows of a result with | between them, or its error after a !.
func answerOf(q aggregate.Query, o merge.Options, text string, read ...reader.Options) string {
	partial, err := aggregate.Fold(q, "in.csv", []byte(text))
	if len(read) > 0 {
		partial, err = aggregate.FoldReader(q, "in.csv", strings.NewReader(text), read[0])
	}
	if err != nil {
		return "!" + err.Error()
	}
	result, err := merge.Finish(partial, o)
	if err != nil {
		return "!" + err.Error()
	}
	var out bytes.Buffer
	if _, err := render.Write(&out, result, render.Options{Format: render.CSV}); err != nil {
		return "!" + err.Error()
	}
	_, rows, _ := strings.Cut(strings.TrimSpace(out.String()), "\n")
	return strings.ReplaceAll(rows, "\n", "|")
}

// expectAnswer takes an answer, or a ! and some part of an error.
func expectAnswer(t *testing.T, want string, q aggregate.Query, o merge.Options, text string, read ...reader.Options) {
	t.Helper()
	got := answerOf(q, o, text, read...)
	part, isError := strings.CutPrefix(want, "!")
	isThatError := isError && strings.HasPrefix(got, "!") && strings.Contains(got, part)
	if got != want && !isThatError {
		t.Errorf("%q %q %q %+v of %q: got %q, want %q", q.By, q.Stats, q.Where, o, text, got, want)
	}
}

// columnOf makes a table whose field v has cells that are given with | between them.
func columnOf(cells string) string {
	text := []byte("id,v\n")
	for i, cell := range strings.Split(cells, "|") {
		text = fmt.Appendf(text, "%d,\"%s\"\n", i+1, cell)
	}
	return string(text)
}

func TestSortsAreRightOrRefused(t *testing.T) {
	q := aggregate.Query{By: []string{"v"}, Stats: []string{"max(id)"}}
	for cells, want := range map[string]string{
		"10%|5%|100%": "!figures", "$10.00|$5.00|$100.00": "!figures", "-$5|-$7": "!figures", "USD 950|USD 1000": "!figures", "5 €|1.250 €": "!figures",
		"900M|1.5G|20K|0": "!figures", "900M|100G": "!figures", "2y10d|5d|45m": "!figures", "v1.10.0|v1.9.0": "!figures", "1.10.0|1.9.0-rc1|latest": "!figures",
		"125:10|25:10": "!figures", "5-9|10-14": "!figures", "(5)|10": "!figures", "12 kg|5 kg": "!figures", "25:10|1:02:03": "!minutes or hours",
		"900 Mbps|1000 Mbps": "!figures", "9 months|10 years": "!figures", "9 days ago|10 days ago": "!figures",
		"01/2026|12/2025": "!time(x, FORMAT)", "Jan-26|Dec-25": "!time(x, FORMAT)", "Dec 31|Feb 1": "!time(x, FORMAT)", "Q1 2026|Q4 2025": "!time(x, FORMAT)",
		"10|9|?": "!--null", "10|9|#DIV/0!": "!--null", "10|9|100|7|TBD": "!--null",

		"10|#N/A|9": "3 1 2", `10|\N|9`: "3 1 2", "10|<none>|9": "3 1 2", "10s|None|9s": "3 1 2",
		"10.0.0.0/8|192.0.0.0/8|9.0.0.0/8": "3 1 2", "10.0.0.1:443|10.0.0.1:80|9.0.0.1:80|[::1]:80|10.0.0.1": "3 5 2 1 4",
		"web-9|web-10": "2 1", "/items/9|/items/10": "2 1", "9fa9c2d1|10a9c2d1": "2 1", "10|9|abc": "1 2 3", "9|10s|10.0.0.1": "3 2 1", "9 Oak Lane|10 Elm Road": "2 1",
		"5xx|2xx|other": "2 1 3", "2026-Q1|2025-Q4": "2 1", "2026-W05|2026-W01": "2 1", "20%|10%": "2 1", "65+|0-17|18-64": "2 3 1", "Jan-26": "1",
		"404 Not Found|200 OK": "2 1", "HTTP/2|HTTP/1.1": "2 1", "2 - Med|1 - Low": "2 1", "201 Created|200 OK": "2 1",
	} {
		if want[0] != '!' {
			var rows []string
			for id := range strings.FieldsSeq(want) {
				rows = append(rows, strings.Split(cells, "|")[id[0]-'1']+","+id)
			}
			want = strings.Join(rows, "|")
		}
		expectAnswer(t, want, q, merge.Options{Sort: "v"}, columnOf(cells))
		if listed := answerOf(q, merge.Options{}, columnOf(cells)); listed[0] == '!' {
			t.Errorf("a plain listing of %s is refused: %s", cells, listed)
		}
	}
	for _, o := range []merge.Options{{Desc: true}, {Top: 1}} {
		expectAnswer(t, "!time(x", q, o, columnOf("12/31/2025|01/02/2026"))
	}
	expectAnswer(t, "2,1", q, merge.Options{Pivot: "v"}, columnOf("12/31/2025|01/02/2026"))
	expectAnswer(t, "2,1", q, merge.Options{Pivot: "v"}, columnOf("5%|10%"))
	expectAnswer(t, "5%,1", q, merge.Options{Sort: "2", Top: 1}, columnOf("5%|10%"))
}

func TestFiltersAreRightOrRefused(t *testing.T) {
	for _, c := range [][3]string{
		{"v >= 'v1.9.0'", "v1.10.0", "!v1.9.0"}, {"v >= 'Feb-26'", "Jan-26", "!Feb-26"}, {"v >= 'Feb 1'", "Jan 5", "!Feb 1"},
		{"v > 'USD 950'", "USD 1000", "!USD 950"}, {"v > 'Q1 2026'", "Q4 2025", "!Q1 2026"}, {"v < lower('V1.10.0' || substr(v, 99))", "v1.9.0", "!no order"},
		{"v >= 'web-2'", "web-1|web-3", "1"}, {"v > '$6'", "$7", "!replace("},

		{"v >= 'warn'", "[ERROR]", "!level(x)"}, {"v >= 'error'", "unknown", "!level(x)"}, {"v >= 'critical'", "high|low", "!level(x)"}, {"v >= 'warn'", "ERROR|-|info", "1"},

		{"v not in ('10.0.0.0/8')", "10.0.0.5/32|10.0.0.5/24|11.0.0.0/16|web", "2"}, {"v != '10.0.0.0/8'", "10.2.0.0/16", "!inside"},
		{"v in ('10.0.0.0/8', '10.2.0.0/16')", "10.2.0.0/16|0.0.0.0/0", "1"}, {"subnet(v, 24) = '10.0.0.0/8'", "10.1.1.1", "!inside"},
		{"v != '10.0.0.0/8'", "10.1.1.1, 8.8.8.8", "!not one IP"}, {"v != '10.0.0.0/8'", "10.1.1.1.443", "!not one IP"}, {"v != '::/64'", "::1, ::2", "!not one IP"},
		{"v = '10/8'", "10.1.1.1", "!not a network"}, {"v = '10/8'", "10/8|10/9", "1"}, {"v = '10.0.0.*'", "10.0.0.1", "!not a network"},
		{"v = '10.0.0.0/255.0.0.0'", "10.0.0.1", "!not a network"}, {"v in ('10.0.0.0/8,9.0.0.0/8')", "10.0.0.1", "!not a network"},

		{"v != '1/2/2026'", "1/2/2026 10:00", "!time(x"}, {"v = '1/2/2026'", "01/02/2026", "!time(x"}, {"v = '1/2/2026'", "1/2/2026|1/12/2026", "1"},
		{"v < '2027'", "1772352000", "!'2027-01'"}, {"v < '2027'", "1772352000123", "!'2027-01'"}, {"v < '2027'", "2026|99999", "1"}, {"v < '2027-01'", "1772352000", "1"},

		{"v != 'id'", "5|6", `!"id"`}, {"v != 'id'", "id|name", "1"}, {"v != 'true'", "TRUE|FALSE|True", "1"}, {"v in ('FALSE', 'x')", "false|true", "1"},
	} {
		expectAnswer(t, c[2], aggregate.Query{Stats: []string{"count"}, Where: c[0]}, merge.Options{}, columnOf(c[1]))
	}
	expectAnswer(t, "!'warn'", aggregate.Query{By: []string{"v"}}, merge.Options{Having: "v = 'WARNING'"}, columnOf("warn|info"))
	expectAnswer(t, "1601", aggregate.Query{Stats: []string{"sum(replace(v, '[$%]', '') + 0)"}}, merge.Options{}, columnOf("$1250.50|$1,250.50|-$900.00"), reader.Options{Mark: '.'})
}

func TestMissingWordsAmongValues(t *testing.T) {
	for cells, want := range map[string]string{
		"5s|NA|10s": "2", "5KB|-|1 MiB": "2", "TRUE|NA|FALSE": "2", "9:30|NA": "1", `1|\N|#N/A|None|2`: "2", "2026-03-01|NaT": "1", "DE|NA|None": "3", "5s|NA|soon": "3",
	} {
		expectAnswer(t, want, aggregate.Query{Stats: []string{"count(v)"}}, merge.Options{}, columnOf(cells))
	}
}

func TestDecimalMarksOfSizesAndDurations(t *testing.T) {
	for function, unit := range map[string]string{"size": "B", "ms": "ms"} {
		q := aggregate.Query{Stats: []string{"sum(" + function + "(t))"}}
		text := "k;t;p\na;1.250 " + unit + ";1,5\nb;900 " + unit + ";2,5\n"
		expectAnswer(t, "!--decimal-comma", q, merge.Options{}, text)
		expectAnswer(t, "901.75", q, merge.Options{}, text+"c;0.5 "+unit+";1\n")
		expectAnswer(t, "2150.5", q, merge.Options{}, text+"c;0,5 "+unit+";1\n", reader.Options{Mark: ','})
	}
}

func TestExtremesOfMeasuresNameTheirFunction(t *testing.T) {
	for cells, want := range map[string]string{"5s|10s": "!ms(", "5KB|1MB": "!size(", "9:30|10:00": "!time(x", "10.0.0.1": "!--top 1"} {
		expectAnswer(t, want, aggregate.Query{Stats: []string{"max(v)"}}, merge.Options{}, columnOf(cells))
	}
}

func TestFiltersTakeWhatALogShows(t *testing.T) {
	const app = "2026-03-01 08:00:00 INFO a\n2026-03-01 08:00:01 WARNING b\n2026-03-01 08:00:02 ERROR c\n"
	const access = `192.0.2.7 - - [01/Mar/2026:08:00:00 +0000] "GET / HTTP/1.1" 200 5 "-" "curl"
192.0.2.7 - - [01/Mar/2026:08:00:00 +0000] "GET / HTTP/1.1" 404 5 "https://example.com/" "curl"
192.0.2.7 - - [01/Mar/2026:08:00:00 +0000] "GET / HTTP/1.1" 502 5 "-" "curl"
`
	for _, c := range []struct{ where, text, want string }{
		{"level ~ 'ERROR|WARN'", app, "2"}, {"level !~ 'INFO'", app, "2"}, {"level ~ '^WARNING$'", app, "1"},
		{"lower(level) = 'warning'", app, "1"}, {"upper(level) in ('WARNING', 'ERROR')", app, "2"},
		{"referer = '-'", access, "2"}, {"referer != '-'", access, "1"}, {"referer not in ('-', 'x')", access, "1"},
		{"status in ('4xx', '5xx')", access, "2"}, {"status != '2xx'", access, "2"},
		{"level = 'error'", `{"level":50}` + "\n", "!compare with the number"},
	} {
		expectAnswer(t, c.want, aggregate.Query{Where: c.where}, merge.Options{}, c.text, reader.Options{Format: map[string]string{app: "app"}[c.text]})
	}
}
