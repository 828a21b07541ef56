package syntax

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/rowfold/rowfold/internal/token"
)

// An Error is a mistake at a place in a query.
type Error struct {
	Source string
	Pos    int // byte offset in Source
	Msg    string
}

// Error returns the message, then the source with a caret under the place.
// A long source is cut down to the part around it.
func (e *Error) Error() string {
	const context = 60 // characters on each side
	pos := min(max(e.Pos, 0), len(e.Source))
	before, after := []rune(escape(e.Source[:pos])), []rune(escape(e.Source[pos:]))
	if len(before) > context {
		before = append([]rune("..."), before[len(before)-context:]...)
	}
	if len(after) > context {
		after = append(after[:context], []rune("...")...)
	}
	return fmt.Sprintf("%s\n  %s%s\n  %s^", e.Msg, string(before), string(after), strings.Repeat(" ", columns(before)))
}

// escape makes s one line that is safe on a terminal.
func escape(s string) string {
	var b strings.Builder
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		if unicode.IsGraphic(r) && (r != utf8.RuneError || size > 1) {
			b.WriteString(s[:size])
		} else {
			b.WriteString(strings.Trim(strconv.Quote(s[:size]), `"`))
		}
		s = s[size:]
	}
	return b.String()
}

// columns returns how wide text is on a terminal.
func columns(text []rune) int {
	n := 0
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case unicode.In(r, unicode.Mn, unicode.Me):
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			n += 2
		default:
			n++
		}
	}
	return n
}

func clip(s string) string { return token.Quote([]byte(s)) }

// strayMessage is for a character that starts no token.
func strayMessage(r rune) string {
	advice := `a field's name that has it goes in "double quotes", and text in 'single quotes'`
	switch r {
	case '&':
		advice = `write "and"`
	case '|':
		advice = `write "or"`
	case '!':
		advice = `write "not" or "!="`
	case '`', '‘', '’', '“', '”':
		advice = `use plain quotes, "double" for a field's name and 'single' for text`
	}
	return fmt.Sprintf("unexpected %s: %s", clip(string(r)), advice)
}

// explain words the parser's failure at tokens[i].
func explain(source string, tokens []lexeme, i int) error {
	found := tokens[i]
	back := func(n int) lexeme {
		if n > i {
			return lexeme{}
		}
		return tokens[i-n]
	}
	last := back(1)
	open := innermostOpen(tokens[:i])
	fail := func(msg string) error { return &Error{source, found.pos, msg} }
	expected := func(what, advice string) error {
		return fail("expected " + what + ", but found " + describe(found) + advice)
	}
	const quoteName = `; a field's name that has spaces or is a keyword goes in "double quotes"`

	switch {
	case last.text == "as":
		return expected(`a name after "as"`, "")
	case last.text == "is" || last.text == "not" && back(2).text == "is":
		return expected(`"null" or "not null" after "is"`, "")
	case last.text == "not" && endsValue(back(2)):
		return expected(`"in" after "not"`, "")
	case last.text == "in":
		return expected(`a list in parentheses after "in"`, "")
	case last.text == "*" && back(2).text == "(":
		return expected(`")"`, "")
	case isFilter(last), isFilter(back(2)) && found.text != "where", strings.EqualFold(found.text, "where"):
		return fail(`a statistic over some rows is written as in "count filter (where status >= 500)"`)
	case !endsValue(last) && found.kind == keywordToken:
		return expected("a value", quoteName)
	case !endsValue(last):
		return expected("a field, a number or 'text'", "")
	case found.kind == endToken && open != nil:
		return &Error{source, open.pos, `this "(" is never closed`}
	case found.text == ")" && open == nil:
		return fail(`this ")" closes nothing`)
	case back(2).text == "as":
		return expected("a comma after the column's name", `; a name that has spaces or symbols goes in "double quotes"`)
	case found.kind == comparisonToken && slices.ContainsFunc(tokens[:i], func(t lexeme) bool { return t.text == "||" }):
		return fail(`|| joins text: to join conditions, write "or"`)
	case found.kind == comparisonToken:
		return fail(`comparisons cannot be chained: join them with "and"`)
	case strings.EqualFold(last.text, "distinct"):
		return fail("write distinct(x) to count distinct values")
	case strings.EqualFold(last.text, "case"):
		return fail(`there is no "case": write if(condition, a, b)`)
	case strings.EqualFold(found.text, "like"):
		return fail(`there is no "like": match a regexp with ~`)
	case strings.EqualFold(found.text, "between"):
		return fail(`there is no "between": write x >= a and x <= b`)
	case last.kind == fieldToken && (found.kind == fieldToken || found.kind == functionToken):
		return expected("an operator", quoteName)
	case open != nil:
		return expected(`an operator or ")"`, "")
	}
	return expected("an operator", "")
}

func endsValue(t lexeme) bool {
	return t.kind == fieldToken || t.kind == numberToken || t.kind == textToken || t.text == ")" || t.text == "null"
}

// innermostOpen returns the last parenthesis that tokens leave open, or nil.
func innermostOpen(tokens []lexeme) *lexeme {
	depth := 0
	for _, t := range slices.Backward(tokens) {
		if depth += nesting(t); depth > 0 {
			return &t
		}
	}
	return nil
}

func describe(t lexeme) string {
	if t.kind == endToken {
		return "the end"
	}
	return clip(t.text)
}
