package syntax

import (
	"fmt"
	"strings"
)

// A parser climbs the levels of binding that [operators] lists. One token always decides
// what comes next, so it never backs up, and stops at the very token that is wrong.
type parser struct {
	tokens []lexeme
	next   int
	stuck  bool // tokens[next] is wrong; from then on nothing matches
}

// A column is an item of a list as it was parsed.
type column struct {
	value      *Expr
	start, end int    // offsets in the source
	as, alias  lexeme // zero if it has no name
}

func parse(source string) (columns []column, _ error) {
	tokens, err := tokenize(source)
	if err != nil {
		return nil, err
	}
	p := &parser{tokens: tokens}
	for more := true; more; more = p.accept(",") {
		c := column{start: p.peek().pos, value: p.expr(orLevel)}
		if as := p.peek(); p.accept("as") {
			c.as, c.alias = as, p.take(p.peek().kind == fieldToken || p.peek().kind == textToken)
		}
		c.end = p.peek().pos
		columns = append(columns, c)
	}
	if p.peek().kind != endToken {
		return nil, explain(source, tokens, p.next)
	}
	return columns, nil
}

func (p *parser) peek() lexeme {
	if p.stuck {
		return lexeme{}
	}
	return p.tokens[p.next]
}

// take returns the next token, and moves past it if it fits.
func (p *parser) take(fits bool) lexeme {
	t := p.peek()
	if p.stuck = !fits; fits {
		p.next++
	}
	return t
}

func (p *parser) expect(text string) { p.take(p.peek().text == text) }

func (p *parser) accept(text string) bool {
	found := p.peek().text == text
	if found {
		p.next++
	}
	return found
}

// expr parses an expression that binds at least as tightly as a level.
func (p *parser) expr(level int) *Expr {
	at := p.peek().pos
	switch {
	case level == notLevel && p.accept("not"):
		return node(Not, at, p.expr(level))
	case level == signLevel && p.accept("-"):
		return node(Neg, at, p.expr(level))
	case level == signLevel && p.accept("+"):
		return p.expr(level)
	case level == atomLevel:
		return p.atom()
	}
	e := p.expr(level + 1)
	switch level {
	case testLevel:
		return p.test(e)
	case filterLevel:
		return p.filter(e)
	}
	for {
		op, ok := binaryOp(p.peek().text)
		if !ok || operators[op].level != level {
			return e
		}
		e = node(op, p.take(true).pos, e, p.expr(level+1))
	}
}

// test parses any comparison, "is null" or "in" after its subject.
func (p *parser) test(subject *Expr) *Expr {
	first := p.peek()
	e, negated := node(In, first.pos, subject), false
	switch {
	case first.kind == comparisonToken:
		e.Op, _ = binaryOp(p.take(true).text)
		e.Args, negated = append(e.Args, p.expr(concatLevel)), first.text == "!~"
	case p.accept("is"):
		e.Op, negated = IsNull, p.accept("not")
		p.expect("null")
	case first.text == "in" || first.text == "not":
		negated = p.accept("not")
		p.expect("in")
		p.expect("(")
		e.Args = append(e.Args, p.list(concatLevel)...)
	default:
		return subject
	}
	if negated {
		return node(Not, first.pos, e)
	}
	return e
}

// filter parses any "filter (where ...)" after a statistic.
func (p *parser) filter(statistic *Expr) *Expr {
	at := p.peek().pos
	if !p.accept("filter") {
		return statistic
	}
	p.expect("(")
	p.expect("where")
	e := node(Filter, at, statistic, p.expr(orLevel))
	p.expect(")")
	return e
}

func (p *parser) atom() *Expr {
	t := p.peek()
	p.take(t.text == "(" || t.kind == functionToken || endsValue(t) && t.text != ")")
	e := &Expr{Op: Null, Pos: t.pos}
	switch {
	case t.kind == fieldToken:
		e.Op = Field
		e.Field, _, _ = scanField(t.text) // tokenize has checked it
	case t.kind == numberToken:
		e.Op, e.Text = Number, t.text
	case t.kind == textToken:
		e.Op = Text
		e.Text, _, _ = unquote(t.text)
	case t.kind == functionToken:
		e.Op, e.Text = Call, strings.ToLower(t.text)
		if p.expect("("); p.accept("*") || p.peek().text == ")" {
			p.expect(")")
		} else {
			e.Args = p.list(orLevel)
		}
	case t.text == "(":
		e = p.expr(orLevel)
		p.expect(")")
	}
	return e
}

// list parses expressions between commas, and the parenthesis that closes them.
func (p *parser) list(level int) (members []*Expr) {
	for more := true; more; more = p.accept(",") {
		members = append(members, p.expr(level))
	}
	p.expect(")")
	return members
}

func node(op Op, pos int, args ...*Expr) *Expr { return &Expr{Op: op, Args: args, Pos: pos} }

func (c column) item(source string) (Item, error) {
	if deep := below(c.value, MaxDepth); deep != nil {
		return Item{}, tooDeep(source, deep.Pos)
	}
	if null := comparedNull(c.value); null != nil {
		return Item{}, &Error{source, null.Pos, `nothing compares with null: write "is null" or "is not null"`}
	}
	if c.alias.text == "" {
		return Item{Expr: c.value, Name: columnName(strings.TrimSpace(source[c.start:c.end]))}, nil
	}
	name := columnName(c.alias.text)
	if c.alias.kind == textToken {
		name, _, _ = unquote(c.alias.text)
	}
	if name == "" {
		return Item{}, &Error{source, c.as.pos, "a column's name cannot be empty"}
	}
	return Item{Expr: c.value, Name: name, Aliased: true}, nil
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
