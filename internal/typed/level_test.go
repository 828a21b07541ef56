package typed

import "testing"

func TestParseLevel(t *testing.T) {
	for text, want := range map[string]string{
		"TRACE": "trace", "Debug": "debug", "Information": "info", "LOG": "info", "Note": "notice",
		"WARNING": "warn", "WRN": "warn", "SEVERE": "error", "crit": "fatal", "PANIC": "fatal",
		"": "", "E": "", "warned": "", "informationally": "",
	} {
		if level, ok := ParseLevel([]byte(text)); level.String() != want || ok != (want != "") {
			t.Errorf("ParseLevel(%q) = %q, %v; want %q", text, level, ok, want)
		}
	}
}
