package logformat

import (
	"strings"
	"testing"
)

const nginxMain = `log_format  main  '$remote_addr - $remote_user [$time_local] "$request" '
                  '$status $body_bytes_sent "$http_referer" '
                  '"$http_user_agent" "$http_x_forwarded_for"';`

// spell writes a compiled format back, with its variables in angle brackets.
func spell(f *Format) string {
	var text strings.Builder
	for _, v := range f.Variables {
		text.WriteString(v.Lead + "<" + v.Name + ">")
	}
	return text.String() + f.Tail
}

var compileCases = map[string]string{
	`$status ${Request_Time}s 100%`:                   `<status> <request_time>s 100%`,
	`"$request" "$status"`:                            `"<request>" "<status>"`,
	`'$status ' '"$host"';`:                           `<status> "<host>"`,
	`log_format x escape=json "{\"s\":\"$status\"}";`: `{"s":"<status>"}`,
	"log_format x\n '$host\\t' # don't\n $status;\n":  "<host>\t<status>",
	`%h %t \"%r\" %400,501{X-Real-IP}i %{sid}C %%`:    `<remote_addr> [<time_local>] "<request>" <http_x_real_ip> <cookie_sid> %`,
	`"%h \"%r\""`: `<remote_addr> "<request>"`,
	"logformat \"%h \\\n%{us}T %{UNIQUE_ID}e\" short":  `<remote_addr> <duration_us> <unique_id>`,
	`CustomLog "logs/a b.log" "%{c}a %{end:msec}t %T"`: `<peer_addr> <end_time> <request_time>`,
	`common`: `<remote_addr> <ident> <remote_user> [<time_local>] "<request>" <status> <body_bytes_sent>`,
}

func TestCompile(t *testing.T) {
	for source, want := range compileCases {
		f, err := Compile(source)
		if err != nil {
			t.Errorf("%s: %v", source, err)
		} else if got := spell(f); got != want {
			t.Errorf("%s:\n got %s\nwant %s", source, got, want)
		}
	}
}

func TestCompileRefuses(t *testing.T) {
	for source, want := range map[string]string{
		` - [] ""`:               "single quotes",
		`LogFormat`:              "no variables",
		`$status$host`:           "nothing parts status from host",
		`$status $`:              "no name",
		`${status`:               "not closed",
		`%{Referer`:              "not closed",
		`%h %>`:                  "middle",
		`%h %J`:                  `"%J"`,
		`%h\n%s`:                 "line break",
		`log_format x '$status;`: "never closed",
	} {
		if _, err := Compile(source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", source, err, want)
		}
	}
}

func TestNames(t *testing.T) {
	const standard = "ip user time method url path protocol status bytes referer agent"
	for source, want := range map[string]string{
		"":        standard,
		nginxMain: standard + " remote_addr remote_user time_local request body_bytes_sent http_referer http_user_agent http_x_forwarded_for",
		`$msec $request_method $request_uri $bytes_sent`: "time method url path bytes msec request_method request_uri bytes_sent",
	} {
		if got := strings.Join(MustCompile(source).Names(), " "); got != want {
			t.Errorf("%s:\n got %s\nwant %s", source, got, want)
		}
	}
}

func TestAppendSum(t *testing.T) {
	for list, want := range map[string]string{
		"0.100": "0.100", "0.1, 0.2": "0.3", "0.100, 0.125 : 0.2": "0.425", "1, 2": "3", "-, 0.005": "0.005", "-, -": "",
		"999999999.999999999, 0.000000001": "1000000000.000000000", "1, 1e3": "1, 1e3", "1, -1": "1, -1",
		"10000000000, 0.0000000001": "10000000000.0000000001",
	} {
		if got := string(AppendSum([]byte(">"), []byte(list))); got != ">"+want {
			t.Errorf("%s: got %s, want %s", list, got, want)
		}
	}
}

// FuzzCompile checks that whatever compiles cuts any line into spans that are in order.
func FuzzCompile(f *testing.F) {
	f.Add(nginxMain, `h - - [t] "GET / HTTP/1.1" 200 5 "-" "a" "-"`)
	f.Add("0$0", " 000")
	f.Add("$a - $b", "x  -  y")
	for source, line := range compileCases {
		f.Add(source, line)
	}
	// Padding may start the line, and may lengthen any space of a literal.
	unpadded := func(text string) string {
		return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == ' ' }), " ")
	}
	f.Fuzz(func(t *testing.T, source, line string) {
		format, err := Compile(source)
		if err != nil {
			return
		}
		spans, err := format.Match(nil, []byte(line))
		if err == nil && len(spans) < format.Required {
			t.Fatalf("matched with %d of %d variables", len(spans), format.Required)
		}
		at := 0
		for i, span := range spans {
			before, lead := line[at:span.Start], format.Variables[i].Lead
			if unpadded(before) != unpadded(lead) || len(before) < len(lead) || span.End < span.Start || span.End > len(line) {
				t.Fatalf("variable %d is at %v", i, span)
			}
			at = span.End
		}
	})
}

func BenchmarkCompile(b *testing.B) {
	for b.Loop() {
		MustCompile(nginxMain)
	}
}
