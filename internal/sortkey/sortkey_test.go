package sortkey_test

import (
	"bytes"
	"testing"

	"pgregory.net/rapid"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/internal/sortkey"
)

func TestNumbersSortAndReadBack(t *testing.T) {
	numbers := rapid.Custom(func(t *rapid.T) decimal.Decimal {
		d := decimal.New(rapid.Int64().Draw(t, "coefficient"), rapid.IntRange(-70, 90).Draw(t, "scale"))
		return d.Mul(decimal.New(rapid.Int64().Draw(t, "factor"), 0))
	})
	rapid.Check(t, func(t *rapid.T) {
		a, b := numbers.Draw(t, "a"), numbers.Draw(t, "b")
		x, y := append(sortkey.AppendNumber(nil, a), 0xfe), append(sortkey.AppendNumber(nil, b), 0xfe)
		if got := bytes.Compare(x, y); got != a.Cmp(b) {
			t.Fatalf("the keys of %v and %v compare as %d", a, b, got)
		}
		if again, rest := sortkey.ReadNumber(x); again.Cmp(a) != 0 || len(rest) != 1 {
			t.Fatalf("%v reads back as %v, before %x", a, again, rest)
		}
		if longer := a.Mul(decimal.New(1000, 3)); !bytes.Equal(sortkey.AppendNumber(nil, longer), x[:len(x)-1]) {
			t.Fatalf("%v has another key at another scale", a)
		}
	})
}

func TestTextSortsWhateverFollows(t *testing.T) {
	texts := rapid.SliceOfN(rapid.SampledFrom([]byte{0, 1, 'a', 0xff}), 0, 4)
	rapid.Check(t, func(t *rapid.T) {
		a, b := texts.Draw(t, "a"), texts.Draw(t, "b")
		x, y := sortkey.AppendText(nil, a), sortkey.AppendText(nil, b)
		sortkey.Reverse(x)
		sortkey.Reverse(y)
		if got := bytes.Compare(append(x, 0xff), append(y, 0)); !bytes.Equal(a, b) && got != bytes.Compare(b, a) {
			t.Fatalf("the reversed keys of %q and %q compare as %d", a, b, got)
		}
	})
}
