package cli

import (
	"strings"
	"testing"
	"time"
)

func TestProgressLine(t *testing.T) {
	for total, want := range map[int64]string{
		-1:   "100 MB at 50 MB/s",
		4e8:  strings.Repeat("━", 8) + strings.Repeat("·", 24) + "  25% 100 MB at 50 MB/s, 6s left",
		1000: strings.Repeat("━", 32) + " 100% 100 MB at 50 MB/s, 0s left",
	} {
		if got := progressLine(1e8, total, 2*time.Second); got != want {
			t.Errorf("of %d: got %q, want %q", total, got, want)
		}
	}
}
