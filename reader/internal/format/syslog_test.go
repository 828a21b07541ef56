package format

import (
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rowfold/rowfold/internal/kernel"
)

// A carriage return changes nothing, but sends a line to the general parser.
func TestSyslogsFastPathAgreesWithItsParser(t *testing.T) {
	start := rapid.SampledFrom([]string{"Mar  1 08:00:00 ", "Mar 11 08:00:00 ", "Mar 1 08:00:00 ", "Mar  1 08:00:00.5 ", "Mar  1 08:0x:00 ", stamp + " ", ""})
	piece := rapid.SampledFrom([]string{"h ", "h ", "p", "p", "[", "]", "[12]: ", "[123456789]: ", "[]: ", ": ", ":", " ", "\t", "7", "é"})
	line := rapid.Custom(func(t *rapid.T) string {
		return start.Draw(t, "start") + strings.Join(rapid.SliceOfN(piece, 0, 7).Draw(t, "pieces"), "")
	})
	rapid.Check(t, func(t *rapid.T) {
		input := strings.Join(rapid.SliceOfN(line, 1, 60).Draw(t, "lines"), "\n") + "\n"
		s := logScanner(t, Layout{Format: Syslog, Year: 2026}, logFields("time", "host", "program", "pid", "msg", "severity"), kernel.Auto)
		got, _ := scanLog(t, s, []byte(input))
		want, _ := scanLog(t, s, []byte(strings.ReplaceAll(input, "\n", "\r\n")))
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("%q:\ngot  %q\nwant %q", input, got.Rows, want.Rows)
		}
	})
}
