package chart

import (
	"strings"
	"testing"
)

func TestWithCommas(t *testing.T) {
	for _, want := range []string{"0", "-123", "1,000", "-123,456,789.01234", "3.3e-41"} {
		if got := WithCommas(strings.ReplaceAll(want, ",", "")); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
