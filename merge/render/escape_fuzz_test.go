package render

import (
	"encoding/csv"
	"encoding/json"
	"html"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	tt "github.com/rowfold/rowfold/merge/internal/tabletest"
)

// fuzzText gives check a table with some text as both a column's name and its key.
func fuzzText(f *testing.F, check func(t *testing.T, text string, table Table)) {
	for _, seed := range []string{"=1+1", " @a", "-1,5", "a\"b,c\td", "\r\n", "\x1b[2J\u009b", "\u202e\ufeff", "caf\xe9", `\|<b>&amp;*`, "東京 "} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if text == "" || text == "count" {
			t.Skip("an empty key is missing, and a repeated name is changed")
		}
		header := tt.Header("key", "count", 0)
		header[0].Name = text
		check(t, text, tt.Table{Header: header, Rows: []tt.Row{{tt.Text(text), tt.Number("1")}}})
	})
}

// withHexBytes is text as a format for programs must give it back.
func withHexBytes(text string) string {
	var want strings.Builder
	for i, r := range text {
		if _, size := utf8.DecodeRuneInString(text[i:]); r == utf8.RuneError && size == 1 {
			want.WriteString(`\x` + strconv.FormatUint(uint64(text[i]), 16))
		} else {
			want.WriteRune(r)
		}
	}
	return want.String()
}

func FuzzTerminalIsNotDriven(f *testing.F) {
	fuzzText(f, func(t *testing.T, text string, table Table) {
		outputs := []string{Escape(text)}
		for _, format := range []Format{Aligned, CSV, TSV, JSON, JSONL, Markdown, Challenge} {
			outputs = append(outputs, written(t, table, Options{Format: format, Terminal: true}))
		}
		for _, out := range outputs {
			if !utf8.ValidString(out) || strings.ContainsFunc(out, func(r rune) bool { return r != '\n' && r != '\t' && isHidden(r) }) {
				t.Errorf("%q is written as %q", text, out)
			}
		}
	})
}

func FuzzDelimitedTextReadsBack(f *testing.F) {
	formula := regexp.MustCompile(`^ *([=@\t\r\n]|[-+].*[(!|])`)
	fuzzText(f, func(t *testing.T, text string, table Table) {
		for format, delimiter := range map[Format]rune{CSV: ',', TSV: '\t'} {
			reader := csv.NewReader(strings.NewReader(written(t, table, Options{Format: format})))
			reader.Comma = delimiter
			rows, err := reader.ReadAll()
			if err != nil || len(rows) != 2 || len(rows[1]) != 2 || rows[0][0] != rows[1][0] {
				t.Fatalf("%q reads back as %q, %v", text, rows, err)
			}
			want := strings.ReplaceAll(withHexBytes(text), "\r\n", "\n") // as encoding/csv reads it
			if got := rows[1][0]; got != want && got != "'"+want || formula.MatchString(got) {
				t.Errorf("%q reads back from %s as %q", text, format, got)
			}
		}
	})
}

func FuzzJSONTextReadsBack(f *testing.F) {
	fuzzText(f, func(t *testing.T, text string, table Table) {
		var object map[string]json.RawMessage
		var got string
		out, want := written(t, table, Options{Format: JSONL}), withHexBytes(text)
		if json.Unmarshal([]byte(out), &object) != nil || json.Unmarshal(object[want], &got) != nil || got != want {
			t.Errorf("%q is written as %s", text, out)
		}
	})
}

func FuzzMarkdownTextIsNoMarkup(f *testing.F) {
	escaped := regexp.MustCompile(`\\(.)`)
	fuzzText(f, func(t *testing.T, text string, table Table) {
		lines := strings.Split(written(t, table, Options{Format: Markdown}), "\n")
		cell := strings.TrimSuffix(strings.TrimPrefix(lines[2], "| "), " | 1 |")
		shown := html.UnescapeString(escaped.ReplaceAllString(cell, "$1"))
		if len(lines) != 4 || shown != Escape(text) || strings.ContainsAny(escaped.ReplaceAllString(cell, ""), "|<>`*_~[]$") {
			t.Errorf("%q is written as %q", text, lines)
		}
	})
}
