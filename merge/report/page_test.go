package report

import (
	"bytes"
	"html"
	"strings"
	"testing"

	"github.com/rowfold/rowfold/merge/render"
)

func FuzzTextStaysText(f *testing.F) {
	for _, seed := range []string{hostile, "a?b", "\x00\xff\u202e", "&#60;"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		p := page{new(bytes.Buffer)}
		p.put("?|?", text, 1)
		written, whole := strings.CutSuffix(p.String(), "|1")
		if !whole || strings.ContainsAny(written, `<>"'`) || html.UnescapeString(written) != render.Escape(text) {
			t.Errorf("%q is written as %q", text, p)
		}
	})
}
