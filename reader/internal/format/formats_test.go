package format

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/source"
)

const (
	stamp        = "2026-03-01T08:00:00.123456789Z"
	combinedLine = `192.0.2.1 - - [01/Mar/2026:08:00:00 +0000] "GET / HTTP/1.1" 200 5`
	haproxyStart = "192.0.2.1:80 [01/Mar/2026:08:00:00.1] web b/s "
	ingressStart = `192.0.2.1 - [192.0.2.1] - - [01/Mar/2026:08:00:00 +0000] "GET / HTTP/1.1" 200 5 "-" "c" 8 0.1 [web] `
)

func inside(inner Format, wrappers ...Format) Layout {
	return Layout{Format: inner, Wrappers: wrappers}
}

func named(name string) Layout { return Layout{Format: Access, LogFormat: name} }

// An example is some lines, and what they give: a row is its cells with bars between.
type example struct {
	name   string
	layout Layout
	fields string
	input  string
	rows   []string
	bad    []int
}

func (e example) wanted() []field.Field { return logFields(strings.Fields(e.fields)...) }

var examples = []example{{
	name: "CRI parts interleave", layout: inside(JSONL, CRI), fields: "a _stream time _line",
	input: stamp + " stdout P {\"a\":\n" + stamp + " stderr P {\"a\":2,\n" + stamp + " stdout F 1}\n" + stamp + " stdout F {\"a\":3}\n" +
		stamp + " stderr F \"time\":5}\n" + stamp + " stdout F\n" + stamp + " stdout F oops\nnoise\n" + stamp + " stdout P:x {\"a\":4}\n",
	rows: []string{`1|stdout|` + stamp + `|{"a":1}`, `2|stderr|5|{"a":2,"time":5}`, `3|stdout|` + stamp + `|{"a":3}`, `4|stdout|` + stamp + `|{"a":4}`},
	bad:  []int{7, 8},
}, {
	name: "Docker keeps its own fields", layout: inside(JSONL, Docker), fields: "a time log attrs/tag",
	input: `{"log":"{\"time\":1,","stream":"stdout","attrs":{"tag":"x"},"time":"T1"}` + "\n" + `{"log":"\"a\":\"\\n\"}\r\n","stream":"stdout","time":"T2"}` + "\n" + `{"a":1}` + "\n",
	rows:  []string{"\n|T1|{\"time\":1,\"a\":\"\\n\"}\r\n|x"}, bad: []int{3},
}, {
	name: "compose with colours and times", layout: inside(Logfmt, Compose, Timestamps), fields: "_source time a",
	input: "Attaching to web-1\n\x1b[36mweb_1  |\x1b[0m " + stamp + " a=1\n\x1b[2Kdb-1 | " + stamp + " a=2 time=3\ndb-1 exited with code 0\nweb-1\n",
	rows:  []string{"web_1|" + stamp + "|1", "db-1|3|2"}, bad: []int{5},
}, {
	name: "a stack trace from kubectl", layout: Layout{Format: JSONL, Wrappers: []Format{Kubectl}, JoinLines: true}, fields: "_source a _line",
	input: "[pod/w/c] early\n[pod/w/c] {\"a\":1}\n[pod/w/c] panic\n[pod/w/c] \tmain.go\n[pod/x/c] {\"a\":2}\n",
	rows:  []string{"pod/w/c|1|{\"a\":1}\npanic\n\tmain.go", `pod/x/c|2|{"a":2}`}, bad: []int{1},
}, {
	name: "one program of several", fields: "a _line",
	layout: Layout{Format: JSONL, Wrappers: []Format{Syslog}, JoinLines: true, Choices: map[Format][]source.Choice{Syslog: {{Field: "program", Values: []string{"p"}}}}},
	input:  "Mar  1 08:00:00 h p: {\"a\":1}\nMar  1 08:00:00 h q: a=2\nMar  1 08:00:00 h p: panic\n",
	rows:   []string{"1|Mar  1 08:00:00 h p: {\"a\":1}\nMar  1 08:00:00 h p: panic"},
}, {
	name: "one stream of two", fields: "a",
	layout: Layout{Format: JSONL, Wrappers: []Format{CRI}, Choices: map[Format][]source.Choice{CRI: {{Field: "_stream", Values: []string{"stdout"}}}}},
	input:  stamp + " stderr P oo\n" + stamp + " stdout P {\"a\":\n" + stamp + " stderr F ps\n" + stamp + " stdout F 1}\n",
	rows:   []string{"1"},
}, {
	name: "prose under logfmt", layout: Layout{Format: Logfmt, JoinLines: true}, fields: "a _line",
	input: "a=1\npanic: no\n\n\tmain.go\na=2\n\x00a=3\n", rows: []string{"1|a=1\npanic: no\n\n\tmain.go", "2|a=2"}, bad: []int{6},
}, {
	name: "syslog", layout: Layout{Format: Syslog, Written: time.Date(2026, 1, 2, 0, 0, 0, 0, time.UTC)}, fields: "time host program pid msg facility severity",
	input: "Dec 31 23:59:58 gate sshd[71]: a: b\n<86>Jan 1 00:00:03.5 cron: x\nFeb 29 01:02:03 gate last message was late\n" +
		"2026-03-01T08:00:00+01:00 mac Google Chrome[9]: y\n<11>1 - gate app - id [x@1 k=\"a\\]\\\"]\"][y] \ufeffz\n-- Reboot --\n<192>Jan  1 00:00:00 h p: m\n<1>1 - h a - - [x\n",
	rows: []string{
		"2025-12-31T23:59:58|gate|sshd|71|a: b||", "2026-01-01T00:00:03.5||cron||x|authpriv|info", "2024-02-29T01:02:03|gate|||last message was late||",
		"2026-03-01T08:00:00+01:00|mac|Google Chrome|9|y||", "|gate|app||z|user|err",
	},
	bad: []int{7, 8},
}, {
	name: "notices that repeat the line above", layout: Layout{Format: Syslog, Traces: JoinTraces}, fields: "program",
	input: "Mar  1 08:00:00 a p: m\nMar  1 08:00:01 a last message repeated 2 times\nMar  1 08:00:02 b last message repeated 2 times\n",
	rows:  []string{"p"}, bad: []int{3},
}, {
	name: "groups that share a name", layout: Layout{Format: Pattern, Pattern: `^(?:a(?P<n>\d)|b(?P<n>\d))(x)?(?P<rest>.+)?`}, fields: "n rest",
	input: "a1\nb2xé\r\nc3\n", rows: []string{"1|", "2|é"}, bad: []int{3},
}, {
	name: "HAProxy", layout: Layout{Format: Access, LogFormat: "haproxy", Wrappers: []Format{Syslog}}, fields: "host ip status TR Tr captured_headers path",
	input: "Mar  1 08:00:00 lb haproxy[7]: Proxy web started.\n" +
		`Mar  1 08:00:00 lb haproxy[7]: 2001:db8::1:80 [01/Mar/2026:08:00:00.1] web b/s 1/0/0/2/3 200 7 - - ---- 1/1/0/0/0 0/0 {a b|} {} "GET /a?b HTTP/1.1"` + "\n" +
		`Mar  1 08:00:00 lb haproxy[7]: 192.0.2.1:80 [01/Mar/2026:08:00:00.1] web web/<NOSRV> -1/-1/-1/-1/9 -1 0 - - CR-- 1/1/0/0/+1 0/0 "<BADREQ>"` + "\n" +
		"Mar  1 08:00:00 lb haproxy[7]: 192.0.2.1:80 [01/Mar/2026:08:00:00.1] web/1: SSL handshake failure\nMar  1 08:00:00 lb cron[1]: ran\n",
	rows: []string{"lb|2001:db8::1|200|1|2|{a b|} {}|/a", "lb|192.0.2.1|||||"}, bad: []int{5},
}, {
	name: "an older load balancer", layout: named("alb"), fields: "ip path target_ip target_processing_time trace_id domain_name",
	input: `http T app/x 192.0.2.1:6 - -1 -1 -1 503 - 3 3 "GET http://h:80/a?b HTTP/1.1" "a \"b\"" - - - "Root=1"` + "\n" +
		`http T app/x [::1]:6 10.0.0.1:80 0 0.5 0 200 200 3 3 "GET http://h:80/ HTTP/1.1" "-" - - arn` + "\nhttp T app/x 192.0.2.1:6 - -1\n",
	rows: []string{"192.0.2.1|/a|||Root=1|", "::1|/|10.0.0.1|0.5||"}, bad: []int{3},
}, {
	name: "S3, with and without quotes", layout: named("s3"), fields: "time path status bytes agent version_id tls_version",
	input: `o b [01/Mar/2026:08:00:00 +0000] 192.0.2.1 - ID REST.GET.OBJECT k "GET /k?x HTTP/1.1" 200 - 5 5 1 1 "-" "a "b" c" v h SigV4 c A h TLSv1.3 - - - more` + "\n" +
		`o b [01/Mar/2026:08:00:00 +0000] 192.0.2.1 - ID BATCH.DELETE.OBJECT k - 204 - - 5 - - - - -` + "\n",
	rows: []string{`01/Mar/2026:08:00:00 +0000|/k|200|5|a "b" c|v|TLSv1.3`, "01/Mar/2026:08:00:00 +0000||204|0|||"},
}, {
	name: "Envoy and one more", layout: named("envoy $zone"), fields: "ip path status upstream_service_time zone",
	input: `[2026-03-01T08:00:00.1Z] "GET /a?b HTTP/2" 503 UF,URX 0 9 1 - "192.0.2.1, 10.0.0.1" "c" "id" "h" "-" east` + "\n[2026-03-01 08:00:00.1][1][info][main] up\n",
	rows:  []string{"192.0.2.1|/a|503||east"},
}, {
	name: "two records on a line", layout: named(""), fields: "status",
	input: combinedLine + ` "-" "a [b] c"` + "\n" + combinedLine + ` "-" "curl"` + combinedLine + "\n" + combinedLine + combinedLine + "\nnoise\n",
	rows:  []string{"200"}, bad: []int{2, 3, 4},
}, {
	name: "a year that is given", layout: Layout{Format: Syslog, Year: 2023}, fields: "time",
	input: "Dec 31 23:59:58 h p: m\nFeb 29 00:00:00 h p: m\n", rows: []string{"2023-12-31T23:59:58", "2023-02-29T00:00:00"},
}, {
	name: "W3C", layout: Layout{Format: W3C, Declaration: "#Fields: date time cs-uri-stem cs-uri-query cs(User-Agent)"}, fields: "time url cs_user_agent status",
	input: "2026-03-01 08:00:00 /a b=1 \"x \"\"y\"\"\"\n2026-03-01 08:00:01 /a  - x \n#Remark: none\n#Fields: sc-status cs-uri-stem\n200\t/b c\n200 /c\n200\n",
	rows:  []string{`2026-03-01T08:00:00Z|/a?b=1|x "y"|`, "2026-03-01T08:00:01Z|/a|x|", "|/b c||200", "|/c||200"}, bad: []int{7},
}, {
	name: "Zeek", layout: Layout{Format: Zeek, Declaration: "#fields\tts\tid.orig_h\ttags"}, fields: "time id/orig_h tags",
	input: "#separator \\x09\n1.5\t-\t(empty)\n2\t::1\ta\\x09b\n#fields\ttags \nc d \n1\t2\n#unset_field\tNULL\n",
	rows:  []string{"1.5||", "2|::1|a\tb", "||c d"}, bad: []int{6, 7},
}, {
	name: "columns", layout: Layout{Format: Columns, Declaration: "CITY NAME   PORTS     N", Names: []string{"CITY NAME", "PORTS", "N"}}, fields: "PORTS N _line",
	input: "CITY NAME   PORTS     N\n---------   -----     -\nNew York              1\nZürich      80 or 1  22\nLlanfairpwllgwyngyll 80 3\na b c d\nCITY NAME PORTS  N\nOslo             4\n",
	rows:  []string{"|1|New York              1", "80 or 1|22|Zürich      80 or 1  22", "80|3|Llanfairpwllgwyngyll 80 3", "|4|Oslo             4"}, bad: []int{6},
}, {
	name: "LTSV", layout: Layout{Format: LTSV}, fields: "a b", input: "a:1\tb:x:y\t\nA:2\ta:3\tB:\nA:4  \na:1\tb\n", rows: []string{"1|x:y", "3|", "4|"}, bad: []int{4},
}, {
	name: "LTSV of a web server", layout: Layout{Format: LTSV}, fields: "ip method path bytes",
	input: "host:::1\treq:GET /a?b HTTP/2\tsize:5\nuri:/c\tbytes:1\tsize:2\nhost:web\tsize:3\n", rows: []string{"::1|GET|/a|5", "||/c|1", "|||"},
}, {
	name: "Prometheus", layout: Layout{Format: Prometheus}, fields: "name value time a labels/name",
	input: "# TYPE x counter\nx{a=\"\\\\ \\\"}\\n\",name=\"n\",} +Inf 12 # {id=\"1\"} 2\nup 1\n{\"x.y\", a = \"b\"} NaN\nx{a=b} 1\nx one\nx 1 2 3\n",
	rows:  []string{"x|+Inf|12|\\ \"}\n|n", "up|1|||", "x.y|NaN||b|"}, bad: []int{5, 6, 7},
}, {
	name: "Influx", layout: Layout{Format: Influx}, fields: "measurement t n s ok time",
	input: "# note\nc\\ p,t=a\\,b n=-12i,s=\"a \\\"b\\\", c=d\",ok=T 17\nm n=1e3\nm,t n=1\nm n=one\nm\nm n=1 2 3\n",
	rows:  []string{`c p|a,b|-12|a "b", c=d|true|17`, "m||1e3|||"}, bad: []int{4, 5, 6, 7},
}, {
	name: "JSON in strings", layout: Layout{Format: JSONL}, fields: "b/u/p l/1",
	input: `{"b":{"u":{"p":1}}}` + "\n" + `{"b":"{\n \"u\": \"{\\\"p\\\":2}\"}","l":"[0,\"x\"]"}` + "\n" + `{"b":"{\"u\":","l":[3,4]}` + "\n" + `{"b":{"u":"{\u0022p\u0022:5}"}}` + "\n",
	rows:  []string{"1|", "2|x", "|4", "5|"},
}, {
	name: "Python's numbers, and colours in a string", layout: Layout{Format: JSONL}, fields: "a",
	input: `{"a":NaN}` + "\n" + `{"a":-Infinity}` + "\n" + `{"a":"\u001b[32minfo\u001b[39m"}` + "\n" + `{"a":-NaN}` + "\n",
	rows:  []string{"NaN", "-Infinity", "info"}, bad: []int{4},
}, {
	name: "the journal's bytes", layout: Layout{Format: JSONL}, fields: "MESSAGE",
	input: `{"MESSAGE":[104]}` + "\n" + `{"__CURSOR":"s","MESSAGE":[27,91,49,109, 104,105]}` + "\n" + `{"__CURSOR":"s","MESSAGE":"[104]"}` + "\n" + `{"__CURSOR":"s","MESSAGE":["a","b"]}` + "\n",
	rows:  []string{"[104]", "hi", "[104]", `["a","b"]`},
}, {
	name: "the journal's short forms", layout: Layout{Format: Syslog, Traces: DropTraces}, fields: "time host msg msg/a",
	input: "Sun 2026-03-01 08:00:00 UTC h p[1]: a=1\n    more\n1772352000.123456 h p[1]: #033[31mb#033[0m\n[    5.123456] h p[1]: {\"a\":2}\n[    5.123456 <    0.000012 >] h p[1]: d\n" +
		"<38>1 - h p 1 - -  e\n",
	rows: []string{"2026-03-01 08:00:00 UTC|h|a=1|1", "1772352000.123456|h|b|", `5.123456|h|{"a":2}|2`, "5.123456|h|d|", "|h|e|"},
}, {
	name: "an application in colour", layout: Layout{Format: App, Traces: JoinTraces}, fields: "level _line",
	input: "banner\n\x1b[2m08:00:00\x1b[0m \x1b[31mERROR\x1b[0m a\n\tat b\x1b[0m\n\x1b[0m\nINFO c\n" + `{"level":"error"}` + "\n",
	rows:  []string{"error|08:00:00 ERROR a\n\tat b", "info|INFO c"}, bad: []int{6},
}, {
	name: "applications under compose", layout: Layout{Format: App, Wrappers: []Format{Compose, Timestamps}, Traces: JoinTraces}, fields: "_source time level",
	input: "a-1 | " + stamp + " 08:00:00 ERROR a\na-1 | " + stamp + " at b\nb-1 | " + stamp + " other\na-1 | " + stamp + " 2026-03-01 09:00:00 INFO c\n",
	rows:  []string{"a-1|" + stamp + "|error", "a-1|2026-03-01 09:00:00|info"},
}, {
	name: "HAProxy's rarer lines", layout: named("haproxy"), fields: "status bytes Tt captured_request_cookie captured_response_cookie method path url",
	input: haproxyStart + "1/0/9 5 -- 1/1/0/0/0 0/0\n" +
		haproxyStart + `1/0/0/2/3 200 7 s=a b s=c d ---- 1/1/0/0/0 0/0 "GET https://h HTTP/2.0"` + "\n" +
		haproxyStart + `1/0/0/2/3 200 7 - s=c d ---- 1/1/0/0/0 0/0 "GET /a?cut` + "\n" +
		haproxyStart + `1/0/0/2/3 200 7 - - ---- 1/1/0/0/0 0/0 "GET /cu` + "\n" +
		haproxyStart + "1/0/0/2/3 200 7 - - ---- 1/1/0/0/0 0/0 {cut\n",
	rows: []string{"|5|9|||||", "200|7|3|s=a b|s=c d|GET|/|https://h", "200|7|3||s=c d|GET|/a|", "200|7|3|||GET||", "200|7|3|||||"},
}, {
	name: "ingress-nginx before and at 0.25", layout: named("ingress-nginx-old"), fields: "status bytes protocol upstream_status",
	input: ingressStart + "10.0.0.9:80 5 0.1 201 c9\n" + ingressStart + "[] 10.0.0.9:80 5 0.1 202 c9\n[192.0.2.1] [01/Mar/2026:08:00:00 +0000] TCP 200 7 8 0.5\n",
	rows:  []string{"200|5|HTTP/1.1|201", "200|5|HTTP/1.1|202", "200|7||"},
}, {
	name: "W3C in quotes", layout: Layout{Format: W3C, Declaration: "#Fields: date time cs-uri"}, fields: "time path",
	input: `"2026-03-01" "08:00:00" "/a?b"` + "\n", rows: []string{"2026-03-01T08:00:00Z|/a"},
}, {
	name: "Influx on Windows", layout: Layout{Format: Influx}, fields: "t", input: `disk,t=\\srv\a\ b n=1i` + "\n", rows: []string{`\\srv\a b`},
}, {
	name: "JSON in a cell", layout: Layout{Format: CSV, Delimiter: ',', Names: []string{"id", "body"}}, fields: "id body/a",
	input: "1,\"{\"\"a\"\":\n\"\"x,y\"\"}\"\n2,none\n", rows: []string{"1|x,y", "2|"},
}}

func TestExamples(t *testing.T) {
	for _, e := range examples {
		got, causes := scanLog(t, logScanner(t, e.layout, e.wanted(), kernel.Auto), []byte(e.input))
		var rows []string
		for _, cells := range got.Rows {
			rows = append(rows, strings.Join(cells, "|"))
		}
		if !reflect.DeepEqual(rows, e.rows) || !reflect.DeepEqual(got.Bad, e.bad) {
			t.Errorf("%s:\ngot  %q\nwant %q\nbad lines %v, want %v: %q", e.name, rows, e.rows, got.Bad, e.bad, causes)
		}
	}
}
