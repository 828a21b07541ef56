package value

import (
	"strings"
	"testing"
	"time"

	"github.com/rowfold/rowfold/internal/times"
)

var examples = map[Kind][]string{
	Number:   {"0", "007", "-1.5", "1e3", "1 234", "1,5", "+Inf", "infinity", "2026.03"},
	Time:     {"2026-03-01", "2026-03", "01.03.2026", "31/Dec/2026:23:00:00 +0000", "Sun, 01 Mar 2026 08:00:00 GMT", "March 2026", "01/02/2026"},
	Duration: {"900ms", "1m30s", "5m", "2 hours"},
	Clock:    {"9:05", "1:00 PM", "25:00:00"},
	Size:     {"900B", "20KB", "3 MiB", "1.5gb", "512Mi", "1,5 MB"},
	Address:  {"192.0.2.1", "192.168.100.200", "::1", "fe80::1%eth0", "dead:beef::"},
	Text:     {"", "web-1", "info", "Marseille", "NA", "10%", "$6", "1.9.0", "03/2026", "10.0.0.0/8", "5M", "12b", "2026-13-45"},
}

func TestKinds(t *testing.T) {
	for want, texts := range examples {
		for _, text := range texts {
			if got := KindOf(text); got != want {
				t.Errorf("%q is %s, want %s", text, got, want)
			}
		}
	}
}

func TestCommonKind(t *testing.T) {
	for cells, want := range map[string]Kind{
		"0": Number, "1 NA 0": Number, "1s 0 -": Duration, "1s 1": Text, "1KB 1 0": Size, "1KB 1s": Text,
		"::1 - 192.0.2.1": Address, "2026-03-01 1772352000": Text, "NA -": Text, "1 x": Text, "1 1,5": Text,
	} {
		var seen Kinds
		r := NewReader(0, time.UTC)
		for cell := range strings.FieldsSeq(cells) {
			r.Read([]byte(cell))
			seen.Add(&r.Value)
		}
		if got := seen.Common(); got != want {
			t.Errorf("%s: got %s, want %s", cells, got, want)
		}
	}
}

// FuzzRead checks that no short cut passes over a value that its parser would read.
func FuzzRead(f *testing.F) {
	for _, texts := range examples {
		for _, text := range texts {
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, isAddress := ParseAddress([]byte(text))
		_, isInfinite := Infinity([]byte(text))
		_, isSize, _ := trySize([]byte(text), 0)
		if KindOf(text) == Text && (isAddress || isInfinite || isSize || times.LooksLikeTime([]byte(text))) {
			t.Errorf("%q is taken for text", text)
		}
		if network, ok := ParseNetwork([]byte(text)); ok && !network.Contains(network.Addr()) {
			t.Errorf("%q is read as %v", text, network)
		}
	})
}
