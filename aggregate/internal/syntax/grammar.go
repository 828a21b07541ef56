package syntax

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// The grammar, loosest binding first. One token always decides what comes next,
// so the parser never backs up and fails at the very token that is wrong.
type (
	list struct {
		First *column   `parser:"@@"`
		Rest  []*column `parser:"(',' @@)*"`
	}
	column struct {
		Pos, EndPos lexer.Position

		Value *disjunction `parser:"@@"`
		Alias *alias       `parser:"@@?"`
	}
	alias struct {
		As   lexer.Token `parser:"@'as'"`
		Name string      `parser:"@(Field | Text)"`
	}
	disjunction struct {
		Left *conjunction `parser:"@@"`
		Rest []struct {
			Op    lexer.Token  `parser:"@'or'"`
			Right *conjunction `parser:"@@"`
		} `parser:"@@*"`
	}
	conjunction struct {
		Left *condition `parser:"@@"`
		Rest []struct {
			Op    lexer.Token `parser:"@'and'"`
			Right *condition  `parser:"@@"`
		} `parser:"@@*"`
	}
	condition struct {
		Nots []struct {
			Op lexer.Token `parser:"@'not'"`
		} `parser:"@@*"`
		Left *concatenation `parser:"@@"`
		Test *test          `parser:"@@?"`
	}
	test struct {
		Pos lexer.Position

		Comparison string           `parser:"  @Comparison"`
		Right      *concatenation   `parser:"  @@"`
		IsNot      bool             `parser:"| 'is' @'not'? 'null'"`
		NotIn      bool             `parser:"| ('in' | @'not' 'in')"`
		Among      []*concatenation `parser:"  '(' @@ (',' @@)* ')'"`
	}
	concatenation struct {
		Left *sum `parser:"@@"`
		Rest []struct {
			Op    lexer.Token `parser:"@'||'"`
			Right *sum        `parser:"@@"`
		} `parser:"@@*"`
	}
	sum struct {
		Left *product `parser:"@@"`
		Rest []struct {
			Op    lexer.Token `parser:"@('+' | '-')"`
			Right *product    `parser:"@@"`
		} `parser:"@@*"`
	}
	product struct {
		Left *operand `parser:"@@"`
		Rest []struct {
			Op    lexer.Token `parser:"@('*' | '/')"`
			Right *operand    `parser:"@@"`
		} `parser:"@@*"`
	}
	operand struct {
		Signs []struct {
			Op lexer.Token `parser:"@('+' | '-')"`
		} `parser:"@@*"`
		Atom     lexer.Token    `parser:"( @(Field | Number | Text | 'null')"`
		Function lexer.Token    `parser:"| @Function"`
		Args     []*disjunction `parser:"  '(' ('*' | @@ (',' @@)*)? ')'"`
		Inner    *disjunction   `parser:"| '(' @@ ')' )"`
		Filter   *filter        `parser:"@@?"`
	}
	filter struct {
		Op    lexer.Token  `parser:"@'filter'"`
		Where *disjunction `parser:"'(' 'where' @@ ')'"`
	}
)

// parser is built on first use, which workers never make.
var parser = sync.OnceValue(func() *participle.Parser[list] {
	return participle.MustBuild[list](participle.Lexer(definition{}), participle.UseLookahead(0))
})

func parse(source string) (*list, error) {
	tokens, err := tokenize(source)
	if err != nil {
		return nil, err
	}
	stream, err := lexer.Upgrade(&replay{tokens})
	if err != nil {
		return nil, err
	}
	tree, err := parser().ParseFromLexer(stream)
	if failure, ok := errors.AsType[participle.Error](err); ok {
		return nil, explain(source, tokens, failure.Position().Offset)
	}
	return tree, err
}

func (c *column) item(source string) (Item, error) {
	e := c.Value.expr()
	if deep := below(e, MaxDepth); deep != nil {
		return Item{}, tooDeep(source, deep.Pos)
	}
	if null := comparedNull(e); null != nil {
		return Item{}, &Error{source, null.Pos, `nothing compares with null: write "is null" or "is not null"`}
	}
	if c.Alias == nil {
		return Item{Expr: e, Name: columnName(strings.TrimSpace(source[c.Pos.Offset:c.EndPos.Offset]))}, nil
	}
	name := columnName(c.Alias.Name)
	if c.Alias.Name[0] == '\'' {
		name, _, _ = unquote(c.Alias.Name)
	}
	if name == "" {
		return Item{}, &Error{source, c.Alias.As.Pos.Offset, "a column's name cannot be empty"}
	}
	return Item{Expr: e, Name: name, Aliased: true}, nil
}

// columnName drops the quotes of what is just one quoted name.
func columnName(typed string) string {
	if typed[0] == '"' {
		if name, size, _ := unquote(typed); size == len(typed) {
			return name
		}
	}
	return typed
}

// below returns a node that lies under the given number of levels of e, if there is one.
func below(e *Expr, levels int) *Expr {
	if levels == 0 {
		return e
	}
	for _, arg := range e.Args {
		if deep := below(arg, levels-1); deep != nil {
			return deep
		}
	}
	return nil
}

// comparedNull returns a null in e that is one side of a comparison, if there is one.
func comparedNull(e *Expr) *Expr {
	for _, arg := range e.Args {
		if arg.Op == Null && Eq <= e.Op && e.Op <= In {
			return arg
		}
		if null := comparedNull(arg); null != nil {
			return null
		}
	}
	return nil
}

func tooDeep(source string, pos int) error {
	return &Error{source, pos, fmt.Sprintf("the expression is over the limit of %d levels deep", MaxDepth)}
}

func node(op Op, at lexer.Position, args ...*Expr) *Expr {
	return &Expr{Op: op, Args: args, Pos: at.Offset}
}

func binary(operator lexer.Token, left, right *Expr) *Expr {
	return node(binaryOp(operator.Value), operator.Pos, left, right)
}

func (d *disjunction) expr() *Expr {
	e := d.Left.expr()
	for _, next := range d.Rest {
		e = binary(next.Op, e, next.Right.expr())
	}
	return e
}

func (c *conjunction) expr() *Expr {
	e := c.Left.expr()
	for _, next := range c.Rest {
		e = binary(next.Op, e, next.Right.expr())
	}
	return e
}

func (c *condition) expr() *Expr {
	e := c.Left.expr()
	if c.Test != nil {
		e = c.Test.of(e)
	}
	for _, not := range slices.Backward(c.Nots) {
		e = node(Not, not.Op.Pos, e)
	}
	return e
}

func (t *test) of(subject *Expr) *Expr {
	e := node(IsNull, t.Pos, subject)
	switch {
	case t.Right != nil:
		e.Op, e.Args = binaryOp(t.Comparison), append(e.Args, t.Right.expr())
	case t.Among != nil:
		e.Op = In
		for _, member := range t.Among {
			e.Args = append(e.Args, member.expr())
		}
	}
	if t.IsNot || t.NotIn || t.Comparison == "!~" {
		return node(Not, t.Pos, e)
	}
	return e
}

func (c *concatenation) expr() *Expr {
	e := c.Left.expr()
	for _, next := range c.Rest {
		e = binary(next.Op, e, next.Right.expr())
	}
	return e
}

func (s *sum) expr() *Expr {
	e := s.Left.expr()
	for _, next := range s.Rest {
		e = binary(next.Op, e, next.Right.expr())
	}
	return e
}

func (p *product) expr() *Expr {
	e := p.Left.expr()
	for _, next := range p.Rest {
		e = binary(next.Op, e, next.Right.expr())
	}
	return e
}

func (o *operand) expr() *Expr {
	e := &Expr{Pos: o.Atom.Pos.Offset}
	switch {
	case o.Inner != nil:
		e = o.Inner.expr()
	case o.Function.Type == functionToken:
		e.Op, e.Text, e.Pos = Call, strings.ToLower(o.Function.Value), o.Function.Pos.Offset
		for _, arg := range o.Args {
			e.Args = append(e.Args, arg.expr())
		}
	case o.Atom.Type == numberToken:
		e.Op, e.Text = Number, o.Atom.Value
	case o.Atom.Type == textToken:
		e.Op = Text
		e.Text, _, _ = unquote(o.Atom.Value)
	case o.Atom.Type == keywordToken:
		e.Op = Null
	default:
		e.Field, _, _ = scanField(o.Atom.Value) // the lexer has checked it
	}
	if o.Filter != nil {
		e = node(Filter, o.Filter.Op.Pos, e, o.Filter.Where.expr())
	}
	for _, sign := range slices.Backward(o.Signs) {
		if sign.Op.Value == "-" {
			e = node(Neg, sign.Op.Pos, e)
		}
	}
	return e
}
