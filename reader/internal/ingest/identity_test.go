package ingest

import (
	"fmt"
	"strings"
	"testing"
)

// States hold this value, so it must not depend on whether the file was read whole when it was opened.
func TestACompressedFileIsKnownByItsSizeAndEnds(t *testing.T) {
	packed := gzipped(rows(10))
	want, err := sumEnds(strings.NewReader(packed), 0, int64(len(packed)))
	check(t, err)
	path := save(t, packed)
	for name, s := range map[string]*Source{"held": stat(t, path)[0], "opened late": statLate(t, path)} {
		if got := open(t, s, Options{}).File().Packed; want == 0 || got != fmt.Sprintf("%d %08x", len(packed), want) {
			t.Errorf("%s: got %q, want the sum %08x", name, got, want)
		}
	}
}
