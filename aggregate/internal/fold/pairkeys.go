package fold

import (
	"bytes"
	"slices"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/source"
)

// The key of a key;value row is taken as it is. That is wrong if it starts with a
// byte order mark, or is in quotes. To look at every row would slow the challenge
// by a tenth, so where the key is only grouped by, just the new groups are looked at.
type pairKeys struct {
	place   int  // among the fields
	grouped bool // see field.Field.Key
	guessed bool // quotes would have made the input CSV
}

// watchPairKeys is told whether the run has only one query.
func (p *pipeline) watchPairKeys(r source.Reading, alone bool) {
	place := slices.IndexFunc(p.Fields, func(f field.Field) bool {
		column, _ := r.Column(f)
		return column == 0
	})
	if place < 0 {
		return
	}
	p.pairKeys = &pairKeys{place: place, guessed: r.Facts().Guessed}
	keys := p.sinks[0].into.spec.Keys
	if alone && len(keys) == 1 && p.Uses[place] == 1 && p.Nulls.Empty() && p.Fields[place].String() == keys[0].Expr.String() &&
		!r.Facts().Columns[0].Seen.Has(content.ByteOrderMark) {
		p.Fields[place].Key, p.pairKeys.grouped = true, true
	}
}

// checkPairKeys looks at a batch's keys, or at the groups that are new since there were so many.
func (p *pipeline) checkPairKeys(b *batch.Batch, known int) {
	check := func(key []byte) {
		switch {
		case len(key) == 0 || key[0] != batch.ByteOrderMark[0] && key[0] != '"':
		case bytes.HasPrefix(key, []byte(batch.ByteOrderMark)):
			p.Evidence[p.pairKeys.place] |= content.ByteOrderMark | content.Misread
		case p.pairKeys.guessed && len(key) > 1 && key[0] == '"' && bytes.IndexByte(key[1:], '"') == len(key)-2:
			p.Evidence[p.pairKeys.place] |= content.QuotedKey | content.Misread
		}
	}
	if p.pairKeys.grouped {
		keys := p.sinks[0].into.keys
		for id := known + 1; id <= keys.Len(); id++ {
			check(keys.Key(uint32(id)))
		}
	} else if p.pairKeys.guessed && bytes.IndexByte(b.Text, '"') >= 0 {
		for row := range b.Rows() {
			check(b.Columns[p.pairKeys.place].Cell(row))
		}
	}
}
