package aggregate_test

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/guardtest"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/merge"
	"github.com/rowfold/rowfold/merge/render"
	"github.com/rowfold/rowfold/reader"
)

// pairReading is that of key;value rows, whatever the first ones hold.
var pairReading = func() source.Reading {
	_, reading, err := prepare(aggregate.Query{}, []byte("a;1.5\n"), reader.Options{Format: "1brc", NoHeader: true})
	if err != nil {
		panic(err)
	}
	return withColumns{reading, []content.Column{{Name: "$1", Seen: content.ByteOrderMark}, {Name: "$2", Mark: '.', MarkGiven: true, SeenAll: true}}}
}()

// naiveChallenge reads key;value text a line at a time.
func naiveChallenge(text string) (groups map[string][]*big.Rat, decimals int, used int64, bad []int) {
	groups = map[string][]*big.Rat{}
	for i, line := range strings.Split(text, "\n") {
		if line = strings.TrimRight(line, "\r"); strings.Trim(line, " \t;") == "" {
			continue
		}
		key, value, _ := strings.Cut(strings.TrimPrefix(line, "\ufeff"), ";")
		number, err := decimal.Parse([]byte(value), '.')
		switch {
		case strings.Count(line, ";") != 1, err != nil && !decimal.IsMissing([]byte(value)):
			bad = append(bad, i+1)
			continue
		case err != nil:
			groups[key] = slices.Clip(groups[key])
		default:
			groups[key], decimals = append(groups[key], number.Rat()), max(decimals, number.Scale())
		}
		used++
	}
	return groups, decimals, used, bad
}

func checkChallenge(t guardtest.TB, text string, skip bool, random *rand.Rand) {
	groups, decimals, used, bad := naiveChallenge(text)
	if !skip {
		bad = bad[:min(len(bad), 1)]
	}
	want := map[string]string{}
	for key, numbers := range groups {
		if want[key] = "//"; len(numbers) > 0 {
			want[key] = fmt.Sprintf("%s/%s*%d/%s", slices.MinFunc(numbers, (*big.Rat).Cmp), sumOf(numbers), len(numbers), slices.MaxFunc(numbers, (*big.Rat).Cmp))
		}
	}
	// The sum and count show more than the mean would, and take the same path.
	plan := must(aggregate.Compile(aggregate.Query{By: []string{"$1"}, Stats: []string{"min($2),sum($2),mean($2),max($2)"}}, nil))(t)
	var first string
	for _, k := range kernel.Available() {
		out := job{plan, pairReading, []byte(text), skip}.run(t, k, random)
		if !slices.Equal(out.bad, bad) {
			t.Fatalf("%s: bad lines %v, want %v", k, out.bad, bad)
		}
		if out.partial == nil {
			continue
		}
		if rows := out.partial.Rows(); rows != (aggregate.Rows{Read: used + int64(len(bad)), Used: used, Skipped: int64(len(bad))}) {
			t.Fatalf("%s: %+v, want %d used and %d skipped", k, rows, used, len(bad))
		}
		result := must(merge.Finish(out.partial, merge.Options{Challenge: true}))(t)
		if got := result.Columns()[1].Decimals; result.Len() != len(want) || got != decimals {
			t.Fatalf("%s: %d keys and %d decimals, want %d and %d", k, result.Len(), got, len(want), decimals)
		}
		for row := range result.Rows() {
			key, got := row[0].Text, "//"
			if row[1].Kind != aggregate.Missing {
				count := row[3].Count
				if row[3].Kind == aggregate.Float { // a mean beyond float64 keeps no count
					count = int64(len(groups[key]))
				}
				got = fmt.Sprintf("%s/%s*%d/%s", row[1].Number.Rat(), row[2].Number.Rat(), count, row[4].Number.Rat())
			}
			if got != want[key] {
				t.Fatalf("%s: key %q has %s, want %s", k, key, got, want[key])
			}
		}
		if got := rendered(t, result, render.Challenge); first == "" {
			first = got
		} else if got != first {
			t.Fatalf("%s printed\n%.500s\nand the first kernel\n%.500s", k, got, first)
		}
	}
}

// randomKeys have any bytes but the two that end a key, and often differ in only one.
func randomKeys(random *rand.Rand, count, longest int) []string {
	anyByte := func() byte {
		for {
			if c := pick(random, byte(random.Uint32()), byte(random.Uint32()), 0, '1', '-', '.'); c != ';' && c != '\n' {
				return c
			}
		}
	}
	keys := make([]string, count)
	for i := range keys {
		var key []byte
		if i > 0 && random.IntN(2) == 0 {
			key = []byte(keys[random.IntN(i)])
		}
		if len(key) > 0 && random.IntN(2) == 0 {
			key[random.IntN(len(key))] = anyByte()
		} else {
			length := random.IntN(longest + 1)
			for key = key[:min(len(key), length)]; len(key) < length; {
				key = append(key, anyByte())
			}
		}
		keys[i] = string(key)
	}
	return keys
}

func digits(random *rand.Rand, n int) string {
	text := make([]byte, n)
	for i := range text {
		text[i] = '0' + byte(random.IntN(10))
	}
	return string(text)
}

// randomShape returns a writer of numbers that all have as many decimals.
func randomShape(random *rand.Rand) func() string {
	whole, decimals := pick(random, 1, 2, 2, 3, 5, 7, 18), pick(random, 0, 1, 1, 1, 2, 3, 4, 5, 6)
	return func() string {
		return strings.TrimSuffix(pick(random, "", "", "-")+digits(random, 1+random.IntN(whole))+"."+digits(random, decimals), ".")
	}
}

func oddNumber(random *rand.Rand) string {
	return pick(random, "", "NA", "-", "+1.5", ".5", "-.5", "5.", "-0.0", "0010", "1e3", "-25E-4", "1e40", "0.123456789",
		"9223372036854775807", "-9223372036854775808", "4611686018427387903", "-4611686018427387903", "0."+digits(random, 17), digits(random, 45))
}

func TestChallengeEqualsOracle(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		longest := pick(random, 0, 1, 8, 17, 40, 300)
		keys := randomKeys(random, pick(random, 1, 5, 50, 400, 1500), longest)
		oddEvery, badEvery, changeEvery := pick(random, 2, 50, 1e9), pick(random, 3, 700, 1e9, 1e9), pick(random, 1, 1500, 1e9)
		shape, newline := randomShape(random), pick(random, "\n", "\n", "\r\n")

		var text strings.Builder
		for size := random.IntN(pick(random, 300, 20_000, 40_000+500*longest)); text.Len() < size; text.WriteString(newline) {
			if random.IntN(int(changeEvery)) == 0 {
				shape, newline = randomShape(random), pick(random, newline, "\n", "\r\n")
			}
			switch key := pick(random, keys...); {
			case random.IntN(int(badEvery)) == 0:
				text.WriteString(pick(random, "", " ", ";", "\r", key, shape(), key+";;"+shape(), key+";x;"+shape(), key+";"+shape()+";",
					key+";1.2.3", key+";--1.0", key+";1-.0", key+";1:.0", key+";/.0", key+";1.\xb1", key+";.", key+";1,5", key+";1\r.0"))
			case random.IntN(int(oddEvery)) == 0:
				text.WriteString(key + ";" + oddNumber(random))
			default:
				text.WriteString(key + ";" + shape())
			}
		}
		checkChallenge(t, strings.TrimSuffix(text.String(), pick(random, "", newline)), random.IntN(4) > 0, random)
	})
}

// Narrow cells are used only once thousands of rows have brought no new key.
func TestChallengeThroughNarrowCells(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	keys, late := randomKeys(random, 40, 24), randomKeys(random, 40, 24)
	var text strings.Builder
	for _, format := range []string{"%.1f", "%.2f", "%.0f", "%.0f000", "%.4f"} { // each changes the scale or the bound
		for row := range 14_000 {
			key, value := pick(random, keys...), fmt.Sprintf(format, 198*random.Float64()-99)
			if row%500 == 0 {
				key = pick(random, late...)
			}
			if row == 13_000 {
				value = pick(random, "", "x", "1e30")
			}
			text.WriteString(key + ";" + value + "\n")
		}
	}
	checkChallenge(t, text.String(), true, random)
}

func FuzzChallenge(f *testing.F) {
	for _, seed := range []string{"a;1.0\nb;-22.5\n", "a;1.25\r\n;7\r\n\r\n", "a;b;1.0\n2.0\n", "k;1e3\nk;NA\nk;x", "a key of more than 15 bytes;-0.001\n"} {
		f.Add(seed, uint8(40), uint64(len(seed)))
	}
	f.Fuzz(func(t *testing.T, text string, repeats uint8, seed uint64) {
		// Repeats let the splitter learn the text's shape, and fill whole vectors.
		text = strings.Repeat(text, 1+min(int(repeats), 4096/(len(text)+1)))
		checkChallenge(t, text, seed%4 > 0, rand.New(rand.NewPCG(seed, 0)))
	})
}
