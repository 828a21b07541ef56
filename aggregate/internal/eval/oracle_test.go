package eval

import (
	"fmt"
	"math/big"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/aggregate/internal/syntax"
)

// agree checks an expression of the field a against a naive function.
func agree(t *rapid.T, source string, cells *rapid.Generator[string], naive func(cell string) string) {
	var rows [][]string
	for _, cell := range rapid.SliceOfN(cells, 1, 8).Draw(t, source) {
		rows = append(rows, []string{cell})
	}
	for i, got := range evaluate(t, source, rows...) {
		want := ""
		if rows[i][0] != "" {
			want = naive(rows[i][0])
		}
		if got != want {
			t.Fatalf("%s of %q: got %q, want %q", source, rows[i][0], got, want)
		}
	}
}

func textOf(pieces ...string) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 12), func(parts []string) string { return strings.Join(parts, "") })
}

func TestTextFunctions(t *testing.T) {
	text := textOf("a", "Z", "@[`{", "É", "ı", "時", " ", "\u00a0", "--", "-", "eight...")
	rapid.Check(t, func(t *rapid.T) {
		agree(t, "upper(a)", text, strings.ToUpper)
		agree(t, "lower(a)", text, strings.ToLower)
		agree(t, "trim(a)", text, strings.TrimSpace)
		agree(t, "length(a)", text, func(s string) string { return fmt.Sprint(len([]rune(s))) })
		agree(t, "a || '-' || a", text, func(s string) string { return s + "-" + s })

		n, count := rapid.IntRange(1, 9).Draw(t, "n"), rapid.IntRange(0, 9).Draw(t, "count")
		between := func(s string, from, to int) (part string) {
			for i, r := range []rune(s) {
				if from <= i+1 && i+1 < to {
					part += string(r)
				}
			}
			return part
		}
		agree(t, fmt.Sprintf("substr(a, %d, %d)", n-1, count), text, func(s string) string { return between(s, n-1, n-1+count) })
		agree(t, fmt.Sprintf("substr(a, %d, -%d)", n, count), text, func(s string) string { return between(s, n-count, n) })
		agree(t, fmt.Sprintf("substr(a, -%d)", n), text, func(s string) string { return between(s, len([]rune(s))-n+1, len(s)+1) })

		for _, separator := range []string{"-", "--"} {
			blanks := make([]string, n)
			agree(t, fmt.Sprintf("split(a, '%s', %d)", separator, n), text, func(s string) string {
				return append(strings.Split(s, separator), blanks...)[n-1]
			})
			agree(t, fmt.Sprintf("split(a, '%s', -%d)", separator, n), text, func(s string) string {
				parts := slices.Concat(blanks, strings.Split(s, separator))
				return parts[len(parts)-n]
			})
		}
	})
}

func TestURLFunctions(t *testing.T) {
	id := regexp.MustCompile(`(?i)^(\d+|[\da-f]{12,}|[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12})$`)
	paths := textOf("/", "/", "/", "7", "v", "-", "feedface", "C0FFEE", "3f2b8c1e-9a4d-4e6f-8b1a-0c5d7e9f1a2b", "?", "#", "\x10")
	queries := rapid.Map(textOf("&", "&q=", "=", "q", "%71", "+", "%26", "%C3%A9", "?", "#"), func(s string) string { return "/s?" + s })
	rapid.Check(t, func(t *rapid.T) {
		agree(t, "route(a)", paths, func(s string) string {
			segments := strings.Split(s[:strings.IndexAny(s+"?", "?#")], "/")
			for i, segment := range segments {
				if segments[i] = id.ReplaceAllString(segment, ":id"); isPrefixedID([]byte(segment)) { // which has examples of its own
					segments[i] = ":id"
				}
			}
			return strings.Join(segments, "/")
		})
		agree(t, "param(a, 'q')", queries, func(s string) string {
			u, _ := url.Parse(s)
			return u.Query().Get("q")
		})
	})
}

func rational(text string) *big.Rat {
	r, _ := new(big.Rat).SetString(text)
	return r
}

func floorOf(r *big.Rat) *big.Rat { return new(big.Rat).SetInt(new(big.Int).Div(r.Num(), r.Denom())) }

func TestNumberFunctions(t *testing.T) {
	numbers := rapid.OneOf(rapid.Just(""), rapid.StringMatching(`-?[0-9]{1,3}(\.[0-9]{1,2})?`), rapid.StringMatching(`-?[1259]0{0,19}(e-[0-9]{1,2})?`),
		rapid.StringMatching(`-?[0-9]{1,21}(\.[0-9]{1,12})?`))
	rapid.Check(t, func(t *rapid.T) {
		check := func(source string, naive func(x *big.Rat) *big.Rat) {
			agree(t, source, numbers, func(s string) string {
				return strings.TrimSuffix(strings.TrimRight(naive(rational(s)).FloatString(200), "0"), ".")
			})
		}
		check("-a", func(x *big.Rat) *big.Rat { return x.Neg(x) })
		check("abs(a)", func(x *big.Rat) *big.Rat { return x.Abs(x) })
		check("floor(a)", floorOf)
		check("a * a - a", func(x *big.Rat) *big.Rat { return x.Sub(new(big.Rat).Mul(x, x), x) })
		agree(t, "a / 1000", numbers, func(s string) string {
			d, _ := decimal.Parse([]byte(s), 0)
			quotient, _ := d.Quo(decimal.New(1000, 0))
			return quotient.String()
		})
		check("if(a < 0, a * 0.125, a)", func(x *big.Rat) *big.Rat {
			if x.Sign() < 0 {
				x.Mul(x, rational("0.125"))
			}
			return x
		})
		width := rapid.SampledFrom([]string{"50", "3", "0.25", "1e-12", "9e17", "1e30"}).Draw(t, "width")
		check("bin(a, "+width+")", func(x *big.Rat) *big.Rat { return x.Mul(floorOf(x.Quo(x, rational(width))), rational(width)) })

		places := rapid.IntRange(-20, 12).Draw(t, "places")
		check(fmt.Sprintf("round(a, %d)", places), func(x *big.Rat) *big.Rat {
			step := rational(fmt.Sprintf("%de%d", 1|x.Sign(), -places))
			return x.Mul(floorOf(x.Add(x.Quo(x, step), rational("0.5"))), step)
		})
		check("logbin(a)", func(x *big.Rat) *big.Rat {
			i, found := slices.BinarySearchFunc(logEdges, x, (*big.Rat).Cmp)
			if !found {
				i--
			}
			return logEdges[i]
		})
	})
}

var logEdges = func() []*big.Rat {
	edges := []*big.Rat{new(big.Rat)}
	for exponent := -100; exponent < 25; exponent++ {
		for _, digit := range []int{1, 2, 5, -1, -2, -5} {
			edges = append(edges, rational(fmt.Sprintf("%de%d", digit, exponent)))
		}
	}
	return slices.SortedFunc(slices.Values(edges), (*big.Rat).Cmp)
}()

func TestEdges(t *testing.T) {
	for _, c := range []struct{ key, present, want string }{
		{"bin(a, 0.5)", "-0.5 1 1", "[-0.5 0 0.5 1]"},
		{"logbin(a)", "0.5 20", "[0.5 1 2 5 10 20]"},
		{"logbin(a)", "-10 -0.5 0 2 10", "[-10 -5 -2 -1 -0.5 0 2 5 10]"},
		{"logbin(a)", "", "[]"},
		{"bucket(a, '1m')", "-60 120", "[-60 0 60 120]"},
	} {
		e, _ := syntax.ParseExpr(c.key)
		var present []decimal.Decimal
		for text := range strings.FieldsSeq(c.present) {
			d, _ := decimal.Parse([]byte(text), 0)
			present = append(present, d)
		}
		edges, err := Edges(e, time.UTC, present)
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(slices.Collect(edges)); got != c.want || !CanFill(e) {
			t.Errorf("%s of %s: got %s, want %s", c.key, c.present, got, c.want)
		}
	}
}
