package format

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/logtext"
)

func TestJSONLines(t *testing.T) {
	nested := func(depth int) string {
		return `{"k":1,"x":` + strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1) + "}"
	}
	layout := Layout{Format: JSONL, Names: []string{"k"}}
	checkLogCases(t, layout, logFields("k", "a/b", "list/1/v"), []logCase{
		{line: `{"k":"x","a":{"b":-1.5e3},"list":[{"v":1},{"v":true},{"v":3}]}`, cells: "x|-1.5e3|true"},
		{line: ` { "a" : { "b" : null } , "k" : "null" } `, cells: "null||"},
		{line: `{}`, cells: "||"},
		{line: `{"x":{"k":1},"note":"\"k\":2,\\","b":3}`, cells: "||"},
		{line: `{"\u006b":"\u00e9\ud83d\ude00\ud83d\n\/"}`, cells: "é😀\\ud83d\n/||"},
		{line: "{\"k\":\"caf\xe9\\t\"}", cells: "caf\xe9\t||"},
		{line: `{"k":{"q":"\""},"a":{"b":[1, 2]}}`, cells: `{"q":"\""}|[1, 2]|`},
		{line: `{"k":1,"k":2,"a":{"b":1},"a":{}}`, cells: "2||"},
		{line: `{"a.b":1}`, cells: "|1|"},
		{line: `{"a":{"b":2},"a.b":1}`, cells: "|2|"},
		{line: `{"a.b":1,"a":{"b":2},"a":0}`, cells: "|1|"},
		{line: `{"K":1,"A":{"B":2}}`, cells: "1|2|"},
		{line: `{"a":{"b":1,"B":2}}`, cells: "|1|"},
		{line: nested(1000), cells: "1||"},
		{line: nested(1001), cause: "limit of 1,000"},
		{line: `{"k":12`, cause: "cut short"},
		{line: `{"k":"a\u00`, cause: "cut short"},
		{line: `{"k":1}{"k":2}`, cause: "text follows"},
		{line: `{"k":01}`, cause: `"1" at byte 7`},
		{line: `{"k":1,}`, cause: "a name in double quotes"},
		{line: `{"k":[1}}`, cause: "a comma or ]"},
		{line: `{"k":"C:\Users"}`, cause: "an escape"},
		{line: `{"k":Nan}`, cause: "where a value should be"},
		{line: `[{"k":1}]`, cause: "not a JSON object"},
		{line: "\x00\x00\x00\x00" + `{"k":1}`, cause: "copytruncate"},
	})
}

var (
	jsonTestLayout = Layout{Format: JSONL, Names: []string{"b"}}
	jsonTestFields = logFields("a", "b", "a/b", "a/b/c", "a.b", "c/1", "c/0/a", "A/b", "a/b")
)

// plainJSON finds fields with encoding/json.
func plainJSON(fields []field.Field) logOracle {
	return func(line string) ([]*string, bool) {
		if !json.Valid([]byte(line)) || strings.TrimSpace(line)[0] != '{' {
			return nil, false
		}
		cells := make([]*string, len(fields))
		for i, f := range fields {
			raw := plainJSONFind([]byte(line), f.Path, false)
			if raw == nil {
				raw = plainJSONFind([]byte(line), f.Path, true)
			}
			if raw == nil {
				continue
			}
			cell := ""
			if json.Unmarshal(raw, &cell) != nil {
				cell = string(raw)
			}
			if strings.ContainsRune(cell, utf8.RuneError) { // encoding/json makes all lone surrogates alike
				cell = string(logtext.Unescape(nil, raw[1:len(raw)-1]))
			}
			cells[i] = &cell
		}
		return cells, true
	}
}

func plainJSONFind(raw json.RawMessage, path []field.Step, anyCase bool) json.RawMessage {
	if raw == nil || len(path) == 0 {
		return raw
	}
	if path[0].IsIndex {
		var items []json.RawMessage
		if json.Unmarshal(raw, &items) != nil || path[0].Index >= len(items) {
			return nil
		}
		return plainJSONFind(items[path[0].Index], path[1:], anyCase)
	}
	for n := 1; n <= len(path) && !path[n-1].IsIndex; n++ {
		if found := plainJSONFind(plainJSONMember(raw, field.Field{Path: path[:n]}.Flat(), anyCase), path[n:], anyCase); found != nil {
			return found
		}
	}
	return nil
}

func plainJSONMember(raw json.RawMessage, wanted string, anyCase bool) json.RawMessage {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	if opener, _ := decoder.Token(); opener != json.Delim('{') {
		return nil
	}
	var exact, near json.RawMessage
	for decoder.More() {
		name, _ := decoder.Token()
		var value json.RawMessage
		if err := decoder.Decode(&value); err != nil {
			panic(err)
		}
		if name == wanted {
			exact = value
		} else if anyCase && strings.EqualFold(name.(string), wanted) {
			near = value
		}
	}
	if exact != nil {
		return exact
	}
	return near
}

func drawJSON(t *rapid.T, depth int, object bool) string {
	space := rapid.SampledFrom([]string{"", "", "", "", " ", "\t "})
	name := rapid.SampledFrom([]string{"a", "a", "b", "b", "c", "A", "B", "a.b", "b.c", `\u0061`, "", `x\"`, "a name longer than two words"})
	if !object && (depth == 0 || rapid.Bool().Draw(t, "plain")) {
		return rapid.SampledFrom([]string{
			"0", "7", "-12", "10.25", "0.5", "1e5", "-0.0E-2", strings.Repeat("9", 70), "true", "false", "null",
			`""`, `"x"`, `"null"`, `"é"`, `"\\"`, `"\",\"a\":1"`, `"\ud83d\ude00\n"`, `"` + strings.Repeat("long ", 30) + `"`,
		}).Draw(t, "value")
	}
	object = object || rapid.Bool().Draw(t, "object")
	items := make([]string, rapid.IntRange(0, 4).Draw(t, "size"))
	for i := range items {
		if object {
			items[i] = `"` + name.Draw(t, "name") + `":`
		}
		items[i] += space.Draw(t, "space") + drawJSON(t, depth-1, false) + space.Draw(t, "space")
	}
	if object {
		return "{" + strings.Join(items, ",") + "}"
	}
	return "[" + strings.Join(items, ",") + "]"
}

func TestJSONLinesAgreeWithEncodingJSON(t *testing.T) {
	line := rapid.Custom(func(t *rapid.T) string { return drawJSON(t, 3, true) })
	rapid.Check(t, func(t *rapid.T) {
		input := drawLog(t, line, strings.Split(`{ } [ ] , : 0 1 . - e + n \u \x`, " "))
		fields := rapid.SliceOfN(rapid.SampledFrom(jsonTestFields), 0, 4).Draw(t, "fields")
		checkLog(t, jsonTestLayout, fields, strings.ToValidUTF8(input, "?"), plainJSON(fields))
	})
}

func FuzzJSONLines(f *testing.F) {
	f.Add(`{"a":{"b":1.5},"c":[{"a":"\n"},null]}` + "\n" + `{"a":{"b":01},"c":[{"a":"\q"},nul]}`)
	f.Add(`{"A":{"b":{"c":[]}}, "a.b":"x","a":2}` + "\r\n\n" + `{"b":"\ud83d\ude00"}`)
	f.Fuzz(func(t *testing.T, input string) {
		if !utf8.ValidString(input) || strings.Count(input, "[")+strings.Count(input, "{") > 1000 {
			t.Skip("encoding/json replaces bytes that are not UTF-8, and nests deeper")
		}
		checkLog(t, jsonTestLayout, jsonTestFields, input, plainJSON(jsonTestFields))
	})
}

func BenchmarkJSONLines(b *testing.B) {
	for _, varied := range []bool{false, true} {
		r := rand.New(rand.NewPCG(1, 2))
		var input []byte
		for range 8000 {
			input = fmt.Appendf(input, `{"time":"2026-03-01T08:%02d:%02d.%03dZ","level":"info","service":"%s","host":"web-%d",`+
				`"http":{"method":"GET","path":"/api/items/%d","status":%d},"ms":%.2f,"bytes":%d,"trace":"%016x",`,
				r.IntN(60), r.IntN(60), r.IntN(1000), "checkout-api"[:3+r.IntN(9)], r.IntN(1000), r.IntN(5000), 200+r.IntN(300),
				100*r.ExpFloat64(), r.IntN(20000), r.Uint64())
			if varied && r.IntN(4) == 0 {
				input = fmt.Appendf(input, `"error%d":{"text":"no \"row\"\n","retry":true,"ids":[1%s]},`, r.IntN(8), strings.Repeat(",7", r.IntN(4)))
			}
			input = fmt.Appendf(input, `"user":%d,"msg":"request served"}`+"\n", r.IntN(100000))
		}
		b.Run(fmt.Sprint("varied=", varied), func(b *testing.B) {
			benchmarkLog(b, Layout{Format: JSONL}, logFields("service", "http/status", "ms"), input)
		})
	}
}
