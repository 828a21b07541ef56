package times

import (
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/rowfold/rowfold/aggregate/decimal"
)

func TestMilliseconds(t *testing.T) {
	for text, want := range map[string]string{
		"12.5ms": "12.5", " 12 ms ": "12", "1m30.5s": "90500", "1h 2min": "3720000", "2d": "172800000", ".5s": "500",
		"7ns": "0.000007", "3us": "0.003", "3\u00b5s": "0.003", "3\u03bcs": "0.003", "-1m1s": "-61000", "1.5e-3s": "1.5",
		"0": "0", "0.0": "0", "999999999999999999999d": "86399999999999999999913600000",
	} {
		if got, err := Milliseconds([]byte(text)); err != nil || got.String() != want {
			t.Errorf("Milliseconds(%q) = %v, %v; want %s", text, got, err, want)
		}
	}
	for text, want := range map[string]string{
		"12": "no unit", "-0.5": "no unit", "1e9999s": "limit",
		"": "not a duration", "ms": "not a duration", ".s": "not a duration", "5M": "not a duration",
		"1m30": "not a duration", "1s1m": "not a duration", "1s1s": "not a duration", "1m-1s": "not a duration",
	} {
		if got, err := Milliseconds([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Milliseconds(%q) = %v, %v; want an error with %q", text, got, err, want)
		}
	}
}

func TestMillisecondsReadsWhatTimeWrites(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := time.Duration(rapid.Int64().Draw(t, "nanos"))
		if got, err := Milliseconds([]byte(d.String())); err != nil || got.Cmp(decimal.New(int64(d), 6)) != 0 {
			t.Fatalf("Milliseconds(%q) = %v, %v", d, got, err)
		}
	})
}

func FuzzMilliseconds(f *testing.F) {
	for _, text := range []string{"12.5ms", "1m30.5s", "3 µs", "999999999999999d"} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		got, err := Milliseconds(text)
		want, wantErr := sumDuration(text)
		if got.Cmp(want) != 0 || got.Scale() != want.Scale() || (err == nil) != (wantErr == nil) {
			t.Fatalf("got %v, %v; the general reader gives %v, %v", got, err, want, wantErr)
		}
	})
}

func BenchmarkMilliseconds(b *testing.B) {
	text := []byte("12.345678ms")
	for range b.N {
		d, _ := Milliseconds(text)
		sink += int64(d.Scale())
	}
}
