package render

import (
	"errors"
	"io"
	"strings"
	"syscall"
	"testing"

	tt "github.com/rowfold/rowfold/merge/internal/tabletest"
)

func writtenBoard(t interface{ Fatal(...any) }, b Board, o Options) string {
	var out strings.Builder
	if _, err := WriteBoard(&out, b, o); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func smallBoard() Board {
	means := tt.Table{Header: tt.Header("k", "mean(x)", 0), Rows: []tt.Row{{tt.Text("a"), tt.Mean("1", 3)}, {tt.Text("b"), tt.Mean("2", 1)}}}
	return Board{Title: "<Site>", Sections: []Section{
		{Name: "z", Title: "\x1bMeans #", Table: means, Precision: new(1)},
		{Name: "a", Table: tt.Table{Header: tt.Header("k", "count", 0)}},
	}}
}

func TestBoard(t *testing.T) {
	for _, c := range []struct {
		options Options
		want    string
	}{
		{Options{}, "<Site>\n══════\n\n\\x1bMeans #\n\nk  mean(x)\n─  ───────\na      0.3\nb      2.0\n\na\n\nk  count\n─  ─────\n"},
		{Options{Format: Markdown}, "# &lt;Site&gt;\n\n## \\\\x1bMeans \\#\n\n| k | mean(x) |\n| --- | ---: |\n| a | 0.3 |\n| b | 2.0 |\n\n## a\n\n| k | count |\n| --- | ---: |\n"},
		{Options{Format: JSON}, "{\n  \"z\": [\n    {\"k\":\"a\",\"mean(x)\":0.3},\n    {\"k\":\"b\",\"mean(x)\":2.0}\n  ],\n  \"a\": []\n}\n"},
		{Options{Format: JSON, Only: "a"}, "[]\n"},
		{Options{Format: CSV, Only: "z", Precision: new(3)}, "k,mean(x)\na,0.3\nb,2.0\n"},
		{Options{Format: CSV, Only: "a", Continues: true}, "k,count\n\n"},
		{Options{Format: JSONL, Only: "a", Continues: true}, "\n"},
	} {
		if got := writtenBoard(t, smallBoard(), c.options); got != c.want {
			t.Errorf("%+v: got\n%s\nwant\n%s", c.options, got, c.want)
		}
	}
}

func TestBoardOfOneNamedQuery(t *testing.T) {
	board := Board{Sections: smallBoard().Sections[1:]}
	for format, want := range map[Format]string{CSV: "k,count\n", JSON: "{\n  \"a\": []\n}\n"} {
		if got := writtenBoard(t, board, Options{Format: format}); got != want {
			t.Errorf("%s: got %q, want %q", format, got, want)
		}
	}
}

func TestBoardIsRefused(t *testing.T) {
	for o, want := range map[Options]string{
		{Format: CSV}: "--only (z, a)", {Format: TSV}: "--only", {Format: JSONL}: "--only", {Format: Parquet}: "--only", {Format: Challenge}: "--only",
		{Only: "b"}: "there are z, a",
	} {
		var out strings.Builder
		_, err := WriteBoard(&out, smallBoard(), o)
		if err == nil || !strings.Contains(err.Error(), want) || out.Len() > 0 || o.Check("z", "a") == nil {
			t.Errorf("%+v: got %v after %d bytes, want an error with %s", o, err, out.Len(), want)
		}
	}
}

func TestBoardReturnsTheWritersError(t *testing.T) {
	r, w := io.Pipe()
	r.CloseWithError(syscall.EPIPE)
	if _, err := WriteBoard(w, smallBoard(), Options{}); !errors.Is(err, syscall.EPIPE) {
		t.Errorf("got %v", err)
	}
}
