package detect

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestIndexTotalAgreesWithIndex(t *testing.T) {
	piece := rapid.SampledFrom([]string{"total", "TOTAL", "Tot", "t", "al", "\n", "1234567"})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(piece).Draw(t, "pieces"), "")
		if got, want := indexTotal([]byte(text)), strings.Index(strings.ToLower(text), "total"); got != want {
			t.Fatalf("%q: got %d, want %d", text, got, want)
		}
	})
}
