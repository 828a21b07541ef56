package detect

import (
	"strings"
	"testing"
	"time"

	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/reader/internal/format"
)

func readLog(text, names string, hints source.Options) (Reading, error) {
	var needs source.Needs
	for name := range strings.FieldsSeq(names) {
		needs.Fields, needs.Questions = append(needs.Fields, field.Named(name)), append(needs.Questions, content.Question(0))
	}
	needs.Explore = names == "?"
	return Read(Preview{Name: "a.log", Head: []byte(text), Whole: true, Modified: time.Date(2026, 1, 2, 3, 0, 0, 0, time.UTC)}, hints, needs)
}

func TestLogsAreTakenWhereTheirLinesProveThem(t *testing.T) {
	const (
		stamp    = "2026-03-01T08:00:00.123456789Z "
		cri      = stamp + "stdout F "
		syslog   = "Mar 15 08:00:00 web app[7]: "
		object   = `{"level":"info","time":1}` + "\n"
		combined = `192.0.2.1 - - [01/Mar/2026:08:00:00 +0000] "GET / HTTP/1.1" 200 5 "-" "curl"`
		istio    = `[2026-03-01T08:00:00.1Z] "GET / HTTP/2" 200 - via_upstream - "-" 0 5 1 1 "-" "c" "id" "h" "u" out a:1 b:2 c:3 - default` + "\n"
		log4j    = "2026-03-01 08:00:00,120 INFO up, again\n"
		haproxy  = `192.0.2.1:1 [01/Mar/2026:08:00:00.127] web shop/n1 1/0/1/3/4 200 7 - - ---- 1/1/0/0/0 0/0 "GET / HTTP/1.1"` + "\n"
	)
	levels, words := source.Options{Pattern: `^(?P<level>[A-Z]+) `}, source.Options{Pattern: `^(?P<level>\w+) `}
	for _, c := range []struct {
		text, fields string
		hints        source.Options
		want         string // the layout, or some of the error
	}{
		{text: cri + object, fields: "level", want: "jsonl inside cri"},
		{text: cri + object + cri + "banner\n", fields: "time", want: "jsonl inside cri"},
		{text: cri + object + cri + "banner\n", fields: "_stream", want: "lines inside cri"},
		{text: cri + object, fields: "level", hints: source.Options{Format: string(format.JSONL)}, want: "jsonl inside cri"},
		{text: cri + object, hints: source.Options{Format: string(format.Lines)}, want: "lines"},
		{text: cri + "INFO up\n", fields: "level", hints: levels, want: "pattern inside cri"},
		{text: cri + "up\n", hints: source.Options{Multiline: true}, want: "needs a --pattern"},
		{text: cri + object + strings.Repeat(cri+"at main, line 7\n", 50), fields: "_line", hints: source.Options{Multiline: true}, want: "jsonl inside cri"},
		{text: cri + syslog + haproxy, fields: "status", want: "haproxy inside syslog inside cri"},
		{text: `{"log":"a=1\n","stream":"stdout","time":"T"}` + "\n", fields: "a", want: "logfmt inside docker"},
		{text: `{"log":"no newline","stream":"stdout","time":"T"}` + "\n", fields: "log", want: "jsonl"},
		{text: "web-1 | " + stamp + object, fields: "level", want: "jsonl inside timestamps inside compose"},
		{text: stamp + "a=1\n", fields: "a", want: "logfmt"},
		{text: stamp + "a=1\n", fields: "time", want: "logfmt inside timestamps"},
		{text: "web-1 | the server is up\n", fields: "?", want: "lines inside compose"},
		{text: "host | n\nweb-1 | 5\nweb-2 | 6\n", fields: "n", want: "csv"},
		{text: "0|api  | " + log4j, fields: "level", want: "app inside compose"},
		{text: strings.Repeat("1|ann | 2026-03-01 08:00:00 | 5\n", 2), fields: "?", want: "csv"},
		{text: syslog + "up\n", fields: "msg", want: "syslog"},
		{text: syslog + "a=1 host=x\n" + syslog + "it is up\n", fields: "host", want: "syslog"},
		{text: strings.Repeat(syslog+object, 120) + syslog + "up\n", fields: "program", want: "syslog"},
		{text: strings.Repeat(syslog+object, 120) + syslog + "up\n", want: "syslog"},
		{text: syslog + "a=1\n" + syslog + "it is up\n", fields: "a", want: "logfmt inside syslog"},
		{text: strings.Repeat(syslog+"Proxy web started.\n", 120) + syslog + haproxy, want: "haproxy inside syslog"},
		{text: syslog + haproxy + syslog + haproxy + syslog + "ran\n", want: "haproxy inside syslog"},
		{text: syslog + haproxy + syslog + haproxy + syslog + "ran\n", fields: "program", want: "syslog"},
		{text: syslog + "INFO up\n", fields: "level", hints: levels, want: "pattern inside syslog"},
		{text: syslog + "INFO up\n", fields: "level", hints: words, want: "fits both"},
		{text: "2026-03-01T08:00:00Z INFO app: up\n", fields: "?", want: "app"},
		{text: "banner, one\n" + log4j + strings.Repeat("\tat a.B(B.java:1)\n", 90), want: "app"},
		{text: log4j + log4j, fields: "_line", want: "lines"},
		{text: log4j + log4j, fields: "_line", hints: source.Options{Multiline: true}, want: "app"},
		{text: cri + object + cri + "up\n", fields: "_line", want: "lines inside cri"},
		{text: cri + log4j + cri + "\tat a\n", want: "app inside cri"},
		{text: stamp + log4j + stamp + "\tat a\n", fields: "level", want: "app inside timestamps"},
		{text: "web-1 | " + log4j + "db-1 | it is up\n", fields: "level", want: "app inside compose"},
		{text: "web-1 | " + log4j + "db-1 | it is up\n", fields: "_source", want: "lines inside compose"},
		{text: syslog + log4j + syslog + log4j, fields: "level", want: "app inside syslog"},
		{text: "INFO | 2026-03-01 08:00:00 | up\n", fields: "level", want: "app"},
		{text: "main::INFO::2026-03-01 08:00:00::up\n", fields: "time", want: "app"},
		{text: "2026-03-01 08:00:00 INFO a=1 b=2\n", fields: "level", want: "app"},
		{text: "2026-03-01 08:00:00 INFO a=1 b=2\n", fields: "a", want: "logfmt"},
		{text: log4j + `{"a":1}` + "\n" + log4j, want: "app"},
		{text: "2026-03-01T08:00:00Z\tinfo\tup\n2026-03-01T08:00:00Z\tinfo\tup\n", want: "app"},
		{text: "time,level,msg\n2026-03-01 08:00:00,INFO,up\n", fields: "level", want: "csv"},
		{text: strings.Repeat("2026-03-01 08:00:00,120,5\n", 2), fields: "?", want: "csv"},
		{text: syslog + log4j + syslog + "\tat a\n", fields: "level", hints: source.Options{Format: string(format.App)}, want: "app inside syslog"},
		{text: "id,note\n1,at 2026-03-01 08:00:00 ERROR\n", want: "csv"},
		{text: "TIME       LEVEL  MSG\n08:00:00   INFO   up\n08:00:01   WARN   slow\n", fields: "?", want: "columns"},
		{text: "NOTE: read this\n" + strings.Repeat("and then this\n", 9), want: "lines"},
		{text: "2026/03/01 08:00:00 [notice] 1#1: start\n" + combined + "\n", want: "access"},
		{text: "2026/03/01 08:00:00 [notice] 1#1: start\n" + combined + "\n", fields: "level", want: "app"},
		{text: strings.Repeat("2026-03-01T08:00:00.1Z\tinfo\tconfig: a\ntracing:\n  zipkin: b\n", 50) + istio, want: "istio"},
		{text: strings.Repeat("Proxy web stopped (conns: FE: 2, BE: 0).\n", 30) + haproxy, fields: "status", want: "haproxy"},
		{text: combined + " 0.25\n", fields: "path", want: "access"},
		{text: combined + " 8 0.1 [shop-80] [] 10.0.0.9:80, 10.0.0.8:80 0, 5 0.1, 0.2 502, 200 c9\n", fields: "path", want: "ingress-nginx"},
		{text: istio, fields: "ip", want: "istio"},
		{text: "#Version: 1.0\n#Fields: date\ttime\n", fields: "time", want: "w3c"},
		{text: "# HELP up Up.\nup 1\n", fields: "?", want: "prometheus"},
		{text: "up 1\n", fields: "value", want: "prometheus"},
		{text: "INFO status=200 1772352000\n", fields: "INFO", want: "logfmt"},
		{text: "cpu load=1 1772352000000000000\n", fields: "load", want: "influx"},
		{text: "cpu load=1\n", fields: "load", want: "logfmt"},
		{text: "cpu load=1\n", fields: "measurement", want: "influx"},
		{text: "from\tto\nhttp://a\thttps://b\n", fields: "to", want: "tsv"},
		{text: "NAME  READY\nweb   1/1\n", fields: "?", want: "columns"},
		{text: "it was dark\nand then light\n", fields: "?", want: "lines"},
	} {
		r, err := readLog(c.text, c.fields, c.hints)
		if err != nil && !strings.Contains(err.Error(), c.want) || err == nil && r.Layout.String() != c.want {
			t.Errorf("%.200q with the fields %q: got %v, %v; want %s", c.text, c.fields, r.Layout, err, c.want)
		}
	}
}

func TestOnlyDatesWithNoYearDependOnTheFile(t *testing.T) {
	const line = "Mar 15 08:00:00 web app[7]: up\n"
	for fields, want := range map[string]string{"time": "2026-01-02", "host": "0001-01-01"} {
		if r, err := readLog(line, fields, source.Options{}); err != nil || r.Layout.Written.Format(time.DateOnly) != want {
			t.Errorf("with %s: got %v, %v; want %s", fields, r.Layout.Written, err, want)
		}
	}
}

func TestUnreadValuesArePointedOut(t *testing.T) {
	const line = `192.0.2.1 - - [01/Mar/2026:08:00:00 +0000] "GET / HTTP/1.1" 200 5 "-" "curl" 0.25` + "\n"
	for logFormat, want := range map[string]bool{"": true, "combined $request_time": false} {
		r, err := readLog(line, "?", source.Options{LogFormat: logFormat})
		if err != nil || strings.Contains(strings.Join(r.Notes, ""), `"0.25"`) != want {
			t.Errorf("with %q: got %q, %v", logFormat, r.Notes, err)
		}
	}
}

func TestSyslogsFieldsAreItsOwn(t *testing.T) {
	text := strings.Repeat("Mar 15 08:00:00 web app[7]: host=db a=1\n", sampleLines)
	for _, fields := range []string{"host", "host a"} {
		r, err := readLog(text, fields, source.Options{})
		cells := cellsByOffset(r.Layout, []field.Field{field.Named("host"), {Path: []field.Step{{Name: "msg"}, {Name: "host"}}}}, []byte(text))
		if err != nil || string(cells[0]) != "web\ndb\n" || !strings.Contains(strings.Join(r.Notes, ""), "msg.host") {
			t.Errorf("with %s: got %q, the notes %q and %v", fields, cells[0], r.Notes, err)
		}
	}
}
