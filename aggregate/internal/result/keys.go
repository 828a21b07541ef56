package result

import (
	"bytes"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/aggregate/internal/stat"
	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/typed"
)

// Keys are text, as it was typed. Most that are numbers can be read a cell at a time,
// but what 1.250 or NA stands for depends on the whole column. So the first pass over
// the groups notes what each key column holds. If one has such cells, a second pass
// gives them their meanings.

// A keyColumn is what is known of one key over all the groups.
type keyColumn struct {
	seen     content.Set
	hasComma bool

	explained bool // its cells are given meanings
	read      stat.Reading
}

// plainKinds returns the kinds of value that, once seen, show that a column needs no second pass.
// Times are slow to recognise, so they count too unless NA among them could change the answer.
func (f *finisher) plainKinds() content.Set {
	if !f.Compared {
		return content.Text | content.Times
	}
	return content.Text
}

// watchKeys notes what a page's keys hold or, once that is known, gives them their meanings.
func (f *finisher) watchKeys(page *typed.Page) {
	for i := range f.keys {
		f.mutex.Lock()
		key, c := f.keys[i], &page.Columns[i]
		f.mutex.Unlock()
		switch {
		case c.Kind != typed.Text:
		case key.explained:
			key.explain(c)
		default:
			key.watch(c, f.plainKinds())
			f.mutex.Lock()
			f.keys[i].seen |= key.seen
			f.keys[i].hasComma = f.keys[i].hasComma || key.hasComma
			f.mutex.Unlock()
		}
	}
}

func (k *keyColumn) watch(c *typed.Column, settled content.Set) {
	for row := 0; row < c.Len() && !k.seen.Has(settled); row++ {
		holds := content.Of(c.Text(row))
		k.seen |= holds
		k.hasComma = k.hasComma || holds != content.Numbers && bytes.IndexByte(c.Text(row), ',') >= 0
	}
}

func (k *keyColumn) explain(c *typed.Column) {
	for row := range c.Len() {
		switch meaning, value := k.read.Number(c.Text(row)); {
		case meaning == typed.MarkedNumber:
			c.ExplainRow(row, typed.MarkedKey, value)
		case meaning == typed.InDoubt:
			c.ExplainRow(row, meaning, value)
		case meaning == typed.Unknown && decimal.IsMissing(c.Text(row)):
			c.ExplainRow(row, typed.MissingWord, value)
		}
	}
}

func (f *finisher) SettleKeys() (some bool) {
	for i := range f.keys {
		k := &f.keys[i]
		k.read = f.read[len(f.read)-len(f.keys)+i].OfKeys(k.seen, f.OneInput)
		isMarked := k.hasComma || k.seen.Has(content.Comma) || k.seen.Has(content.EitherMark) && k.read.MayGroupWithPoints()
		k.explained = !k.seen.Has(f.plainKinds()) && k.seen.Typed() && (isMarked || k.seen.Has(content.MissingWords))
		some = some || k.explained
	}
	return some
}
