package merge_test

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/merge"
)

func firstColumn(result *merge.Result) (cells []string) {
	for row := range result.Len() {
		cells = append(cells, result.Cell(row, 0).String())
	}
	return cells
}

func TestOrder(t *testing.T) {
	const table = "k,x\nb,2\na,2\nc,\nd,-1\n,5\n"
	for _, c := range []struct {
		text, stat string
		options    merge.Options
		want       string
	}{
		{table, "sum(x)", merge.Options{}, "a,b,c,d,"},
		{table, "sum(x)", merge.Options{Challenge: true}, ",a,b,c,d"},
		{table, "sum(x)", merge.Options{Desc: true}, "d,c,b,a,"},
		{table, "sum(x)", merge.Options{Sort: "SUM( x )"}, "d,a,b,,c"},
		{table, "sum(x) as s", merge.Options{Sort: "s", Desc: true}, ",a,b,d,c"},
		{table, "sum(x) as s", merge.Options{Sort: "sum(x)", Top: 2}, "d,a"},
		{table, "sum(x)", merge.Options{Top: 9}, "a,b,c,d,"},
		{"k,x\na,9007199254740993\nb,9007199254740992\n", "max(x)", merge.Options{Sort: "2"}, "b,a"},
		{"k,x\n9007199254740993,1\n09007199254740994,1\n", "count", merge.Options{}, "9007199254740993,09007199254740994"},
		{"k,x\na,2e400\nb,1e400\nc,1e-400\nd,0\ne,-1e-400\n", "mean(x)", merge.Options{Sort: "2"}, "e,d,c,b,a"},
		{"k,x\na,2026-03-01T00:00:00.2Z\nb,2026-03-01T00:00:00.1Z\n", "min(x)", merge.Options{Sort: "2"}, "b,a"},
		{"k,x\n10,1\n9,1\n", "count", merge.Options{Challenge: true}, "10,9"},
	} {
		partial := fold(t, aggregate.Query{By: []string{"k"}, Stats: []string{c.stat}}, c.text)
		if got := strings.Join(firstColumn(finish(t, partial, c.options)), ","); got != c.want {
			t.Errorf("%s %+v: got %s, want %s", c.stat, c.options, got, c.want)
		}
	}
}

// These results are large enough to be sorted on several cores.
func TestLargeResultsAreSorted(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	letters := []string{"a", "b", "\x00", "é", "\ud7ff", "\ue000", "\uffff", "\U00010000", "\U0010ffff"}
	texts, numbers := map[string]int{}, map[string]int{}
	for range 50_000 {
		key := []byte([]string{"k", "a prefix that very many share/"}[random.IntN(2)])
		for range 3 + random.IntN(5) {
			key = append(key, letters[random.IntN(len(letters))]...)
		}
		texts[string(key)], numbers[strconv.Itoa(random.IntN(1<<random.IntN(60)+1e6)-5e5)] = random.IntN(2)*random.IntN(1000), 1
	}
	integer := func(key string) int { n, _ := strconv.Atoi(key); return n }
	units := map[string][]uint16{}
	for key := range texts {
		units[key] = utf16.Encode([]rune(key))
	}
	for _, c := range []struct {
		values  map[string]int
		options merge.Options
		compare func(a, b string) int
	}{
		{texts, merge.Options{}, strings.Compare},
		{texts, merge.Options{Desc: true}, func(a, b string) int { return strings.Compare(b, a) }},
		{texts, merge.Options{Challenge: true}, func(a, b string) int { return slices.Compare(units[a], units[b]) }},
		{texts, merge.Options{Sort: "2", Desc: true}, func(a, b string) int { return cmp.Or(texts[b]-texts[a], strings.Compare(a, b)) }},
		{numbers, merge.Options{}, func(a, b string) int { return cmp.Compare(integer(a), integer(b)) }},
	} {
		text := []byte(strings.Repeat("filtered;-1\n", 100))
		for key, value := range c.values {
			text = fmt.Appendf(text, "%s;%d\n", key, value)
		}
		partial := fold(t, aggregate.Query{By: []string{"$1"}, Stats: []string{"sum($2)"}, Where: "$2 >= 0"}, string(text))
		want := slices.SortedFunc(maps.Keys(c.values), c.compare)
		for _, c.options.Top = range []int{0, 1, 5000} {
			if got := firstColumn(finish(t, partial, c.options)); !slices.Equal(got, want[:cmp.Or(c.options.Top, len(want))]) {
				t.Errorf("%+v: out of order, with %d rows of %d", c.options, len(got), len(want))
			}
		}
	}
}

func TestLongKeysThatDifferLast(t *testing.T) {
	defer debug.SetMaxStack(debug.SetMaxStack(4 << 20))
	prefix := strings.Repeat("k", 1<<20)
	partial := fold(t, aggregate.Query{}, strings.Repeat("z;1.0\n", 20_000)+prefix+"b;1.0\n"+prefix+"a;1.0\n"+prefix+";1.0\n")
	if got := firstColumn(finish(t, partial, merge.Options{})); !slices.Equal(got, []string{prefix, prefix + "a", prefix + "b", "z"}) {
		t.Error("out of order")
	}
}

func TestFill(t *testing.T) {
	q := aggregate.Query{By: []string{"bucket(at,'1d'),host"}, Stats: []string{"count,sum(ms),median(ms),distinct(ms)"}, Zone: "Europe/Paris"}
	result := finish(t, fold(t, q, names+"2026-03-28 10:00,a,1\n2026-03-30 10:00,a,2\n2026-03-29 10:00,b,3\n,c,4\n"), merge.Options{Fill: true})
	want := "[[2026-03-28T00:00:00+01:00 a 1 1 1 1] [2026-03-28T00:00:00+01:00 b 0   0] " +
		"[2026-03-29T00:00:00+01:00 a 0   0] [2026-03-29T00:00:00+01:00 b 1 3 3 1] " +
		"[2026-03-30T00:00:00+02:00 a 1 2 2 1] [2026-03-30T00:00:00+02:00 b 0   0] [ c 1 4 4 1]]"
	if got := fmt.Sprint(slices.Collect(result.Rows())); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}

	text := []byte(names + "1970-01-01,a,1\n")
	for host := range 100 {
		text = fmt.Appendf(text, "2026-03-01,%d,1\n", host)
	}
	_, err := merge.Finish(fold(t, aggregate.Query{By: []string{"bucket(at,'1s'),host"}}, string(text)), merge.Options{Fill: true})
	if err == nil || !strings.Contains(err.Error(), "over the limit of 10000000 rows") {
		t.Errorf("with a stray time: %v", err)
	}
}

func TestOptionsAreChecked(t *testing.T) {
	partial := fold(t, aggregate.Query{By: []string{"host"}}, names+monday)
	for options, want := range map[merge.Options]string{
		{Sort: "ms"}: `no column of the result is called "ms"; they are "host", "count"`,
		{Fill: true}: "needs a key that is a bucket or a bin",
	} {
		if _, err := merge.Finish(partial, options); !errors.Is(err, aggregate.ErrQuery) || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", options, err, want)
		}
	}
}
