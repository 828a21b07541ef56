// Package syntax parses the expressions of a query. It knows their shape, not
// their meaning: which functions and fields exist is for the caller to say.
package syntax

import "github.com/rowfold/rowfold/internal/field"

// The limits on what is parsed.
const (
	MaxLength = 64 << 10 // bytes of source
	MaxDepth  = 256      // levels of parentheses, and of operators upon operators
)

// An Op is a kind of expression.
type Op uint8

// The kinds of expression, and what each uses of an [Expr].
const (
	Field  Op = iota // Field
	Number           // Text, as typed and unsigned
	Text             // Text, without its quotes
	Null             // nothing
	Call             // Text, the function's name in lower case, and Args
	Neg              // one of Args
	Add              // two of Args, as for all down to Match
	Sub
	Mul
	Div
	Concat
	Eq
	Ne
	Lt
	Le
	Gt
	Ge
	Match
	In     // Args[0] is sought among the rest
	IsNull // one of Args
	Not    // one of Args
	Filter // Args[0] is a statistic, over the rows where Args[1] holds
	And    // two of Args
	Or     // two of Args
)

// An Expr is a node of a syntax tree. It is plain data, and survives encoding/json.
type Expr struct {
	Op    Op
	Text  string      `json:",omitempty"`
	Field field.Field `json:",omitzero"`
	Args  []*Expr     `json:",omitempty"`
	Pos   int         // byte offset in the source, of the operator if there is one

	// OfPeriod marks the comparison of a time that --since or --until stands for.
	OfPeriod bool `json:",omitempty"`
}

// An Item is one column of a list.
type Item struct {
	Expr    *Expr
	Name    string // the name after "as", or else the expression as typed
	Aliased bool
}

// ParseExpr parses one expression. Its errors are of type [*Error].
func ParseExpr(source string) (*Expr, error) {
	columns, err := parse(source)
	if err != nil {
		return nil, err
	}
	switch first := columns[0]; {
	case first.alias.text != "":
		return nil, &Error{source, first.as.pos, `"as" names a column, and cannot be used here`}
	case len(columns) > 1:
		return nil, &Error{source, first.end, `expected one expression, not a list: join conditions with "and" or "or"`}
	}
	item, err := columns[0].item(source)
	return item.Expr, err
}

// ParseList parses expressions between commas, each with an optional "as NAME".
// Its errors are of type [*Error].
func ParseList(source string) ([]Item, error) {
	columns, err := parse(source)
	if err != nil {
		return nil, err
	}
	items := make([]Item, len(columns))
	for i, column := range columns {
		if items[i], err = column.item(source); err != nil {
			return nil, err
		}
	}
	return items, nil
}
