package gen

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"
)

func generate(t *testing.T, opts Options) string {
	t.Helper()
	var out strings.Builder
	if err := Write(t.Context(), &out, opts); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestSeedFixesTheBytes(t *testing.T) {
	const want = "8d17f4d8fd3f5136"
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, cores := range []int{1, 2, 7} {
		runtime.GOMAXPROCS(cores)
		sum := sha256.Sum256([]byte(generate(t, Options{Rows: 300_000, Seed: 1})))
		if got := fmt.Sprintf("%x", sum[:8]); got != want {
			t.Errorf("on %d cores the digest is %s, want %s", cores, got, want)
		}
	}
	if generate(t, Options{Rows: 9, Seed: 1}) == generate(t, Options{Rows: 9, Seed: 2}) {
		t.Error("two seeds gave the same rows")
	}
}

func TestRowsFollowTheChallenge(t *testing.T) {
	const rows = 150_000
	long := strings.Repeat("long", 25)
	var progress [2]int64
	text := generate(t, Options{
		Rows:     rows,
		Keys:     3,
		Stations: []Station{{"mild", 12.3}, {long, 99.9}, {"é", -99.9}, {"unused", 0}},
		Progress: func(rows, bytes int64) { progress = [2]int64{rows, bytes} },
	})
	if want := [2]int64{rows, int64(len(text))}; progress != want {
		t.Errorf("the last progress was %v, want %v", progress, want)
	}

	form := regexp.MustCompile(`^-?[1-9]?\d\.\d\n$`)
	values := map[string][]float64{}
	for line := range strings.Lines(text) {
		name, number, _ := strings.Cut(line, ";")
		if !form.MatchString(number) || number == "-0.0\n" {
			t.Fatalf("bad row %q", line)
		}
		value, _ := strconv.ParseFloat(strings.TrimSpace(number), 64)
		values[name] = append(values[name], value)
	}
	for _, name := range []string{"mild", long, "é"} {
		if n := len(values[name]); n < rows/3-1000 || n > rows/3+1000 {
			t.Errorf("%s has %d of %d rows, want a third", name, n, rows)
		}
	}
	var sum, squares float64
	for _, value := range values["mild"] {
		sum += value
		squares += (value - 12.3) * (value - 12.3)
	}
	n := float64(len(values["mild"]))
	if mean, deviation := sum/n, math.Sqrt(squares/n); math.Abs(mean-12.3) > 0.15 || math.Abs(deviation-10) > 0.1 {
		t.Errorf("mean %v and deviation %v, want 12.3 and 10", mean, deviation)
	}
}

func TestBuiltInNames(t *testing.T) {
	for _, test := range []struct {
		count      int
		meanLength float64
	}{{413, 8}, {10_000, 11}, {200_000, 12.5}} {
		seen, length := map[string]bool{}, 0
		var spaces, accents bool
		for s := range builtIn(test.count) {
			if seen[s.Name] || len(s.Name) > 100 || !utf8.ValidString(s.Name) || s.Name != strings.TrimSpace(s.Name) {
				t.Fatalf("%d keys: %q is repeated or malformed", test.count, s.Name)
			}
			seen[s.Name] = true
			length += len(s.Name)
			spaces = spaces || strings.Contains(s.Name, " ")
			accents = accents || strings.ContainsAny(s.Name, accented)
		}
		mean := float64(length) / float64(test.count)
		if len(seen) != test.count || math.Abs(mean-test.meanLength) > 0.5 || !spaces || !accents {
			t.Errorf("%d keys: got %d of mean length %.2f, spaces %v, accents %v", test.count, len(seen), mean, spaces, accents)
		}
	}
}

func TestWriteRefuses(t *testing.T) {
	for want, opts := range map[string]Options{
		"-1 rows":         {Rows: -1},
		"-2 is negative":  {Keys: -2},
		"the limit":       {Keys: MaxKeys + 1},
		"only 1 distinct": {Keys: 2, Stations: []Station{{"a", 1}}},
		"semicolon":       {Stations: []Station{{"a;b", 1}}},
	} {
		if err := Write(t.Context(), io.Discard, opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestWriteStops(t *testing.T) {
	reader, closed := io.Pipe()
	reader.Close()
	if err := Write(t.Context(), closed, Options{Rows: 1e15}); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("writing to a closed pipe gave %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err := Write(ctx, io.Discard, Options{Rows: 1e15, Progress: func(_, _ int64) { cancel() }})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("cancelling gave %v", err)
	}
}

func TestReadStations(t *testing.T) {
	want := []Station{{"Ré", 1.5}, {"b c", -2}}
	for _, text := range []string{
		"Ré;1.5\nb c;-2",
		"\ufeff# name;mean\r\nRé; 1.5 \r\n\r\n;\r\nb c;-2.0\r\n",
		"Ré;1,5\nb c;-2\nRé;7\n",
		"\xff\xfeR\x00\xe9\x00;\x001\x00.\x005\x00\n\x00b\x00 \x00c\x00;\x00-\x002\x00",
	} {
		if got, err := ReadStations("s.txt", strings.NewReader(text)); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q gave %v, %v", text, got, err)
		}
	}
	for text, want := range map[string]string{
		"# only this\n":              "s.txt: no stations",
		"a;1\n\nb,2\n":               "s.txt:3: expected name;mean",
		"name;mean\n":                `s.txt:1: the mean "mean" is not a number`,
		"a;100\n":                    "s.txt:1: the mean of \"a\" is 100",
		"a;NaN\n":                    "s.txt:1: the mean of \"a\" is NaN",
		";1\n":                       "s.txt:1: a station has no name",
		strings.Repeat("x", 100_000): "s.txt:1: the line is longer",
	} {
		if _, err := ReadStations("s.txt", strings.NewReader(text)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.20q gave %v, want %s", text, err, want)
		}
	}
}

// Whatever ReadStations accepts must give rows of exactly two fields.
func FuzzReadStations(f *testing.F) {
	f.Add("a;1\n# note\r\nb;-2,5")
	f.Add("\ufeffa\rb;1e1\n")
	f.Fuzz(func(t *testing.T, text string) {
		stations, err := ReadStations("s.txt", strings.NewReader(text))
		if err != nil {
			return
		}
		rows := generate(t, Options{Rows: 20, Stations: stations})
		if strings.Count(rows, "\n") != 20 || strings.Count(rows, ";") != 20 {
			t.Errorf("%q gave %q", text, rows)
		}
	})
}

func BenchmarkRow(b *testing.B) {
	if err := Write(b.Context(), io.Discard, Options{Rows: int64(b.N)}); err != nil {
		b.Fatal(err)
	}
}
