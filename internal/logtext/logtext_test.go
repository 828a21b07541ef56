package logtext

import (
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/scan"
)

func TestUnescapeUndoesGoQuoting(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.String().Draw(t, "text") + string(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes"))
		quoted := strconv.QuoteToASCII(want)
		if got := Unescape(nil, []byte(quoted[1:len(quoted)-1])); string(got) != want {
			t.Fatalf("%s gave %q", quoted, got)
		}
	})
}

func TestUnescapeKeepsOtherBackslashes(t *testing.T) {
	for _, text := range []string{`C:\Users\me`, `\x2`, `\xzz`, `\u12`, `\U00110000`, `ends in \`} {
		if got := Unescape(nil, []byte(text)); string(got) != text {
			t.Errorf("%s gave %q", text, got)
		}
	}
}

func TestBitmapAgreesWithTheText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		line := rapid.StringMatching(`(a|b|-|-{60}){0,15}`).Draw(t, "text") + "a"
		text := slices.Grow([]byte(line), 64)
		size := rapid.SampledFrom([]int{1, 2, 3, 63, 64, 65, 700}).Draw(t, "size")
		var a, b, spans Bitmap
		a.Mark(kernel.Portable, text, 'a', 'a')
		b.Mark(kernel.Portable, text, 'b', 'b')
		spans.MarkSpans(kernel.Portable, a, b, size)
		var want []uint32
		for at, c := range text {
			if got := int(a.Next(uint32(at))); got != at+slices.Index(text[at:], 'a') {
				t.Fatalf("Next(%d) = %d", at, got)
			}
			if c == 'a' && at+size < len(text) && text[at+size] == 'b' {
				want = append(want, uint32(at))
			}
		}
		if got := scan.Positions(kernel.Portable, nil, spans); !slices.Equal(got, want) {
			t.Fatalf("spans start at %v, want %v", got, want)
		}
	})
}
