package detect

import (
	"io"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestFindSignsAgreesWithAPlainSearch(t *testing.T) {
	signs := []string{"otal", "\n,", ",,"}
	piece := rapid.SampledFrom([]string{"total", "oral", "ot", "al", "\n", ",", strings.Repeat("x", signBlock-6)})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(piece, 0, 12).Draw(t, "pieces"), "")
		got := make([][]int64, len(signs))
		err := findSigns(io.NewSectionReader(strings.NewReader(text), 0, int64(len(text))), signs, func(sign int, offset int64) bool {
			got[sign] = append(got[sign], offset)
			return true
		})
		lines := "\n" + text
		for i, sign := range signs {
			var want []int64
			for last := range len(text) {
				if strings.HasSuffix(lines[:last+2], sign) {
					want = append(want, int64(last))
				}
			}
			if err != nil || !slices.Equal(got[i], want) {
				t.Fatalf("%q: got %v, %v; want %v", sign, got[i], err, want)
			}
		}
	})
}
