package value

import (
	"bytes"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/rowfold/rowfold/internal/times"
	"github.com/rowfold/rowfold/internal/token"
)

// A figure is text that is of no kind, but that people read as an amount, a version or a
// date: 10%, -$5, USD 950, 1.5G, 2y10d, v1.10.0, 01/2026, Jan-26 or Q1 2026. Its bytes do not give its order.
// Names, paths and ids, such as web-10, /items/9 and 3fa9c2d1, are not figures.

const (
	period = `(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|january|february|march|april|june|july|august|sept|september|october|november|december)\.?`
	digits = `\d(?:[\d\p{Zs}\p{Sc}.,:/'%‰°+–)-]|\pL{1,3}(?:[\d\p{Zs}./-]|$))*`
	unit   = `(?: (?:\p{Ll}+|[KMGT]i?(?:[bB]ps|bits?))(?:/s| ago)?)?` // a longer one than digits takes

	counted   = `^\d+ (?:\(|\p{Ll}+,? \d)` // such as 12 (3m ago) and 9 days 02:00:00
	isoPeriod = `^PT?(?:[\d.]+[YMWDHS]T?)+$`
)

var (
	figure = pattern(`^ *(?:[-+−(<>=≤≥~.\p{Zs}]|[A-Z]{0,2}\p{Sc}|[A-Z]{3}\p{Zs})*` + digits + unit + `$|^(?:v\d+|[vV]?\d+(?:\.\d+)+(?:[-+][\w.+-]+)?)$|` + counted + `|` + isoPeriod)

	// label matches what starts as a figure and is none: a hexadecimal id, or such as 1 - Low.
	label = pattern(`^[\dA-Fa-f-]{7,}$|^\d+ ?[-.:)] ?\pL`)

	// yearLast matches the start of a date whose greatest part does not come first.
	yearLast = pattern(`^(?:` + period + `[ /'-]*\d|[QH][1-4][ /'-]+(?:FY)?\d|\d\d?(?:/\d|[ /-]?` + period + `\b|(?:[.-]\d\d?)?[ .-]\d{4}\b|[.-]\d\d?-\d\d\b)|\d{4}[ /-]` + period + `\b)`)

	// band matches a range of whole numbers, such as 18-24 or 65+.
	band = pattern(`^\d+(?: ?[-–] ?\d+|\+)$`)
)

func pattern(source string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) })
}

// IsFigure says whether text, which is of no other kind, is a figure.
func IsFigure(text []byte) bool {
	const maxLength = 64
	if len(text) < 2 || len(text) > maxLength || isLetter(text[0]) && !mayStartFigure(text) || !hasDigit(text) {
		return false
	}
	isLabel := label().Match(text) && bytes.ContainsFunc(text, func(r rune) bool { return r >= 'A' })
	return yearLast().Match(text) || !isLabel && figure().Match(text)
}

// mayStartFigure spares most names the patterns: it holds for a month, and for such as v1, Q1, PT1H, US$ and USD 1.
func mayStartFigure(text []byte) bool {
	if token.IsDigit(text[1]) || text[1] == 'T' && text[0] == 'P' {
		return strings.IndexByte("vVQHP", text[0]) >= 0
	}
	after := bytes.TrimLeftFunc(text, func(r rune) bool { return 'A' <= r && r <= 'Z' })
	return times.StartsWithName(text) || len(after) > 0 && len(after) < len(text) && (after[0] == '$' || after[0] == ' ' || after[0] >= utf8.RuneSelf)
}

func hasDigit(text []byte) bool { return bytes.ContainsAny(text, "0123456789") }

// IsMonthAndYear says whether a number is such as 01.2026, which no amount is padded like.
func IsMonthAndYear(number []byte) bool {
	return len(number) == len("01.2026") && number[0] == '0' && number[2] == '.' && (string(number[3:5]) == "19" || string(number[3:5]) == "20")
}

// FigureAdvice says how to give figures an order.
const FigureAdvice = "replace(x, '[$%]', '') + 0 reads a number without its symbol, time(x, FORMAT) a date, and split(x, '.', 2) a part of a version"
