package format

import (
	"bytes"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/guardtest"
	"github.com/rowfold/rowfold/internal/kernel"
)

// appLines are lines and their time, level and msg. A line with none of them is more of the record above.
var appLines = [][2]string{
	{"2026-03-01 08:00:01,000 INFO  [main] app.Boot - up", "2026-03-01 08:00:01,000|info|[main] app.Boot - up"},
	{"2026-03-01 08:00:01,000 WARN -5 degrees", "2026-03-01 08:00:01,000|warn|-5 degrees"},
	{"08:00:01.123 [debug-1] ERROR c.e.App - down", "08:00:01.123|error|c.e.App - down"},
	{"2026-03-01T08:00:01.123+01:00  INFO 7 --- [main] c.e.App : up", "2026-03-01T08:00:01.123+01:00|info|7 --- [main] c.e.App : up"},
	{"[2026-03-01T08:00:01,123][WARN ][o.e.n.Node] slow", "2026-03-01T08:00:01,123|warn|[o.e.n.Node] slow"},
	{"01-Mar-2026 08:00:01.123 SEVERE [main] down", "01-Mar-2026 08:00:01.123|error|[main] down"},
	{" INFO [main] 2026-03-01 08:00:01,000 Gossiper.java - up", "2026-03-01 08:00:01,000|info|Gossiper.java - up"},
	{"2026-03-01 08:00:01,000 - uvicorn.error - INFO - no error here", "2026-03-01 08:00:01,000|info|no error here"},
	{"2026-03-01 08:00:01.000 | CRITICAL | app:run:7 - down", "2026-03-01 08:00:01.000|fatal|app:run:7 - down"},
	{"[2026-03-01 08:00:01 +0000] [7] [INFO] Booting", "2026-03-01 08:00:01 +0000|info|Booting"},
	{"[2026-03-01 08:00:01,123: WARNING/MainProcess] slow", "2026-03-01 08:00:01,123|warn|slow"},
	{"WARNING:root:slow", "|warn|root:slow"},
	{"ERROR: job due 2026-03-01 08:00:00 failed", "|error|job due 2026-03-01 08:00:00 failed"},
	{"fail: Shop.Db[0]", "|error|Shop.Db[0]"},
	{"E0301 08:00:02.000000       1 sync.go:88] failed", "2026-03-01T08:00:02.000000|error|failed"},
	{"2026-03-01T08:00:01.000Z\tdpanic\tmain.go:10\tup", "2026-03-01T08:00:01.000Z|fatal|main.go:10\tup"},
	{"W, [2026-03-01T08:00:01.123456 #71]  WARN -- : slow", "2026-03-01T08:00:01.123456|warn|slow"},
	{"[08:00:01 INF] up", "08:00:01|info|up"},
	{"2026-03-01 08:00:01.123 -05:00 [FTL] down", "2026-03-01 08:00:01.123 -05:00|fatal|down"},
	{"[2026-03-01 08:00:02] production.ERROR: failed", "2026-03-01 08:00:02|error|failed"},
	{"2026-03-01 08:00:01.000 UTC [71] ann@shop LOG:  up", "2026-03-01 08:00:01.000 UTC|info|up"},
	{"2026-03-01 08:00:01.000 CET [71] STATEMENT:  select ERROR from t", "2026-03-01 08:00:01.000 CET||[71] STATEMENT:  select ERROR from t"},
	{"2026-03-01T08:00:01.835618Z 0 [Note] [MY-012487] up", "2026-03-01T08:00:01.835618Z|notice|[MY-012487] up"},
	{"2026-03-01T08:00:01.1Z 0 [System] [MY-013172] [Server] ERROR up", "2026-03-01T08:00:01.1Z|info|[MY-013172] [Server] ERROR up"},
	{"2026-03-01T08:00:01.1Z 0 [System] ERROR down", "2026-03-01T08:00:01.1Z|error|down"},
	{"2026-03-01T08:00:01: PM2 log: Error: App [api:0] online", "2026-03-01T08:00:01|info|Error: App [api:0] online"},
	{"2026-03-01T08:00:01: PM2 error: spawn ENOENT", "2026-03-01T08:00:01|error|spawn ENOENT"},
	{"2026/03/01 08:00:02 [emerg] 17#17: bind() failed", "2026/03/01 08:00:02|fatal|17#17: bind() failed"},
	{"[Sun Mar 01 08:00:02.000000 2026] [php:error] [pid 7] failed", "Sun Mar 01 08:00:02.000000 2026|error|[pid 7] failed"},
	{"[01-Mar-2026 09:00:02 Europe/Paris] PHP Warning:  slow", "2026-03-01T08:00:02Z|warn|slow"},
	{"[2026-03-01T08:00:01Z DEBUG shop::db] up", "2026-03-01T08:00:01Z|debug|up"},
	{"03-01 08:00:01.811  1702  2395 W Window: slow", "2026-03-01T08:00:01.811|warn|Window: slow"},
	{"Mar  1 08:00:01.999 [notice] up", "2026-03-01T08:00:01.999|notice|up"},
	{"20260301-8:0:1:25|Step|up", "2026-03-01T08:00:01.025||Step|up"},
	{"20260301.080001,672:DEBUG:up", "2026-03-01T08:00:01,672|debug|up"},
	{"03/01/2026 8:00:01 PM ERROR down", "03/01/2026 8:00:01 PM|error|down"},
	{"1772352000123 info up", "1772352000123|info|up"},
	{"1.772352e+09\tinfo\tup  ", "1.772352e+09|info|up"},
	{"8:00AM INF up", "8:00AM|info|up"},
	{"INFO 03-01 08:00:01 up", "2026-03-01T08:00:01|info|up"},
	{"01 Mär 2026 08:00:01,000 WARN slow", "01 Mär 2026 08:00:01,000|warn|slow"},
	{"Mar 01, 2026 8:00:01\u202fPM shop.Db run", "Mar 01, 2026 8:00:01\u202fPM||shop.Db run"},
	{"2026-03-01 08:00:01 INFO  ", "2026-03-01 08:00:01|info|"},
	{"AUDIT 2026-03-01 08:00:01 ann left", "2026-03-01 08:00:01||ann left"},
	{"2026/03/01 08:00:01 GET /error/page", "2026/03/01 08:00:01||GET /error/page"},
	{"2026/03/01 08:00:01 dial error: refused", "2026/03/01 08:00:01||dial error: refused"},
	{"2026/03/01 08:00:01 Log rotated status=ERROR", "2026/03/01 08:00:01||Log rotated status=ERROR"},
	{"2026/03/01 08:00:01 the peer has sent ERROR again", "2026/03/01 08:00:01||the peer has sent ERROR again"},
	{"[2026-03-01T08:00:01.123+0000] {task.py:12} INFO - up", "2026-03-01T08:00:01.123+0000|info|up"},
	{"2026/03/01 08:00:01 got {state: ERROR}", "2026/03/01 08:00:01||got {state: ERROR}"},
	{"2026-03-01 08:00:01,000 - error - INFO - up", "2026-03-01 08:00:01,000|info|up"},
	{"2026-03-01 08:00:01,000 - error - down", "2026-03-01 08:00:01,000|error|down"},
	{"2026-03-01 08:00:01.000 UTC [71] DETAIL:  Error: no row", "2026-03-01 08:00:01.000 UTC||[71] DETAIL:  Error: no row"},
	{"2026-03-01 08:00:01,000 [main] {} ERROR down", "2026-03-01 08:00:01,000|error|down"},
	{"2026-03-01 08:00:01,000 [main] {id=1, state=DEBUG} ERROR down", "2026-03-01 08:00:01,000|error|down"},
	{"2026-03-01 08:00:01,000 [Ann's thread] [user='a'] WARN slow", "2026-03-01 08:00:01,000|warn|slow"},
	{"2026-03-01 08:00:01 [ 'ERROR', 'WARN' ]", "2026-03-01 08:00:01||[ 'ERROR', 'WARN' ]"},
	{`2026-03-01 08:00:01 {"a":"} ERROR"}`, `2026-03-01 08:00:01||{"a":"} ERROR"}`},
	{"7:M 01 Mar 2026 08:00:01.123 # Stopping", "01 Mar 2026 08:00:01.123|warn|Stopping"},
	{"[01-Mar-2026 08:00:11 UTC] PHP Fatal error:  Uncaught", "01-Mar-2026 08:00:11 UTC|fatal|Uncaught"},
	{"[01-Mar-2026 08:00:11 UTC] PHP Parse error:  syntax error", "01-Mar-2026 08:00:11 UTC|error|syntax error"},
	{"[main] 2026-03-01 08:00:02 ERROR down", "2026-03-01 08:00:02|error|down"},
	{`192.0.2.1 - - [01/Mar/2026 08:00:01] "GET /" 200 -`, `01/Mar/2026 08:00:01||"GET /" 200 -`},
	{"2026-03-01T08:00:02.000Z [api] error: db down", "2026-03-01T08:00:02.000Z|error|db down"},
	{"2026-03-01T08:00:02.000Z [7] (api) warn: slow", "2026-03-01T08:00:02.000Z|warn|slow"},
	{"2026-03-01T08:00:02.000Z [api] dial [::1] error: refused", "2026-03-01T08:00:02.000Z||[api] dial [::1] error: refused"},
	{"2026-03-01 08:00:02 fail: Shop.Db[0] down", "2026-03-01 08:00:02|error|Shop.Db[0] down"},
	{"2026-03-01 08:00:02 fail: no row", "2026-03-01 08:00:02||fail: no row"},
	{"E20260301 08:00:02.000000 7 db.cc:12] down", "2026-03-01T08:00:02.000000|error|down"},
	{"[E 260301 08:00:02 web:1] down", "260301 08:00:02|error|down"},
	{"2026-03-01 08:00:02.000000: W core/run.cc:12] slow", "2026-03-01 08:00:02.000000|warn|core/run.cc:12] slow"},
	{"2026-03-01T08:00:02.000+0000 E  STORAGE  [main] down", "2026-03-01T08:00:02.000+0000|error|STORAGE  [main] down"},
	{"03-01 08:00:02.000 E/Db( 7): down", "2026-03-01T08:00:02.000|error|Db( 7): down"},
	{"2026/03/01 08:00:02 Error connecting to db", "2026/03/01 08:00:02|error|Error connecting to db"},
	{"2026/03/01 08:00:02 Error Connecting failed", "2026/03/01 08:00:02|error|Connecting failed"},
	{"2026/03/01 08:00:02 Info connecting to db", "2026/03/01 08:00:02|info|connecting to db"},
	{"\r  5%|▌   | 5/100 [00:01<00:19]\r  6%|▌   | 6/100 [00:01<00:18]2026-03-01 08:00:02,000 ERROR down", "2026-03-01 08:00:02,000|error|down"},
	{" 5%|#   |\r        \rWARNING:root:slow", "|warn|root:slow"},
	{"\r  5%|▌   | 5/100 [00:01<00:19]\r100%|████| 100/100 [00:20<00:00]"},
	{"\r[00:00:01] ## 1/10\r[00:00:05] #### 10/10"},
	{"2026-03-01 08:00:02 I/O failed", "2026-03-01 08:00:02||I/O failed"},
	{"2026-03-01 08:00:02 I am up", "2026-03-01 08:00:02||I am up"},
	{"PSQLException: ERROR: no row at 2026-03-01 08:00:00"}, {"Date: Sun, 01 Mar 2026 08:00:00 GMT"}, {"idle since 2026-03-01 08:00:00"},
	{"DEBUG = True"},
	{"java.sql.SQLException: at 08:00:01"}, {"\tat app.Db.run(Db.java:41)"}, {"Error: connect ECONNREFUSED"}, {"Note that it failed"},
	{"    2026-03-01 08:00:01 INFO quoted"}, {"00:11:22:33:44:55 is up"}, {"2026-03-01 was a Sunday"}, {"I am here"}, {`{"a":1}`},
}

var (
	appLayout = Layout{Format: App, Year: 2026, Traces: DropTraces}
	appFields = logFields("time", "level", "msg")
)

func TestAppLines(t *testing.T) {
	for _, c := range appLines {
		got, _ := scanLog(t, logScanner(t, appLayout, appFields, kernel.Auto), []byte(strings.Repeat(c[0]+"\r\n", 2)))
		var want [][]string
		if c[1] != "" {
			want = [][]string{strings.SplitN(c[1], "|", 3), strings.SplitN(c[1], "|", 3)}
		}
		if !reflect.DeepEqual(got.Rows, want) || len(got.Bad) > 0 {
			t.Errorf("%q: got %q and the bad lines %v, want %q", c[0], got.Rows, got.Bad, c[1])
		}
	}
}

// checkAppAlone holds the fast path and the parser's memory to what a new splitter says of each line.
func checkAppAlone(tb guardtest.TB, layout Layout, input []byte) {
	tb.Helper()
	got, _ := scanLog(tb, logScanner(tb, layout, appFields, kernel.Auto), input)
	var want [][]string
	for line := range bytes.Lines(input) {
		alone, _ := scanLog(tb, logScanner(tb, layout, appFields, kernel.Portable), line)
		want = append(want, alone.Rows...)
	}
	if !reflect.DeepEqual(got.Rows, want) {
		tb.Fatalf("%q\ngot  %q\nwant %q", input, got.Rows, want)
	}
}

func TestAppLinesStandAlone(t *testing.T) {
	piece := func(all ...string) *rapid.Generator[string] { return rapid.SampledFrom(all) }
	starts := piece("2026-03-01 08:00:01", "2026-03-01 08:00:01", "[2026-03-01 08:00:01", "2026-03-01T08:00:01.123Z", "08:00:01", "2026-03-01 08:00", "[Mar  1 08:00:01 2026")
	words := piece("", " ", " ", " INFO", " INFO", " Error", " error", " Note", " [warn", " LOG", " E", "]", ":", "-", "=", ".x", " UTC", ",123", " 2026", " +01", " [t-1]", " [t-2]", " db", " - error", " - INFO -", " {a}", " {", "}", "'", ":  ", " (a)", " fail:", " D[0]", " a:1]", "/", " [debug1]", " [debug7]", " [System]", " [MY-1]", " PM2 log:", " PM3 log:", " No", " ERROR", "\r")
	rapid.Check(t, func(t *rapid.T) {
		var input []byte
		start := starts.Draw(t, "start") + strings.Join(rapid.SliceOfN(words, 0, 2).Draw(t, "shared"), "")
		for range 30 {
			input = fmt.Appendln(input, rapid.OneOf(rapid.Just(start), starts).Draw(t, "start")+strings.Join(rapid.SliceOfN(words, 0, 4).Draw(t, "words"), ""))
		}
		layout := appLayout
		layout.Style.Unlevelled = rapid.Bool().Draw(t, "unlevelled")
		checkAppAlone(t, layout, input)
	})
}

func FuzzApp(f *testing.F) {
	for _, c := range appLines {
		f.Add([]byte(c[0]+"\n"+c[0]+"\n"), false)
	}
	f.Fuzz(func(t *testing.T, input []byte, prefixed bool) {
		twoLines := Layout{Format: App, Style: AppStyle{LevelBelow: true, Prefixed: prefixed}, Traces: JoinTraces}
		scanLog(t, logScanner(t, twoLines, appFields, kernel.Auto), input)
		layout := appLayout
		layout.Style.Prefixed = prefixed
		checkAppAlone(t, layout, input)
		for line := range bytes.SplitSeq(input, []byte("\n")) {
			JudgeApp(line, prefixed)
		}
	})
}

func TestRepeatsBecomeRowsInOrder(t *testing.T) {
	const start = "Mar  1 08:00:00 h p: "
	input := []byte(start + "a\n" + start + "message repeated 9000 times: [ b]\nnoise\n" + start + "message repeated 2 times: [ \x1b[1mc]\n" +
		start + "message repeated 100001 times: [ d]\n")
	var got strings.Builder
	_, err := logScanner(t, Layout{Format: Syslog}, logFields("msg"), kernel.Auto).ScanFrom("", input, len(input), func(b *batch.Batch) error {
		for row := range b.Rows() {
			got.Write(b.Columns[0].Cell(row))
		}
		got.WriteString(strings.Repeat("!", len(b.Bad)))
		return nil
	})
	if want := "a" + strings.Repeat("b", 9000) + "!cc!"; err != nil || got.String() != want {
		t.Errorf("got %d bytes that end in %q, and %v", got.Len(), got.String()[max(got.Len()-9, 0):], err)
	}
}
