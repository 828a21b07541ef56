package identity

import (
	"cmp"
	"testing"
)

func TestGenerationsAreOrderedFromTheOldest(t *testing.T) {
	names := []string{"a.log-20260228.gz", "a.log-20260301", "a.log.10.gz", "a.log.2", "a.log.2.gz", "a.log.1", "a.log.0", "a.log", "a.log.gz"}
	for i, a := range names {
		for j, b := range names {
			if got := CompareGenerations("a.log", a, b); cmp.Compare(got, 0) != cmp.Compare(i, j) {
				t.Errorf("%s against %s: %d", a, b, got)
			}
		}
	}
}
