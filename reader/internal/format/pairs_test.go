package format_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/reader/internal/format"
)

// The engine tests key;value rows against an oracle, once they are decoded.

func scanPairs(t rapid.TB, layout format.Layout, value field.Field, k kernel.Kernel, text string, use func(*batch.Batch)) {
	t.Helper()
	layout.Format, layout.Names, value.Position = format.Pairs, []string{"city", "temp"}, 2
	scanner, err := format.New(layout, []field.Field{{Position: 1}, value}, k)
	if err == nil {
		_, err = scanner.Scan([]byte(text), len(text), func(b *batch.Batch) error { use(b); return nil })
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestPairsAsText(t *testing.T) {
	const text = "\ufeffa;1\r\n\n ; \n;2\nb;\nCity;\"temp\"\nc;x y\r\r\nlone\nd;1;2\n\"e\";3"
	want := []string{"a=1", "=2", "b=", "c=x y", `"e"=3`}
	wantBad := []string{"lone: no ';' between key and value", "d;1;2: more than one ';'"}
	for _, k := range kernel.Available() {
		var rows, bad []string
		scanPairs(t, format.Layout{Delimiter: ';', HeaderCells: []string{"city", "temp"}}, field.Field{}, k, text, func(b *batch.Batch) {
			for row := range b.Rows() {
				rows = append(rows, fmt.Sprintf("%s=%s", b.Columns[0].Cell(row), b.Columns[1].Cell(row)))
			}
			for _, row := range b.Bad {
				bad = append(bad, fmt.Sprintf("%s: %s", b.Text[row.Start:row.End], row.Cause))
			}
		})
		if !slices.Equal(rows, want) || !slices.Equal(bad, wantBad) {
			t.Errorf("%s: rows %q and bad rows %q", k, rows, bad)
		}
	}
}

func TestPairsWithVaryingDecimals(t *testing.T) {
	values := []string{"1", "-2.5", "3.25", "+4,125", "-1234.5", "12345.678", "1e3", "-", "", "5 "}
	rapid.Check(t, func(t *rapid.T) {
		ending := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "ending")
		plain := rapid.SliceOfN(rapid.Map(rapid.SampledFrom(values[:5]), func(v string) string { return "k;" + v }), 40, 80)
		other := rapid.SampledFrom([]string{"", "5", ";", ";7", "k;1;2", "k;" + rapid.SampledFrom(values).Draw(t, "value")})
		lines := slices.Concat(plain.Draw(t, "above"), rapid.SliceOfN(other, 0, 4).Draw(t, "others"), plain.Draw(t, "below"))
		want := slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return line == ";" || strings.Count(line, ";") != 1 })
		for _, k := range kernel.Available() {
			var got []string
			scanPairs(t, format.Layout{Delimiter: ';'}, field.Field{}, k, strings.Join(lines, ending)+ending, func(b *batch.Batch) {
				for row := range b.Rows() {
					got = append(got, fmt.Sprintf("%s;%s", b.Columns[0].Cell(row), b.Columns[1].Cell(row)))
				}
			})
			if !slices.Equal(got, want) {
				t.Fatalf("%s: got %q, want %q", k, got, want)
			}
		}
	})
}

func TestPairsLearnTheShapeOfAFile(t *testing.T) {
	for _, c := range []struct {
		value string
		mark  byte
		want  int64
		scale int
	}{
		{"-12.3", 0, -123, 1}, {"7", 0, 7, 0}, {"1234567", 0, 1234567, 0}, {"-45\r", 0, -45, 0}, {"-99.9\r", 0, -999, 1},
		{"1234.56", 0, 123456, 2}, {"-1.234\r", 0, -1234, 3}, {"12.3456", 0, 123456, 4}, {"-3,25", ',', -325, 2},
	} {
		for _, k := range kernel.Available() {
			var last []int64
			scanPairs(t, format.Layout{Delimiter: ';'}, field.Field{Numeric: true, Mark: c.mark}, k, strings.Repeat("key;"+c.value+"\n", 20_000), func(b *batch.Batch) {
				last = nil
				if d := b.Columns[1].Decoded; d != nil && len(d.Odd) == 0 && d.Scale == c.scale {
					last = slices.Compact(slices.Clone(d.Values))
				}
			})
			if !slices.Equal(last, []int64{c.want}) {
				t.Errorf("%s: the last batch of %q was decoded as %v", k, c.value, last)
			}
		}
	}
}
