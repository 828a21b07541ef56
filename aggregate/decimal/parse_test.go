package decimal

import (
	"math"
	"math/big"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestParse(t *testing.T) {
	for _, c := range []struct {
		text string
		mark byte
		want string // with as many places as its scale
	}{
		{"+1", 0, "1"}, {".5", 0, "0.5"}, {"5.", 0, "5"}, {"0010", 0, "10"}, {"-0.0", 0, "0.0"},
		{"1.50", 0, "1.50"}, {"1e3", 0, "1000"}, {"-1.5E-7", 0, "-0.00000015"}, {"1.50e+1", 0, "15.0"},
		{"\u00a0 12\t", 0, "12"}, {"\u22123", 0, "-3"}, {"1.234", 0, "1.234"},
		{"9999999999999999999", 0, "9999999999999999999"}, {"-18446744073709551616", 0, "-18446744073709551616"},
		{"1,234,567.5", '.', "1234567.5"}, {"12,34,567", '.', "1234567"},
		{"1.234,5", ',', "1234.5"}, {"1.234", ',', "1234"}, {",5", ',', "0.5"}, {"1,5e3", ',', "1500"},
		{"1 234 567", 0, "1234567"}, {"1'234.5", 0, "1234.5"}, {"-1\u202f234,5", ',', "-1234.5"},
	} {
		d, err := Parse([]byte(c.text), c.mark)
		if got := string(d.appendPlaces(nil)); err != nil || got != c.want {
			t.Errorf("Parse(%q, %q) = %s, %v; want %s", c.text, c.mark, got, err, c.want)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for _, c := range []struct {
		mark  byte
		want  string
		texts []string
	}{
		{0, "is not a number", []string{"", "-", ".", "abc", "12%", "$5", "0x1F", "Infinity", "1e", "e3", "--1", "1_000", "1 2", "1.2.3", "- 1"}},
		{0, "--decimal-comma (1.234,5) or --decimal-point", []string{"1,234", "1,5", "1,234.5", "1.234.567"}},
		{'.', "--decimal-comma", []string{"1,5", "0,123", "1234,567"}},
		{'.', "is not a number", []string{"1,23,4", "1,234,56", "123,45,678", "1,234,56,789", "1,234 567", "1,", "1,,234"}},
		{',', "--decimal-point", []string{"1.5", "0.123", "1,234.5"}},
		{0, "ms(x)", []string{"12ms", "1m30.5s", "3 µs"}},
		{0, "limit of ±1100", []string{"1e999999999", "1e-1101", "1e" + strings.Repeat("9", 1<<20)}},
		{0, "limit of 1500 digits", []string{strings.Repeat("7", 1<<20), "." + strings.Repeat("0", 1501), "1" + strings.Repeat(" 000", 1<<18)}},
	} {
		for _, text := range c.texts {
			d, err := Parse([]byte(text), c.mark)
			if err == nil || !strings.Contains(err.Error(), c.want) || len(err.Error()) > 200 {
				t.Errorf("Parse(%.20q, %q) = %v, %v; want an error with %q", text, c.mark, d, err, c.want)
			}
		}
	}
}

func TestParseAdmitsAnyFloatInFull(t *testing.T) {
	for _, f := range []float64{math.MaxFloat64, -math.SmallestNonzeroFloat64} {
		for _, format := range []byte("fe") {
			if got := number(strconv.FormatFloat(f, format, 1074, 64)); got.Rat().Cmp(new(big.Rat).SetFloat64(f)) != 0 {
				t.Errorf("%v in format %c came back as %v", f, format, got)
			}
		}
	}
}

func TestParseMatchesBig(t *testing.T) {
	texts := rapid.StringMatching(`[-+]?[0-9]{1,25}(\.[0-9]{0,25})?([eE][-+]?[0-9]{1,2})?`)
	rapid.Check(t, func(t *rapid.T) {
		text := texts.Draw(t, "text")
		exact, _ := new(big.Rat).SetString(text)
		want(t, "Parse", number(text), exact)
	})
}

func TestIsMissing(t *testing.T) {
	for text, want := range map[string]bool{
		"": true, " ": true, "-": true, "NA": true, "n/a": true, "nan": true, " NULL ": true,
		"0": false, "--": false, "nil": false, "nano": false,
	} {
		if IsMissing([]byte(text)) != want {
			t.Errorf("IsMissing(%q) is not %t", text, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range []string{"-12.5", "1.234,5", "1 000e-3", "0.12345678901234567", "12345678901234567890123.5"} {
		f.Add([]byte(text), uint8(len(text)))
	}
	f.Fuzz(func(t *testing.T, text []byte, choice uint8) {
		mark := "\x00.,"[choice%3]
		got, err := Parse(text, mark)
		general, problem := parseAny(text, mark)
		if (err == nil) != (problem == none) || got.Cmp(general) != 0 || got.Scale() != general.Scale() {
			t.Fatalf("Parse gives %v, %v but the general reader %v", got, err, general)
		}
		if err != nil || mark == ',' {
			return
		}
		if exact, ok := new(big.Rat).SetString(string(text)); ok && exact.Cmp(got.Rat()) != 0 {
			t.Fatalf("got %v, want %v", got, exact)
		}
	})
}

func BenchmarkParse(b *testing.B) {
	for _, text := range []string{"-12.5", "0.12345678901234567", "0.00012345678901234567", "1.2345678901234567e-05"} {
		b.Run(text, func(b *testing.B) {
			b.ReportAllocs()
			text := []byte(text)
			for range b.N {
				sink, _ = Parse(text, 0)
			}
		})
	}
}
