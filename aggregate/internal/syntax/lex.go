package syntax

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/times"
	"github.com/rowfold/rowfold/internal/value"
)

// A lexeme is one token of the source.
type lexeme struct {
	kind tokenKind
	text string // as typed, quotes and all, but a keyword is in lower case
	pos  int
}

type tokenKind uint8

const (
	fieldToken tokenKind = iota + 1 // a whole path
	functionToken
	numberToken
	textToken
	keywordToken
	comparisonToken
	symbolToken
	endToken
)

// A tokenError is a mistake at an offset within one token.
type tokenError struct {
	at  int
	msg string
}

func tokenize(source string) ([]lexeme, error) {
	if len(source) > MaxLength {
		return nil, &Error{source, MaxLength, fmt.Sprintf("the query is over the limit of %d bytes", MaxLength)}
	}
	var tokens []lexeme
	for rest, depth := source, 0; ; {
		rest = strings.TrimLeftFunc(rest, unicode.IsSpace)
		pos := len(source) - len(rest)
		if rest == "" {
			return append(tokens, lexeme{endToken, "", pos}), nil
		}
		kind, size, bad := scanToken(rest)
		if bad != nil {
			return nil, &Error{source, pos + bad.at, bad.msg}
		}
		token := lexeme{kind, rest[:size], pos}
		if kind == keywordToken || continuesFilter(tokens, token) {
			token.kind, token.text = keywordToken, strings.ToLower(token.text)
		}
		if depth += nesting(token); depth > MaxDepth {
			return nil, tooDeep(source, pos)
		}
		tokens, rest = append(tokens, token), rest[size:]
	}
}

// continuesFilter says whether a token is one of the two words of "filter (where".
// Anywhere else they are names of fields.
func continuesFilter(before []lexeme, token lexeme) bool {
	n := len(before)
	if strings.EqualFold(token.text, "filter") {
		return n > 0 && endsValue(before[n-1])
	}
	return strings.EqualFold(token.text, "where") && n > 1 && isFilter(before[n-2])
}

func isFilter(t lexeme) bool { return t.kind == keywordToken && t.text == "filter" }

// nesting returns how a token changes the depth of parentheses.
func nesting(token lexeme) int {
	switch token.text {
	case "(":
		return 1
	case ")":
		return -1
	}
	return 0
}

// scanToken measures the token that s starts with.
func scanToken(s string) (kind tokenKind, size int, _ *tokenError) {
	r, _ := utf8.DecodeRuneInString(s)
	switch {
	case r == '\'':
		_, size, bad := unquote(s)
		return textToken, size, bad
	case isDigit(r) || r == '.' && digitsAt(s, 1) > 0:
		size, bad := scanNumber(s)
		return numberToken, size, bad
	case r == '"' || r == '[' || field.StartsName(r):
		_, size, bad := scanField(s)
		switch {
		case field.IsKeyword(s[:size]):
			return keywordToken, size, bad
		case unicode.IsLetter(r) && strings.HasPrefix(strings.TrimLeftFunc(s[size:], unicode.IsSpace), "("):
			return functionToken, size, bad
		}
		return fieldToken, size, bad
	case strings.ContainsRune("+-*/(),", r):
		return symbolToken, 1, nil
	case strings.HasPrefix(s, "||"):
		return symbolToken, 2, nil
	}
	for _, comparison := range [...]string{"==", "!=", "<>", "<=", ">=", "!~", "=~", "=", "<", ">", "~"} {
		if strings.HasPrefix(s, comparison) {
			return comparisonToken, len(comparison), nil
		}
	}
	return 0, 0, &tokenError{0, strayMessage(r)}
}

// bareDate matches a date or a month that would otherwise be read as arithmetic.
var bareDate = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^((19|20)\d\d([-/]\d\d?[-/]\d\d?(T[\d:.]+Z?)?|-(0[1-9]|1[0-2]))|[0-3]?\d[-/][0-3]?\d[-/](19|20)\d\d)\b`)
})

// SpaceDates puts spaces into each date that has no quotes, so that it is the arithmetic which 0.2.0 took it for.
func SpaceDates(source string) string {
	for {
		_, err := ParseList(source)
		mistake, ok := errors.AsType[*Error](err)
		if !ok || !bareDate().MatchString(source[mistake.Pos:]) {
			return source
		}
		sign := mistake.Pos + digitsAt(source[mistake.Pos:], 0)
		source = source[:sign] + " " + source[sign:sign+1] + " " + source[sign+1:]
	}
}

func scanNumber(s string) (size int, _ *tokenError) {
	size = digitsAt(s, 0)
	if strings.HasPrefix(s[size:], "-") || strings.HasPrefix(s[size:], "/") {
		if date := bareDate().FindString(s); date != "" && times.IsDated([]byte(date)) {
			return 0, &tokenError{0, fmt.Sprintf("a date goes in single quotes: write '%s' (or, for arithmetic, put spaces round the signs)", date)}
		}
	}
	if strings.HasPrefix(s[size:], ".") {
		size += 1 + digitsAt(s, size+1)
	}
	if size+1 < len(s) && s[size]|0x20 == 'e' {
		exponent := size + 1
		if s[exponent] == '+' || s[exponent] == '-' {
			exponent++
		}
		if digits := digitsAt(s, exponent); digits > 0 {
			size = exponent + digits
		}
	}
	if tail := field.NameLength(s[size:]); tail > 0 {
		if kind := value.KindOf(s[:size+tail]); kind > value.Number {
			return 0, &tokenError{0, fmt.Sprintf("%s goes in single quotes: write '%s'", kind, s[:size+tail])}
		}
		return 0, &tokenError{0, fmt.Sprintf(`%s is not a number: write a field's name in "double quotes" and text in 'single quotes'`, clip(s[:size+tail]))}
	}
	if _, err := decimal.Parse([]byte(s[:size]), '.'); err != nil {
		return 0, &tokenError{0, err.Error()}
	}
	return size, nil
}

// unquote reads the quoted text that s starts with. Inside, a quote is written twice.
func unquote(s string) (text string, size int, _ *tokenError) {
	mark := s[:1]
	for size = 1; ; size++ {
		n := strings.Index(s[size:], mark)
		if n < 0 {
			return "", 0, &tokenError{0, fmt.Sprintf("this %s is never closed (to put one inside quotes, write it twice)", mark)}
		}
		if size += n + 1; !strings.HasPrefix(s[size:], mark) {
			return strings.ReplaceAll(s[1:size-1], mark+mark, mark), size, nil
		}
	}
}

// QuoteName returns the name of a field in double quotes.
func QuoteName(name string) string { return quote(name, `"`) }

func quote(text, mark string) string {
	return mark + strings.ReplaceAll(text, mark, mark+mark) + mark
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

// digitsAt returns how many digits s[i:] starts with.
func digitsAt(s string, i int) int {
	return len(s) - i - len(strings.TrimLeftFunc(s[i:], isDigit))
}
