package split

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rowfold/rowfold/reader/split/internal/logtext"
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
		{line: `LEVEL=a MSG=b`, cells: "|b|"},
		{line: `msg=a Msg=b`, cells: "|a|"},
		{line: `the level of this "msg is prose`, cells: "||"},
		{line: `level=info msg="cut sh`, cause: "never closed"},
		{line: `level=info msg="ends in \"`, cause: "never closed"},
		{line: `msg="said "hi" twice"`, cause: "closing quote"},
		{line: "\x00\x00\x00\x00level=info", cause: "copytruncate"},
	})
}

var (
	longLogfmtKey    = strings.Repeat("k", 64)
	logfmtTestLayout = Layout{Format: Logfmt, Names: []string{"a", longLogfmtKey}}
	logfmtTestFields = logFields("a", "b", "a/b", "é", longLogfmtKey, longLogfmtKey[1:])
	logfmtWord       = regexp.MustCompile(`^[ \t-\r]*([^ \t-\r=]*)(?:(=)(?:(")((?s:\\.|[^"\\])*)("?)|([^ \t-\r]*)))?`)
)

func plainLogfmt(line string) ([]*string, bool) {
	type pair struct{ key, value string }
	var pairs []pair
	prose := true
	for line != "" {
		m := logfmtWord.FindStringSubmatch(line)
		line = line[len(m[0]):]
		p := pair{m[1], m[6]}
		switch {
		case m[2] == "":
			p.value = "true"
		case m[3] != "":
			if m[5] == "" || line != "" && !strings.ContainsAny(line[:1], " \t\v\f\r") {
				return nil, false
			}
			p.value = string(logtext.Unescape(nil, []byte(m[4])))
		}
		pairs, prose = append(pairs, p), prose && (m[1] == "" || m[2] == "")
	}
	if prose {
		return nil, true
	}
	slices.Reverse(pairs)
	cells := make([]*string, len(logfmtTestFields))
	for i, f := range logfmtTestFields {
		key := columnName(f.Path)
		at := slices.IndexFunc(pairs, func(p pair) bool { return p.key == key })
		if at < 0 && !slices.Contains(logfmtTestLayout.Names, key) {
			at = slices.IndexFunc(pairs, func(p pair) bool { return equalButForCase([]byte(p.key), key) })
		}
		if at >= 0 {
			cells[i] = &pairs[at].value
		}
	}
	return cells, true
}

func TestLogfmtAgreesWithARegexp(t *testing.T) {
	word := rapid.Custom(func(t *rapid.T) string {
		return rapid.SampledFrom([]string{"a", "b", "A", "B", "a.b", "ab", "é", "É", "", longLogfmtKey, longLogfmtKey[1:]}).Draw(t, "key") +
			rapid.SampledFrom([]string{"", "=", "=1", "=a=b", `=x\n`, `=""`, `="x b=2"`, `="\\"`, `="\" a=\""`, `="` + strings.Repeat("a=1 ", 20) + `"`}).Draw(t, "value")
	})
	line := rapid.Map(rapid.SliceOfN(word, 1, 6), func(words []string) string { return strings.Join(words, " ") })
	rapid.Check(t, func(t *rapid.T) {
		checkLog(t, logfmtTestLayout, logfmtTestFields, drawLog(t, line, []string{"=", `="`, "a", "\v"}), plainLogfmt)
	})
}

func FuzzLogfmt(f *testing.F) {
	f.Add(`a=1 b="x \"y\" a=2" a.b` + "\r\n" + `prose "b` + "\n\n" + `B=="open É="x"y`)
	f.Fuzz(func(t *testing.T, input string) { checkLog(t, logfmtTestLayout, logfmtTestFields, input, plainLogfmt) })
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
