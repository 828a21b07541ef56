package syntax

import "strings"

// How tightly each kind of expression binds.
const (
	orLevel = iota
	andLevel
	notLevel
	testLevel
	concatLevel
	sumLevel
	productLevel
	signLevel
	filterLevel
	atomLevel
)

var operators = [...]struct {
	symbol string
	level  int
}{
	Field: {"", atomLevel}, Number: {"", atomLevel}, Text: {"", atomLevel}, Call: {"", atomLevel},
	Null: {"", atomLevel}, Filter: {"", filterLevel},
	Concat: {"||", concatLevel},
	Neg:    {"", signLevel},
	Mul:    {"*", productLevel}, Div: {"/", productLevel},
	Add: {"+", sumLevel}, Sub: {"-", sumLevel},
	Eq: {"=", testLevel}, Ne: {"!=", testLevel}, Match: {"~", testLevel},
	Lt: {"<", testLevel}, Le: {"<=", testLevel}, Gt: {">", testLevel}, Ge: {">=", testLevel},
	In: {"", testLevel}, IsNull: {"", testLevel},
	Not: {"", notLevel},
	And: {"and", andLevel},
	Or:  {"or", orLevel},
}

// binaryOp returns the Op of a symbol that stands between two operands.
func binaryOp(symbol string) (_ Op, ok bool) {
	switch symbol {
	case "":
		return 0, false
	case "==":
		return Eq, true
	case "<>":
		return Ne, true
	case "=~", "!~":
		return Match, true
	}
	for op := Add; op <= Or; op++ {
		if operators[op].symbol == symbol {
			return op, true
		}
	}
	return 0, false
}

// String returns source that parses to e. It is the same for expressions that
// differ only in spacing, parentheses, quoting or the letter case of keywords
// and functions.
func (e *Expr) String() string {
	var b strings.Builder
	e.write(&b, orLevel)
	return b.String()
}

// write writes e, in parentheses if it binds more loosely than its place needs.
func (e *Expr) write(b *strings.Builder, needed int) {
	level := operators[e.Op].level
	if level < needed {
		b.WriteByte('(')
		defer b.WriteByte(')')
	}
	switch e.Op {
	case Field:
		b.WriteString(e.Field.String())
	case Number:
		b.WriteString(e.Text)
	case Text:
		b.WriteString(quote(e.Text, "'"))
	case Null:
		b.WriteString("null")
	case Filter:
		e.Args[0].write(b, atomLevel)
		b.WriteString(" filter (where ")
		e.Args[1].write(b, orLevel)
		b.WriteByte(')')
	case Call:
		b.WriteString(e.Text)
		writeList(b, e.Args, orLevel)
	case Neg:
		b.WriteByte('-')
		e.Args[0].write(b, level)
	case Not:
		b.WriteString("not ")
		e.Args[0].write(b, level)
	case IsNull:
		e.Args[0].write(b, concatLevel)
		b.WriteString(" is null")
	case In:
		e.Args[0].write(b, concatLevel)
		b.WriteString(" in ")
		writeList(b, e.Args[1:], concatLevel)
	default:
		left := level // operators group to the left, but comparisons do not chain
		if level == testLevel {
			left++
		}
		e.Args[0].write(b, left)
		b.WriteString(" " + operators[e.Op].symbol + " ")
		e.Args[1].write(b, level+1)
	}
}

func writeList(b *strings.Builder, list []*Expr, needed int) {
	b.WriteByte('(')
	for i, e := range list {
		if i > 0 {
			b.WriteString(", ")
		}
		e.write(b, needed)
	}
	b.WriteByte(')')
}
