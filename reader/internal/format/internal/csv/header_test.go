package csv

import (
	"encoding/binary"
	"fmt"
	"testing"
)

// Each stop costs a row the general parser, and a first column may have few values.
func TestScreenSeldomStopsUnderAWideHeader(t *testing.T) {
	var top Top
	for i := range 200 {
		top.Header = append(top.Header, fmt.Sprint("c", i))
	}
	var s screen
	s.init(top)
	stops := func(cell string) bool {
		return s.stops(binary.LittleEndian.Uint64([]byte(cell+",1,2,3,4")), uint32(len(cell)))
	}
	for _, name := range top.Header {
		if !stops(name) {
			t.Errorf("%s got through", name)
		}
	}
	stopped := 0
	for i := range 10_000 {
		if stops(fmt.Sprint("row", i)) {
			stopped++
		}
	}
	if stopped > 50 {
		t.Errorf("stopped at %d rows of 10,000", stopped)
	}
}
