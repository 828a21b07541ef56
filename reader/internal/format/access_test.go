package format

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/logtext"
	"github.com/rowfold/rowfold/reader/internal/format/internal/logformat"
)

const accessTestStart = `192.0.2.1 - - [01/Mar/2026:08:00:00 +0000] `

func TestAccessLog(t *testing.T) {
	layout := Layout{Format: Access}
	checkLogCases(t, layout, logFields("ip", "user", "Time", "status", "bytes", "referer", "agent", "other"), []logCase{
		{line: `2001:db8::1 - Ann Lee [t z] "GET / HTTP/1.1" 200 5 "https://example.com/" "curl/8 (x)"`, cells: "2001:db8::1|Ann Lee|t z|200|5|https://example.com/|curl/8 (x)|"},
		{line: `- - - [t] "-" - - "-" "-"`, cells: "||t||0|||"},
		{line: `h - - [t] "-" 304 -`, cells: "h||t|304|0|||"},
		{line: `h - - [t] "-" 200 5 1234 extra`, cells: "h||t|200|5|||"},
		{line: `h - - [t] "-" 200 5 "r" "a" "-" rt=0.1`, cells: "h||t|200|5|r|a|"},
		{line: `h - - [t] "-" 200 5 "r"`, cells: "h||t|200|5|r||"},
		{line: `h - - [t] "-" 200 5 "r" "Mozil`, cells: "h||t|200|5|r||"},
		{line: `h - - [t] "-" 200 5 "\" \"\\" "a \x22b\x22 \xC3\xA9"`, cells: `h||t|200|5|" "\|a "b" é|`},
		{line: `h - - [t] "GET / HTTP/1.1" 200`, cause: "--log-format"},
		{line: `h - - [t] "GET / HTTP/1.1" OK 5`, cause: "--log-format"},
		{line: `example.com:80 h - - [t] "-" 200 5`, cause: "--log-format"},
		{line: `Mar  1 08:00:00 web1 nginx: h - - [t] "-" 200 5`, cause: "--log-format"},
		{line: `access.log:192.0.2.1 - - [t] "-" 200 5`, cause: "--log-format"},
		{line: `web - h - - [t] "-" 200 5`, cause: "--log-format"},
		{line: `h  -  "" [t]  "-"  200   5`, cells: "h||t|200|5|||"},
		{line: `upstream timed out`, cause: "common or combined"},
		{line: "\x00\x00\x00\x00" + `h - - [t] "-" 200 5`, cause: "copytruncate"},
	})

	requests := []logCase{
		{line: `GET /a?b=1?c HTTP/1.1`, cells: "GET|/a?b=1?c|/a|HTTP/1.1"},
		{line: `GET /a b c HTTP/2.0`, cells: "GET|/a b c|/a b c|HTTP/2.0"},
		{line: `GET /a\"b\x22 HTTP/3`, cells: `GET|/a"b"|/a"b"|HTTP/3`},
		{line: `GET /a"b HTTP/1.0`, cells: `GET|/a"b|/a"b|HTTP/1.0`},
		{line: `GET /old`, cells: "GET|/old|/old|"},
		{line: `GET HTTP/1.1`, cells: "GET|||HTTP/1.1"},
		{line: `OPTIONS * HTTP/1.0`, cells: "OPTIONS|*|*|HTTP/1.0"},
		{line: `-`, cells: "|||"},
		{line: ``, cells: "|||"},
		{line: `\x16\x03\x01 \x00`, cells: "|||"},
	}
	for i := range requests {
		requests[i].line = accessTestStart + `"` + requests[i].line + `" 400 0 "?" "-"`
	}
	checkLogCases(t, layout, logFields("method", "url", "path", "protocol"), requests)
}

var accessFormatCases = []struct {
	format, fields string
	cases          []logCase
}{
	{`$mon $day $clock $level  $msg`, "day level msg", []logCase{
		{line: `Mar  1 08:00:00 INFO  two  words`, cells: "1|INFO|two  words"},
		{line: `Mar 11 08:00:00 ERROR one`, cells: "11|ERROR|one"},
	}},
	{`%{begin:%F %T}t %{end:%F %T}t %X %b`, "time end_time connection_status bytes", []logCase{
		{line: `2026-03-01 08:00:00 2026-03-01 08:00:05 - -`, cells: "2026-03-01 08:00:00|2026-03-01 08:00:05|-|0"},
	}},
	{`$remote_addr $status rt=$request_time "$upstream_response_time"`, "ip request_time upstream_response_time", []logCase{
		{line: `h 200 rt=0.250 "0.100, 0.125 : 0.2"`, cells: "h|0.250|0.425"},
		{line: `h 200 rt=0.250 "-, 9.999, 0.001" more`, cells: "h|0.250|10.000"},
		{line: `h 200 rt=0.250 "- : -"`, cells: "h|0.250|"},
		{line: `h 200 rt=0.250 "1, x"`, cells: "h|0.250|1, x"},
		{line: `h 200 0.250 "-"`, cause: `where " rt=" should be`},
		{line: `h 200 rt=0.250 "0.1`, cause: "ends short of upstream_response_time"},
		{line: `h ok rt=0.250 "-"`, cause: `status is "ok"`},
	}},
	{`$time_local $upstream_addr $upstream_response_time $request $status $http_user_agent`, "time upstream_addr upstream_response_time path agent", []logCase{
		{line: `01/Mar/2026:08:00:00 +0100 a:80, b:80 : c:80 0.1, 0.02 : 3 GET /x?y HTTP/1.1 200 two words`, cells: "01/Mar/2026:08:00:00 +0100|a:80, b:80 : c:80|3.12|/x|two words"},
	}},
	{`$remote_addr:$remote_port $scheme://$host$uri$is_args$args ${msec}s`, "ip remote_port host path query time", []logCase{
		{line: `2001:db8::1:443 https://example.com/a/b?c=/d 1772352000.125s`, cells: "2001:db8::1|443|example.com|/a/b|?c=/d|1772352000.125"},
		{line: `192.0.2.1:80 http://example.com/ 1772352000.125s`, cells: "192.0.2.1|80|example.com|/||1772352000.125"},
	}},
	{"log_format main escape=none '$status|$request_uri|' # what was asked\n\t\"$bytes_sent \\\"$http_x_note\\\" $request_time\";", "path bytes http_x_note request_time", []logCase{
		{line: `200|/a\n?b|5 "say "hi", \" 0.5`, cells: `/a\n|5|say "hi", \|0.5`},
		{line: `200|/a|5`, cells: "/a|5||"},
		{line: `200|/a|5 note`, cause: "should be"},
	}},
	{`LogFormat "%v %h %t \"%r\" %s %>s %O \"%!200{User-agent}i\" %D 100%%" timed`, "server_name time original_status status bytes agent duration_us", []logCase{
		{line: `example.com h [t z] "GET / HTTP/1.1" 302 200 9 "a \"b\"" 1500 100%`, cells: `example.com|t z|302|200|9|a "b"|1500`},
	}},
	{`%{%F %T}t.%{msec_frac}t %{%z}t %m\t%U%q\t%{ms}T`, "time method path query duration_ms", []logCase{
		{line: "2026-03-01 08:00:00.125 +0100 GET\t/a?b\t12", cells: "2026-03-01 08:00:00.125 +0100|GET|/a|?b|12"},
	}},
}

func TestAccessLogFormats(t *testing.T) {
	for _, c := range accessFormatCases {
		checkLogCases(t, Layout{Format: Access, LogFormat: c.format}, logFields(strings.Fields(c.fields)...), c.cases)
	}
}

// plainAccess cuts every line with the general parser, and its variables with plain string functions.
func plainAccess(format *logformat.Format, fields []logformat.Field) logOracle {
	return func(line string) ([]*string, bool) {
		spans, err := format.Match(nil, []byte(line))
		cells := make([]*string, len(fields))
		for i, f := range fields {
			if f.Variable >= len(spans) {
				continue
			}
			cell := plainAccessPart(line[spans[f.Variable].Start:spans[f.Variable].End], f.Part)
			if v := format.Variables[f.Variable]; v.IsSize && cell == "-" {
				cell = "0"
			} else if slices.Contains(v.Missing, cell) && !v.IsSize {
				cell = ""
			} else if format.Escaped && f.Part != logformat.Sum {
				cell = string(logtext.Unescape(nil, []byte(cell)))
			}
			cells[i] = &cell
		}
		return cells, err == nil
	}
}

func plainAccessPart(value string, part logformat.Part) string {
	switch part {
	case logformat.Whole:
		return value
	case logformat.Sum:
		return string(logformat.AppendSum(nil, []byte(value)))
	case logformat.URLPath:
		path, _, _ := strings.Cut(value, "?")
		return path
	case logformat.Path:
		return plainAccessPart(plainAccessPart(value, logformat.URL), logformat.URLPath)
	}
	words, protocol := strings.Split(value, " "), ""
	if last := words[len(words)-1]; len(words) > 1 && strings.HasPrefix(last, "HTTP/") {
		words, protocol = words[:len(words)-1], last
	} else if len(words) == 1 || value[0] < 'A' || value[0] > 'Z' {
		return ""
	}
	return map[logformat.Part]string{logformat.Method: words[0], logformat.URL: strings.Join(words[1:], " "), logformat.Protocol: protocol}[part]
}

func accessTestFields(format []logformat.Field) (fields []field.Field) {
	for _, f := range format {
		fields = append(fields, field.Field{Path: []field.Step{{Name: f.Name}}})
	}
	return fields
}

func TestAccessFastPathAgreesWithGeneralParser(t *testing.T) {
	samples := map[string][]string{"": {
		accessTestStart + `"GET /a?b=1 HTTP/1.1" 200 5 "https://example.com/?q" "curl/8 \"x\" \\"`,
		accessTestStart + `"POST /` + strings.Repeat("long/", 30) + ` HTTP/2.0" 304 -`,
		`::1 - a b [t] "-" 400 0 "-" "-" 0.1`,
	}}
	sources := []string{"", "", "", ""}
	for _, c := range accessFormatCases {
		sources = append(sources, c.format)
		for _, line := range c.cases {
			samples[c.format] = append(samples[c.format], line.line)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		source := rapid.SampledFrom(sources).Draw(t, "format")
		format := logformat.MustCompile(source)
		fields := rapid.SliceOfN(rapid.SampledFrom(format.Fields), 0, 5).Draw(t, "fields")
		input := drawLog(t, rapid.SampledFrom(samples[source]), []string{"-", "1", "x", "?", "]", " [", ", ", ":", `" `})
		checkLog(t, Layout{Format: Access, LogFormat: source}, accessTestFields(fields), input, plainAccess(format, fields))
	})
}

func TestCombinedLogAgreesWithARegexp(t *testing.T) {
	const quoted = `"((?:\\.|[^"\\])*)"`
	combined := regexp.MustCompile(`^(\S+) - ([^\[]+) \[([^\]]+)\] ` + quoted + ` (\d+) (\d+|-)(?: ` + quoted + ` ` + quoted + `)?`)
	text := `"([a-c ?\]\[-]|\\"|\\\\|\\x22){0,70}"`
	line := rapid.StringMatching(`([0-9a-f.]{1,20}|::1) - (-|[a-c]( [a-c])?) \[[0-9/: +]{26}\] ` + text + ` [1-5]\d\d (-|\d{1,9})( ` + text + ` ` + text + `( x=1)?)?`)
	oracle := func(line string) (cells []*string, ok bool) {
		m := combined.FindStringSubmatch(line)
		for _, i := range []int{1, 2, 3, 5, 6, 7, 8} {
			cell := strings.NewReplacer(`\"`, `"`, `\\`, `\`, `\x22`, `"`).Replace(m[i])
			if cell == "-" {
				cell = map[int]string{6: "0"}[i]
			}
			cells = append(cells, &cell)
		}
		return cells, true
	}
	rapid.Check(t, func(t *rapid.T) {
		input := strings.Join(rapid.SliceOfN(line, 1, 6).Draw(t, "lines"), "\n")
		checkLog(t, Layout{Format: Access}, logFields("ip", "user", "time", "status", "bytes", "referer", "agent"), input, oracle)
	})
}

func FuzzAccessLog(f *testing.F) {
	f.Add("", accessTestStart+`"GET /a?b HTTP/1.1" 200 5 "-" "\"x\""`+"\r\n"+accessTestStart+`"-" 400 -`)
	for _, c := range accessFormatCases {
		f.Add(c.format, c.cases[0].line)
	}
	f.Fuzz(func(t *testing.T, source, input string) {
		format, err := logformat.Compile(source)
		if err != nil {
			t.Skip(err)
		}
		layout := Layout{Format: Access, LogFormat: source}
		checkLog(t, layout, accessTestFields(format.Fields), input, plainAccess(format, format.Fields))
	})
}

func BenchmarkAccessLog(b *testing.B) {
	r := rand.New(rand.NewPCG(1, 2))
	var input []byte
	for range 10000 {
		input = fmt.Appendf(input, `192.0.2.%d - - [01/Mar/2026:08:%02d:%02d +0000] "%s /api/items/%d%s HTTP/1.1" %d %d "%s" "%s"`+"\n",
			r.IntN(256), r.IntN(60), r.IntN(60), []string{"GET", "POST"}[r.IntN(2)], r.IntN(5000), []string{"", "?page=2"}[r.IntN(2)],
			200+r.IntN(300), r.IntN(20000), []string{"-", "https://example.com/items"}[r.IntN(2)],
			[]string{"curl/8.5.0", "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"}[r.IntN(2)])
	}
	for _, fields := range []string{"path,status,bytes", "time,agent"} {
		b.Run(fields, func(b *testing.B) {
			benchmarkLog(b, Layout{Format: Access}, logFields(strings.Split(fields, ",")...), input)
		})
	}
}
