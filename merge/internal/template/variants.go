package template

import (
	"bytes"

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

// A lookahead applies a rule to sorted gapped messages. It has a cursor of its own, which
// counts the variants in a context before the first message of that context is decided.
type lookahead struct {
	rule
	cursor *spill.Cursor
	more   bool // the cursor is on the first message of the next context

	left  int // messages of the current context that are still to be decided
	found variants
}

func newLookahead(r rule, sorted *spill.Run) *lookahead {
	cursor := sorted.From(0)
	return &lookahead{rule: r, cursor: cursor, more: cursor.Next()}
}

// findsValue must be called for every message, in order.
func (l *lookahead) findsValue(g gapped) bool {
	if l.left == 0 {
		l.found.reset()
		context := l.context(g)
		for ; l.more && bytes.HasPrefix(l.cursor.Key, context); l.more = l.cursor.Next() {
			key := l.cursor.Key
			l.found.add(key[bytes.LastIndexByte(key, 0)+1:], l.variants)
			l.left++
		}
	}
	l.left--
	return l.found.count >= l.variants && l.applies(g)
}
