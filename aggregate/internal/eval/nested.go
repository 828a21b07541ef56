package eval

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/rowfold/rowfold/aggregate/internal/column"
	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/internal/token"
)

// isJSONField says whether e is a field of JSON, whose cells are arrays or objects if they look so and were not in quotes.
func (p *Program) isJSONField(e *syntax.Expr) bool {
	w := p.checkOf(e, 0)
	return p.TypedNumbers && w != nil && w.place >= 0 && !e.Field.IsLine()
}

// elements returns how many a JSON array has, or otherwise if cell is none.
func elements(cell []byte, otherwise int64) int64 {
	var array []json.RawMessage
	if json.Unmarshal(cell, &array) != nil {
		return otherwise
	}
	return int64(len(array))
}

// checkingNested makes a bad row of a JSON array or object that equals none of some quoted texts, but has
// one in it. The test of equality then fails, though a test of its members was surely meant.
func (p *Program) checkingNested(e *syntax.Expr, quoted []*syntax.Expr, isEqual Numbers) Numbers {
	for f := functionOf(e); f.edits && len(e.Args) == 1; f = functionOf(e) { // such as lower(tags)
		e = e.Args[0]
	}
	if !p.isJSONField(e) {
		return isEqual
	}
	source := p.Texts(e)
	return func() *column.Numbers {
		truths, cells := isEqual(), source()
		for row, start := range cells.Starts[:len(truths.Ints)] {
			if cells.Lens[row] == 0 || cells.Text[start]|0x20 != '{' || truths.Ints[row] != 0 || cells.Quoted(row) { // [ is { but for that bit
				continue
			}
			cell := cells.Cell(row)
			lower := bytes.ToLower(cell)
			if i := slices.IndexFunc(quoted, func(item *syntax.Expr) bool { return hasMember(lower, item.Text) }); i >= 0 {
				p.fault(row, e, fmt.Errorf("%s is no single value, but has '%s' in it: name a part, as in x[0] or x.name, or seek the text with ~", token.Quote(cell), quoted[i].Text))
				truths.Ints[row], truths.Regular = column.Missing, false
			}
		}
		return truths
	}
}

// hasMember says whether JSON in lower case has text as a whole string or number.
func hasMember(nested []byte, text string) bool {
	word := bytes.ToLower([]byte(text))
	for at := 1; at < len(nested); at++ {
		found := bytes.Index(nested[at:], word)
		if at += found; found < 0 || at+len(word) == len(nested) {
			break
		}
		if isEdge(nested[at-1]) && isEdge(nested[at+len(word)]) {
			return true
		}
	}
	return false
}

func isEdge(c byte) bool { return bytes.IndexByte([]byte(`"[]{},: `), c) >= 0 }
