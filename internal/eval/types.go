package eval

import (
	"strings"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/internal/syntax"
	"github.com/rowfold/rowfold/internal/times"
	"github.com/rowfold/rowfold/reader/split"
)

// A Type is what an expression gives.
type Type uint8

// The types. A field is Text, which is read as a number or a time where one is wanted.
const (
	Text Type = iota
	Number
	Time
	Condition
)

func (t Type) String() string { return [...]string{"text", "number", "time", "condition"}[t] }

// TypeOf returns the type of e.
func TypeOf(e *syntax.Expr) Type {
	switch e.Op {
	case syntax.Field, syntax.Text, syntax.Null, syntax.Concat:
		return Text
	case syntax.Number, syntax.Neg, syntax.Add, syntax.Sub, syntax.Mul, syntax.Div:
		return Number
	case syntax.Call:
		return callType(e)
	}
	return Condition
}

// Seems is like TypeOf, but for a field it gives what the field holds.
func (p *Program) Seems(e *syntax.Expr) Type {
	if e.Op != syntax.Field {
		return p.branchesSeem(e)
	}
	name := e.Field.String()
	p.Doubtful = append(p.Doubtful, name)
	return p.Holds[name]
}

// A Census guesses what a field holds from some of its cells.
type Census struct {
	votes     [Time + 1]int
	durations int // among the texts
}

// Add counts a cell.
func (c *Census) Add(cell []byte, mark split.DecimalMark) {
	if decimal.IsMissing(cell) {
		return
	}
	if _, err := decimal.Parse(cell, byte(mark)); err == nil {
		c.votes[Number]++
	} else if times.LooksLikeTime(cell) {
		c.votes[Time]++
	} else {
		c.votes[Text]++
		if _, err := times.Milliseconds(cell); err == nil {
			c.durations++
		}
	}
}

// Type returns the commonest type, and whether any cell had a value.
func (c *Census) Type() (commonest Type, ok bool) {
	for t, votes := range c.votes {
		if votes > c.votes[commonest] {
			commonest = Type(t)
		}
	}
	return commonest, c.votes[commonest] > 0
}

// String names the commonest type, and tells durations from other text.
func (c *Census) String() string {
	t, _ := c.Type()
	if t == Text && c.durations > c.votes[Text]/2 {
		return "duration"
	}
	return t.String()
}

// literal returns the text of a quoted string, or of a bare true or false.
func literal(e *syntax.Expr) (text string, ok bool) {
	if e.Op == syntax.Field && len(e.Field.Path) == 1 {
		word := strings.ToLower(e.Field.Path[0].Name)
		return word, word == "true" || word == "false"
	}
	return e.Text, e.Op == syntax.Text
}
