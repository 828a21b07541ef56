package places

import (
	"fmt"
	"math/big"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rowfold/rowfold/aggregate"
	tt "github.com/rowfold/rowfold/merge/internal/tabletest"
)

func readable(stat string, decimals int, values tt.Row) []string {
	rule := Readable(tt.Header("", stat, decimals)[0], len(values), func(row int) aggregate.Value { return values[row] })
	var texts []string
	for _, v := range values {
		texts = append(texts, string(rule.Append(nil, v)))
	}
	return texts
}

func TestReadable(t *testing.T) {
	for _, c := range []struct {
		stat     string
		decimals int
		values   tt.Row
		want     string
	}{
		{"mean(x)", 0, tt.Row{tt.Mean("1000", 3), tt.Mean("2", 1), tt.Mean("0", 5), {}}, "333.33 2.00 0.00 "},
		{"mean(x)", 0, tt.Row{tt.Mean("1", 30), tt.Mean("1", 700)}, "0.03333 0.00143"},
		{"mean(x)", 0, tt.Row{tt.Mean("500", 1), tt.Mean("-1", 30000), tt.Mean("1e-40", 3)}, "500.00 -0.000033 3.3e-41"},
		{"sum(x)", 2, tt.Row{tt.Number("3.5"), tt.Number("7")}, "3.50 7.00"},
		{"sum(x)", 9, tt.Row{tt.Number("1234567.123456789")}, "1234567.123456789"},
		{"p99(x)", 15, tt.Row{tt.Number("50.990700000000004")}, "50.9907"},
		{"count(x)", 2, tt.Row{tt.Number("12")}, "12"},
	} {
		if got := strings.Join(readable(c.stat, c.decimals, c.values), " "); got != c.want {
			t.Errorf("%s of %v = %q, want %q", c.stat, c.values, got, c.want)
		}
	}
}

func TestReadableKeepsSumsAndStaysNearMeans(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sum := fmt.Sprintf("%de%d", rapid.Int64().Draw(t, "digits"), rapid.IntRange(-400, 400).Draw(t, "exponent"))
		count := rapid.Int64Min(1).Draw(t, "count")
		other := tt.Number(fmt.Sprint(rapid.Int().Draw(t, "other")))
		decimals := rapid.IntRange(0, 20).Draw(t, "decimals")
		exact := tt.Number(sum).Number.Rat()

		text := readable("sum(x)", decimals, tt.Row{tt.Number(sum), other})[0]
		if got, _ := new(big.Rat).SetString(text); got.Cmp(exact) != 0 {
			t.Fatalf("the sum is shown as %s", text)
		}

		exact.Quo(exact, big.NewRat(count, 1))
		text = readable("mean(x)", decimals, tt.Row{tt.Mean(sum, count), other})[0]
		miss, _ := new(big.Rat).SetString(text)
		miss.Abs(miss.Sub(miss, exact))
		if miss.Mul(miss, big.NewRat(18, 1)).Cmp(exact.Abs(exact)) > 0 {
			t.Fatalf("the mean is shown as %s, which is less than two good digits", text)
		}
	})
}

func TestFixedRoundsEveryKindAlike(t *testing.T) {
	rule := Fixed(aggregate.Column{}, 1)
	for text, want := range map[string]string{"-0.25": "-0.3", "0.25": "0.3", "-0.04": "0.0", "7": "7.0"} {
		for _, v := range []aggregate.Value{tt.Number(text), tt.Mean(text, 1)} {
			if got := string(rule.Append(nil, v)); got != want {
				t.Errorf("%s of kind %d = %s, want %s", text, v.Kind, got, want)
			}
		}
	}
}
