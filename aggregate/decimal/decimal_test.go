package decimal

import (
	"math"
	"math/big"
	"testing"

	"pgregory.net/rapid"
)

func number(text string) Decimal {
	d, err := Parse([]byte(text), '.')
	if err != nil {
		panic(err)
	}
	return d
}

// decimals crowd around the powers of two and ten where the representation changes.
var decimals = rapid.Custom(func(t *rapid.T) Decimal {
	coef := new(big.Int)
	switch rapid.IntRange(0, 3).Draw(t, "shape") {
	case 0:
		coef.SetBytes(rapid.SliceOfN(rapid.Byte(), 0, 20).Draw(t, "bytes"))
	case 1:
		coef.SetBit(coef, rapid.SampledFrom([]int{53, 63, 64, 126, 127, 128}).Draw(t, "bit"), 1)
	case 2:
		coef = bigPow10(rapid.IntRange(0, 42).Draw(t, "zeros"))
	}
	coef.Add(coef, big.NewInt(rapid.Int64Range(-25, 25).Draw(t, "near")))
	if rapid.Bool().Draw(t, "negative") {
		coef.Neg(coef)
	}
	return fromBig(coef, rapid.IntRange(0, 45).Draw(t, "scale"))
})

func want(t *rapid.T, what string, got Decimal, want *big.Rat) {
	t.Helper()
	if got.Rat().Cmp(want) != 0 {
		t.Fatalf("%s = %v, want %s", what, got, want.FloatString(100))
	}
}

func ratFloor(x *big.Rat) *big.Rat { return new(big.Rat).SetInt(new(big.Int).Div(x.Num(), x.Denom())) }

func ratShift(x *big.Rat, places int) *big.Rat { return new(big.Rat).Mul(x, New(1, -places).Rat()) }

func ratHalfUp(x *big.Rat) *big.Rat { return ratFloor(new(big.Rat).Add(x, big.NewRat(1, 2))) }

func TestArithmeticMatchesBig(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			d, e := decimals.Draw(t, "d"), decimals.Draw(t, "e")
			x, y := d.Rat(), e.Rat()
			want(t, "Add", d.Add(e), new(big.Rat).Add(x, y))
			want(t, "Sub", d.Sub(e), new(big.Rat).Sub(x, y))
			want(t, "Mul", d.Mul(e), new(big.Rat).Mul(x, y))
			want(t, "Floor", d.Floor(), ratFloor(x))
			if d.Cmp(e) != x.Cmp(y) || d.Sign() != x.Sign() {
				t.Fatalf("Cmp = %d, Sign = %d", d.Cmp(e), d.Sign())
			}
			places := rapid.IntRange(0, 50).Draw(t, "places")
			shifted := ratShift(x, places)
			if n, ok := d.Scaled(places); ok != (shifted.IsInt() && shifted.Num().IsInt64()) || ok && n != shifted.Num().Int64() {
				t.Fatalf("Scaled = %d, %t", n, ok)
			}
			rounded, _ := new(big.Rat).SetString(x.FloatString(places))
			want(t, "Round", d.Round(places), rounded)
			if got := string(d.AppendFixed(nil, places)); got != rounded.FloatString(places) {
				t.Fatalf("AppendFixed = %s", got)
			}
			want(t, "String", number(d.String()), x)

			encoded := d.Encode(nil)
			back, size, ok := Decode(append(encoded, 0xff))
			if !ok || size != len(encoded) || back.Scale() != d.Scale() || back.Cmp(d) != 0 {
				t.Fatalf("Decode = %v, %d, %t", back, size, ok)
			}
			if _, _, ok := Decode(encoded[:size-1]); ok {
				t.Fatal("Decode took bytes that were cut short")
			}
		}
	})
}

func TestQuoMatchesBig(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			d, e := decimals.Draw(t, "d"), decimals.Draw(t, "e")
			got, ok := d.Quo(e)
			if ok != (e.Sign() != 0) {
				t.Fatalf("ok = %t", ok)
			}
			if !ok {
				continue
			}
			exact, places := new(big.Rat).Quo(d.Rat(), e.Rat()), QuoScale
			for exact.Sign() != 0 && new(big.Rat).Abs(ratShift(exact, places)).Cmp(big.NewRat(1e17, 1)) < 0 {
				places++
			}
			shifted := ratShift(exact, places)
			nearest := ratHalfUp(shifted)
			if shifted.Denom().Cmp(big.NewInt(2)) == 0 && nearest.Num().Bit(0) == 1 {
				nearest = ratFloor(shifted)
			}
			want(t, "Quo", got, ratShift(nearest, -places))
			if got.Scale() != number(got.String()).Scale() {
				t.Fatalf("%v keeps trailing zeros, to scale %d", got, got.Scale())
			}
		}
	})
}

func TestRatiosMatchBig(t *testing.T) {
	counts := rapid.Int64Min(1)
	rapid.Check(t, func(t *rapid.T) {
		a, m, b, n := decimals.Draw(t, "a"), counts.Draw(t, "m"), decimals.Draw(t, "b"), counts.Draw(t, "n")
		x, y := new(big.Rat).Quo(a.Rat(), big.NewRat(m, 1)), new(big.Rat).Quo(b.Rat(), big.NewRat(n, 1))
		if f, _ := x.Float64(); Ratio(a, m) != f {
			t.Fatalf("Ratio = %v, want %v", Ratio(a, m), f)
		}
		if got := CmpRatios(a, m, b, n); got != x.Cmp(y) {
			t.Fatalf("CmpRatios = %d", got)
		}
		places := rapid.IntRange(0, 45).Draw(t, "places")
		want(t, "RoundRatio", RoundRatio(a, m, places), ratShift(ratHalfUp(ratShift(x, places)), -places))
	})
}

func TestFloatsRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := rapid.Float64Range(-math.MaxFloat64, math.MaxFloat64).Draw(t, "f")
		if got := FromFloat64(f).Float64(); got != f {
			t.Fatalf("got %v", got)
		}
	})
}

func TestStddevRootIsCorrectlyRounded(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		// The sample variance of -x, 0 and x is x², so the deviation is a rounding of x itself.
		x := decimals.Draw(t, "x").abs()
		if got := SampleStddev(3, Decimal{}, x.Mul(x).Mul(New(2, 0))); got.Cmp(FromFloat64(x.Float64())) != 0 {
			t.Fatalf("got %v", got)
		}
		n := rapid.Int64Range(0, 1<<53).Draw(t, "variance")
		if got := SampleStddev(2, Decimal{}, New(n, 0)).Float64(); got != math.Sqrt(float64(n)) {
			t.Fatalf("got %v", got)
		}
	})
}

func TestStddevBeyondFloat64(t *testing.T) {
	for _, x := range []Decimal{number("1e308"), number("3e900"), number("25e-900")} {
		if got := SampleStddev(3, Decimal{}, x.Mul(x).Mul(New(2, 0))); got.Cmp(x) != 0 {
			t.Errorf("got %v, want %v", got, x)
		}
	}
}

// Saved files hold these bytes, so they may never change.
func TestEncodingIsStable(t *testing.T) {
	for text, want := range map[string]string{
		"0":                      "\x00\x00",
		"-1.50":                  "\x08\xab\x02",
		"18446744073709551616":   "\x01\x09\x01\x00\x00\x00\x00\x00\x00\x00\x00",
		"-1844674407370955161.5": "\x06\x08\xff\xff\xff\xff\xff\xff\xff\xff",
	} {
		if got := number(text).Encode(nil); string(got) != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, text := range []string{"0", "-1.50", "1e30", "-1e300"} {
		f.Add(number(text).Encode(nil))
	}
	f.Fuzz(func(t *testing.T, src []byte) {
		d, size, ok := Decode(src)
		if !ok {
			return
		}
		again, _, ok := Decode(d.Encode(nil))
		if size > len(src) || !ok || again.Cmp(d) != 0 || again.Scale() != d.Scale() {
			t.Fatalf("%v of %d bytes came back as %v", d, size, again)
		}
	})
}

var sink Decimal

func BenchmarkArithmetic(b *testing.B) {
	x, y := number("123456.78901234567"), number("-0.12345678901234567")
	b.Run("Add", func(b *testing.B) {
		for range b.N {
			sink = x.Add(y)
		}
	})
	b.Run("Cmp", func(b *testing.B) {
		for range b.N {
			sink.scale = x.Cmp(y)
		}
	})
	b.Run("Quo", func(b *testing.B) {
		for range b.N {
			sink, _ = y.Quo(New(7, 0))
		}
	})
}
