package container

import "testing"

func TestCRIHasNoParts(t *testing.T) {
	for text, want := range map[string]bool{
		"":                                   true,
		"T stdout F POST /P\nT stderr F P\n": true,
		"T stdout F POST\nT stdout P half\n": false,
		"T stderr P":                         false,
	} {
		if got := CRIHasNoParts([]byte(text)); got != want {
			t.Errorf("%q: got %t, want %t", text, got, want)
		}
	}
}
