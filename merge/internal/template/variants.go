package template

import (
	"bytes"
	"slices"

	"github.com/rowfold/rowfold/merge/internal/spill"
)

// variants counts different words, up to a limit.
type variants struct {
	count  int
	first  []byte // most contexts have no other, and so need no map
	others map[string]struct{}
}

func (v *variants) reset() {
	v.count = 0
	clear(v.others)
}

func (v *variants) add(word []byte, limit int) {
	const longest = 256 // words that agree so far count once, which bounds the memory
	word = word[:min(len(word), longest)]
	switch {
	case v.count == 0:
		v.count, v.first = 1, append(v.first[:0], word...)
	case v.count < limit && !bytes.Equal(word, v.first):
		if v.others == nil {
			v.others = map[string]struct{}{}
		}
		v.others[string(word)] = struct{}{}
		v.count = 1 + len(v.others)
	}
}

// A bitmap has a bit for each record of a run.
type bitmap []uint64

func newBitmap(run *spill.Run) bitmap { return make(bitmap, (run.Len+63)/64) }

func (b bitmap) set(i int)      { b[i/64] |= 1 << (i % 64) }
func (b bitmap) has(i int) bool { return b[i/64]>>(i%64)&1 != 0 }
func (b bitmap) any() bool {
	return slices.ContainsFunc(b, func(word uint64) bool { return word != 0 })
}

// findValues marks the sorted gapped messages whose word is to become a value.
func findValues(sorted *spill.Run) (values bitmap, err error) {
	values = newBitmap(sorted)
	for i := 0; i < len(rules) && err == nil; i++ {
		err = rules[i].mark(sorted, values)
	}
	return values, err
}

// mark adds the values that one rule finds.
func (r rule) mark(sorted *spill.Run, values bitmap) error {
	var (
		context []byte
		first   int // the context's first record
		found   variants
	)
	candidates := newBitmap(sorted)
	endContext := func(end int) {
		for i := first; i < end && found.count >= r.variants; i++ {
			if candidates.has(i) {
				values.set(i)
			}
		}
		first = end
		found.reset()
	}
	cursor := sorted.From(0)
	for i := 0; cursor.Next(); i++ {
		g := readGapped(cursor.Key)
		if i == 0 || !bytes.HasPrefix(g.key, context) {
			endContext(i)
			context = append(context[:0], r.context(g)...)
		}
		if r.lastResort && values.has(i) {
			continue
		}
		found.add(g.word, r.variants)
		if !values.has(i) && !isValue(g.word) && r.applies(g) {
			candidates.set(i)
		}
	}
	endContext(sorted.Len)
	return cursor.Err
}
