package decimal

import (
	"bytes"
	"fmt"
	"unicode"
	"unicode/utf8"

	"github.com/rowfold/rowfold/internal/token"
)

// A problem is why text is not read as a number.
type problem uint8

const (
	none problem = iota
	malformed
	tooManyDigits
	exponentTooLarge
)

// parseAny reads every spelling that Parse takes, and alone decides what is refused.
func parseAny(text []byte, mark byte) (Decimal, problem) {
	point, grouper := byte('.'), rune(0)
	switch mark {
	case '.':
		grouper = ','
	case ',':
		point, grouper = ',', '.'
	}
	text, negative := cutSign(bytes.TrimSpace(text))
	whole, text := cutDigits(text)
	if len(whole) > MaxDigits {
		return Decimal{}, tooManyDigits
	}
	var buf [64]byte
	plain, text := appendGroups(append(buf[:0], whole...), text, grouper)
	var fraction []byte
	if len(text) > 0 && text[0] == point {
		fraction, text = cutDigits(text[1:])
	}
	digits := len(plain) + len(fraction)
	if digits > MaxDigits {
		return Decimal{}, tooManyDigits
	}
	exponent, ok := parseExponent(text)
	if !ok || digits == 0 {
		return Decimal{}, malformed
	}
	if max(exponent, -exponent) > MaxExponent {
		return Decimal{}, exponentTooLarge
	}
	d := fromPlain(append(append(plain, '.'), fraction...))
	if negative {
		d = d.Neg()
	}
	d.scale -= exponent
	return d.rescale(max(d.scale, 0)), none
}

func cutSign(text []byte) (rest []byte, negative bool) {
	switch r, size := utf8.DecodeRune(text); r {
	case '+':
		return text[size:], false
	case '-', '\u2212':
		return text[size:], true
	}
	return text, false
}

// cutDigits cuts off leading digits, but looks no further than the limit.
func cutDigits(text []byte) (digits, rest []byte) {
	_, n := readDigits(text[:min(len(text), MaxDigits+1)], 0)
	return text[:n], text[n:]
}

// appendGroups appends to first, a number's first group of digits, the further
// groups that text starts with. If they are not proper it takes none of them.
func appendGroups(first, text []byte, grouper rune) (digits, rest []byte) {
	if len(first) == 0 || len(first) > 3 || first[0] == '0' {
		return first, text
	}
	r, size := utf8.DecodeRune(text)
	switch r {
	case ' ', '\u00a0', '\u2009', '\u202f', '\'', '\u2019':
	default:
		if r != grouper || grouper == 0 {
			return first, text
		}
	}
	digits, rest = first, text
	var group []byte
	western, indian := true, len(first) <= 2
	for bytes.HasPrefix(rest, text[:size]) && (western || indian) && len(digits) <= MaxDigits {
		indian = indian && (group == nil || len(group) == 2)
		group, rest = cutDigits(rest[size:])
		western = western && len(group) == 3
		digits = append(digits, group...)
	}
	if western || indian && len(group) == 3 {
		return digits, rest
	}
	return first, text
}

// parseExponent reads all that follows a number's digits. An exponent over the
// limit comes back as one just over it.
func parseExponent(text []byte) (exponent int, ok bool) {
	if len(text) == 0 || text[0]|0x20 != 'e' {
		return 0, len(text) == 0
	}
	text, negative := cutSign(text[1:])
	digits, rest := cutDigits(text)
	for _, c := range digits {
		exponent = min(exponent*10+int(c-'0'), MaxExponent+1)
	}
	if negative {
		exponent = -exponent
	}
	return exponent, exponent > MaxExponent || len(digits) > 0 && len(rest) == 0
}

// maxQuoted is how much of a bad cell its error keeps.
const maxQuoted = 128

// A parseError is worded only when asked, as callers often just want to know
// whether text is a number.
type parseError struct {
	text    string
	mark    byte
	problem problem
}

func (e *parseError) Error() string {
	text := []byte(e.text)
	quoted := token.Quote(text)
	readsWith := func(mark byte) bool {
		_, problem := parseAny(text, mark)
		return problem == none
	}
	switch {
	case e.problem == tooManyDigits:
		return fmt.Sprintf("%s is over the limit of %d digits in a number", quoted, MaxDigits)
	case e.problem == exponentTooLarge:
		return fmt.Sprintf("%s is over the limit of ±%d on a number's exponent", quoted, MaxExponent)
	case len(text) == maxQuoted: // too little is known to give advice
	case e.mark == 0 && (readsWith(',') || readsWith('.')):
		return quoted + " is not a number until its decimal mark is known: " +
			"pass --decimal-comma (1.234,5) or --decimal-point (1,234.5)"
	case e.mark == '.' && readsWith(','):
		return quoted + " is not a number with a decimal point; if the mark is a comma, pass --decimal-comma"
	case e.mark == ',' && readsWith('.'):
		return quoted + " is not a number with a decimal comma; if the mark is a point, pass --decimal-point"
	case bytes.EqualFold(text, []byte("true")), bytes.EqualFold(text, []byte("false")):
		return quoted + " is not a number; the condition x = true counts as 1 or 0"
	case currencyOf(text) != 0:
		return fmt.Sprintf("%s is not a number; take off its currency with replace(x, '[%c]', '')", quoted, currencyOf(text))
	case looksLikeDuration(text):
		return quoted + " is not a number; read a duration with ms(x)"
	}
	return quoted + " is not a number"
}

// currencyOf returns the symbol that text has beside some digits, or else 0.
func currencyOf(text []byte) (symbol rune) {
	rest := bytes.Trim(text, "0123456789.,+- ")
	if symbol, size := utf8.DecodeRune(rest); size == len(rest) && size < len(text) && unicode.Is(unicode.Sc, symbol) {
		return symbol
	}
	return 0
}

func looksLikeDuration(text []byte) bool {
	const numeric = "0123456789.+- "
	text = bytes.TrimSpace(text)
	number := bytes.TrimRight(text, "nuµμmshd")
	return len(number) < len(text) && bytes.ContainsAny(number, "0123456789") &&
		len(bytes.Trim(number, numeric+"dhm")) == 0
}

// Marks says under which decimal marks text is a number.
func Marks(text []byte) (point, comma bool) {
	if d, ok := parsePlain(text, '.'); ok && d.Scale() != 3 && bytes.IndexByte(text, '.') >= 0 {
		return true, false
	}
	_, withPoint := parseAny(text, '.')
	_, withComma := parseAny(text, ',')
	return withPoint == none, withComma == none
}
