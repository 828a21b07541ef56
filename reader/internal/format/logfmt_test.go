package format

import (
	"bytes"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/guardtest"
	"github.com/rowfold/rowfold/internal/kernel"
)

func TestLogfmt(t *testing.T) {
	layout := Layout{Format: Logfmt, Names: []string{"level"}}
	checkLogCases(t, layout, logFields("level", "msg", "http/status"), []logCase{
		{line: `level=info msg="two words" http.status=200`, cells: "info|two words|200"},
		{line: `msg="a \"b\" \\ \n \u00e9 \xe9 C:\Users" level=a\nb`, cells: `a\nb|a "b" \ ` + "\n é \xe9 " + `C:\Users|`},
		{line: `note="level=no msg=no" xlevel=no url=/?level=no`, cells: "||"},
		{line: `level= msg=""`, cells: "||"},
		{line: `level msg=a=b`, cells: "true|a=b|"},
		{line: `msg=5" level=a="b`, cells: `a="b|5"|`},
		{line: "  level=a\tlevel=b", cells: "b||"},
		{line: `LEVEL=a MSG=b`, cells: "a|b|"},
		{line: `msg=a Msg=b`, cells: "|a|"},
		{line: `2026-03-01 08:00:00 the level of this "msg is prose`, cells: "||"},
		{line: `2026-03-01 08:00:00 ERROR failed msg=a`, cause: "level as a word"},
		{line: `level=a bad level`, cells: "a||"},
		{line: `"user id"=7 "msg"="a b" level='not so' x='level=no y'`, cells: "not so|a b|"},
		{line: `level=info, msg="a", http.status=200`, cells: "info|a|200"},
		{line: `level=a, msg=b http.status=1,2`, cells: "a,|b|1,2"},
		{line: "\ufefflevel=a", cells: "a||"},
		{line: `level=info,msg=a`, cause: "only commas"},
		{line: `{"level":"info"}`, cause: "is JSON"},
		{line: `level=info msg="cut sh`, cause: "never closed"},
		{line: `level=info msg="ends in \"`, cause: "never closed"},
		{line: `msg="said "hi" twice"`, cause: "closing quote"},
		{line: "\x00\x00\x00\x00level=info", cause: "copytruncate"},
	})
}

func TestLogfmtValuesWithSpaces(t *testing.T) {
	layout, fields := Layout{Format: Logfmt, Names: []string{"a"}, RefuseCuts: true, Flags: []string{"admin", "new"}}, logFields("a", "msg", "error")
	checkLogCases(t, layout, fields, []logCase{
		{line: `a=2026-03-01 08:00:00,123 msg=db timed out b=1`, cells: "2026-03-01 08:00:00,123|db timed out|"},
		{line: `a=2026-03-01 08:00:00, msg=db down, error=x`, cells: "2026-03-01 08:00:00|db down|x"},
		{line: `a=2026-03-01 08:00:00 +0000 UTC m=+0.1`, cells: "2026-03-01 08:00:00 +0000 UTC||"},
		{line: `a=Sun Mar  1 08:00:00 2026`, cells: "Sun Mar  1 08:00:00 2026||"},
		{line: `a=2026-03-01T08:00:00 cached`, cells: "2026-03-01T08:00:00||"},
		{line: `a=2026-03-01T08:00:00Z SYN`, cells: "2026-03-01T08:00:00Z||"},
		{line: `a=3 MB cached error=1.5 s`, cells: "3 MB||1.5 s"},
		{line: `a=1 cached b=2`, cells: "1||"},
		{line: `a=ann admin new msg="up" cached`, cells: "ann|up|"},
		{line: `a=0x00 ACK PSH FIN b=0`, cells: "0x00||"},
		{line: `b=Ann Lee a=1`, cells: "1||"},
		{line: `a=Ann Lee`, cause: "past a space"},
		{line: `a=200 120ms`, cells: "200||"},
		{line: `a=1 234`, cause: "past a space"},
		{line: `a=could not reach it`, cause: "past a space"},
		{line: `error=connection refused`, cause: "past a space"},
		{line: `a=in progress`, cause: "past a space"},
		{line: `error=unknown error`, cause: "past a space"},
		{line: `a=ann admin lee`, cause: "past a space"},
		{line: `a=ann error`, cells: "ann||true"},
		{line: `error=2000 (slow)`, cells: "||2000"},
		{line: `a=12 Main St`, cause: "past a space"},
		{line: `a=12 Broadway b=1`, cause: "past a space"},
		{line: `08:00:00 INFO sent a=12 angry men`, cause: "past a space"},
		{line: `b=1, a=12 Main St`, cause: "past a space"},
		{line: `a=1 admin new`, cells: "1||"},
		{line: `b=1 error while reading`, cause: "word of prose"},
		{line: `08:00:00 INFO no error b=1`, cause: "word of prose"},
		{line: `b=0x00 ACK error new`, cells: "||true"},
		{line: `[a=1 error=2]`, cells: "1||2"},
		{line: `08:00:00 INFO [req a=1 error=x]: it failed`, cells: "1||x"},
		{line: `08:00:00 INFO [main][a=1][error=x] {msg=db down}`, cells: "1|db down|x"},
		{line: `{a=1 error}`, cells: "1||true"},
		{line: `a=[1] b[0]=1 error=x]`, cells: "[1]||x]"},
		{line: `a=1.2.3.4 GET /a error=[::1]:80 closed`, cells: "1.2.3.4||[::1]:80"},
		{line: `08:00:00 order a=in progress b=1`, cause: "past a space"},
		{line: `08:00:00 order a=New York`, cause: "past a space"},
		{line: `08:00:00 INFO user a=ann logged in`, cause: "past a space"},
		{line: `INFO login failed a=invalid token`, cause: "past a space"},
		{line: `2026-03-01 08:00:00 INFO b=ann a=invalid password`, cause: "past a space"},
		{line: `Mar  1 08:00:00 UTC info [main] app.db - a=invalid token`, cause: "past a space"},
		{line: `AB12: b=<a@b>, error=2.0.0, a=sent (250 OK id=1rX-0a)`, cells: "sent||2.0.0"},
		{line: `AB12: error=5.1.1, a=bounced (said: a=no, sorry (in reply to RCPT))`, cells: "bounced||5.1.1"},
		{line: `a=sent (250 OK error=x) msg=failed (b=1)`, cells: "sent|failed (b=1)|x"},
		{line: `a=Widget (red, b=1), error=x`, cells: "Widget (red, b=1)||x"},
		{line: `b=1 (a=x, error=y)`, cells: "x||y"},
		{line: `b=1 (a=in progress)`, cause: "past a space"},
		{line: `a=Mozilla/5.0 (X11) Gecko`, cause: "past a space"},
		{line: `08:00:00 INFO Payment(a=1, b=12.5, error=EUR)`, cells: "1||EUR"},
		{line: `08:00:00 INFO Order{a=1, error=f(2)} saved`, cells: "1||f(2)"},
		{line: `a=5 b=1 Payment(a=1)`, cells: "5||"},
		{line: `b=(1) a=:) error=f(2)`, cells: ":)||f(2)"},
		{line: `08:00:00 opened for A root(b=0)`, cells: "||"},
		{line: `4F2A: b=<a@b>, a=sent (250 ok, queued)`, cells: "sent||"},
		{line: `a=Ann Lee, error=12 Main St, b=1`, cells: "Ann Lee||12 Main St"},
		{line: `a=1, cached, error=x, admin, b=1`, cells: "1||x"},
		{line: `a=Paris, Texas, b=1`, cause: "past a space"},
		{line: `a=ann; msg="up"; error=x, y;`, cells: "ann|up|x, y"},
		{line: `a=ann; msg=up error=x`, cells: "ann;|up|x"},
		{line: `a=Ann Lee | msg=db down | error=1 cached`, cells: "Ann Lee|db down|1"},
		{line: `b=1 a=ann | logged in`, cells: "ann||"},
		{line: `ann : b=pts/0 ; a=root ; error=/bin/ls -l`, cells: "root||/bin/ls -l"},
	})
}

func TestLogfmtKeysOfKnownKinds(t *testing.T) {
	layout := Layout{Format: Logfmt, Names: []string{"n"}, RefuseCuts: true, ValuedKeys: []string{"user"}, NumberKeys: []string{"n"}}
	checkLogCases(t, layout, logFields("n", "user", "order_id"), []logCase{
		{line: `n=404 Not Found`, cells: "404||"},
		{line: `n=1 234`, cause: "past a space"},
		{line: `INFO order order_id=A7 was paid`, cells: "||A7"},
		{line: `order_id=7 was paid`, cells: "||7"},
		{line: `order_id=not known`, cause: "past a space"},
		{line: `order_id=unknown user`, cause: "may be a flag"},
		{line: `08:00:00 session opened for user root(uid=0) by ann(uid=1000)`, cells: "||"},
		{line: `n=3 for user root`, cells: "3||"},
		{line: `msg=unknown user`, cells: "||"},
		{line: `n=3 user`, cells: "3|true|"},
	})
}

func TestLogfmtFindsKeysAfterBracketsInAnyRow(t *testing.T) {
	for place := range 3 {
		input := strings.Join(slices.Insert([]string{"a=1\n", "a=1 a=1\n"}, place, "[a=1 b=2 c=3\n"), "")
		got, _ := scanLog(t, logScanner(t, logfmtTestLayout, logFields("a"), kernel.Auto), []byte(input))
		if cells := slices.Concat(got.Rows...); !slices.Equal(cells, []string{"1", "1", "1"}) {
			t.Errorf("%q: got %q", input, cells)
		}
	}
}

func TestLogfmtFlags(t *testing.T) {
	const head = "INFO order a=1 cached b=\"x\" new c=not found d=3 MB e= none f=404 Not Found g=12 Broadway\nuser=ann bad user\nuser=ann n=1\nerror=internal server error\nmsg=db down\n"
	if got, want := Flags([]byte(head)), []string{"bad", "cached", "new", "user"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

var (
	longLogfmtKey    = strings.Repeat("k", 64)
	logfmtTestLayout = Layout{Format: Logfmt, Names: []string{"a", longLogfmtKey}}
	logfmtTestFields = logFields("a", "b", "msg", "a/b", "é", longLogfmtKey, longLogfmtKey[1:])
)

// generalLogfmt has the general parser read a line, as a byte order mark before it does.
func generalLogfmt(tb guardtest.TB, layout Layout) logOracle {
	s := logScanner(tb, layout, logfmtTestFields, kernel.Portable)
	return func(line string) (cells []*string, ok bool) {
		got, _ := scanLog(tb, s, []byte(batch.ByteOrderMark+strings.TrimPrefix(line, batch.ByteOrderMark)))
		if len(got.Rows) == 0 {
			return nil, len(got.Bad) == 0
		}
		cells = make([]*string, len(logfmtTestFields))
		for i := range cells {
			if got.Found[i] {
				cells[i] = &got.Rows[0][i]
			}
		}
		return cells, true
	}
}

func TestLogfmtReadsWhatSlogWrites(t *testing.T) {
	text := rapid.StringOfN(rapid.SampledFrom([]rune("ab =\"\\\n\té")), 1, 12, -1)
	rapid.Check(t, func(t *rapid.T) {
		key, values := "a"+text.Filter(func(s string) bool { return !strings.ContainsAny(s, "\"\\\n\t") }).Draw(t, "key"), rapid.SliceOfN(text, 1, 5).Draw(t, "values")
		var log bytes.Buffer
		for _, value := range values {
			slog.New(slog.NewTextHandler(&log, nil)).Info(value, key, value)
		}
		got, causes := scanLog(t, logScanner(t, logfmtTestLayout, logFields("msg", key), kernel.Auto), log.Bytes())
		for i, value := range values {
			if len(causes) > 0 || !slices.Equal(got.Rows[i], []string{value, value}) {
				t.Fatalf("%s: got %q, %q", &log, got.Rows, causes)
			}
		}
	})
}

func TestLogfmtFastPathAgreesWithGeneralParser(t *testing.T) {
	word := rapid.Custom(func(t *rapid.T) string {
		return rapid.SampledFrom([]string{"a", "b", "A", "B", "a.b", "ab", "s", "msg", "é", "É", "", longLogfmtKey, longLogfmtKey[1:]}).Draw(t, "key") +
			rapid.SampledFrom([]string{"", "=", "=1", "=x", "=a=b", `=x\n`, `=""`, `="x b=2"`, `="\\"`, `="\" a=\""`, `="` + strings.Repeat("a=1 ", 20) + `"`}).Draw(t, "value")
	})
	line := rapid.Map(rapid.SliceOfN(word, 1, 6), func(words []string) string { return strings.Join(words, " ") })
	rapid.Check(t, func(t *rapid.T) {
		layout := logfmtTestLayout
		layout.PairFirst = rapid.Bool().Draw(t, "pair first")
		layout.RefuseCuts, layout.Flags = rapid.Bool().Draw(t, "refuse cuts"), []string{"ab"}
		layout.ValuedKeys, layout.NumberKeys = []string{"b"}, []string{"b"}
		checkLog(t, layout, logfmtTestFields, drawLog(t, line, []string{"=", `="`, "a", "\v", ",", "'", "='", ",b=", "{", ";", "; ", " | ", " ; ", "(", " (", ")", ") ", "); ", "[", "]", "}", "]:", ").", "][", " [", "][a=1"}), generalLogfmt(t, layout))
	})
}

func FuzzLogfmt(f *testing.F) {
	f.Add(`a=1 b="x \"y\" a=2" a.b` + "\r\n" + `prose "b` + "\n\n" + `B=="open É="x"y`)
	f.Fuzz(func(t *testing.T, input string) {
		checkLog(t, logfmtTestLayout, logfmtTestFields, input, generalLogfmt(t, logfmtTestLayout))
	})
}

func BenchmarkLogfmt(b *testing.B) {
	messages := []string{`"request served"`, "served", `"no \"row\" found"`}
	for name, messages := range map[string][]string{"plain": messages[:2], "escapes": messages} {
		r := rand.New(rand.NewPCG(1, 2))
		var input []byte
		for range 10000 {
			input = fmt.Appendf(input, "time=2026-03-01T08:%02d:%02d.%03dZ level=info service=%s host=web-%d method=GET "+
				"path=/api/items/%d status=%d took=%.2fms bytes=%d msg=%s\n",
				r.IntN(60), r.IntN(60), r.IntN(1000), "checkout-api"[:3+r.IntN(9)], r.IntN(1000), r.IntN(5000), 200+r.IntN(300),
				100*r.ExpFloat64(), r.IntN(20000), messages[r.IntN(len(messages))])
		}
		names := []string{"service", "status", "took"}
		b.Run(name, func(b *testing.B) { benchmarkLog(b, Layout{Format: Logfmt, Names: names}, logFields(names...), input) })
	}
}
