package value

import (
	"bytes"
	"cmp"
	"fmt"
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
)

var (
	figure = pattern(`^ *(?:[-+−(<>=≤≥~.\p{Zs}]|[A-Z]{0,2}\p{Sc}|[A-Z]{3}\p{Zs})*` + digits + unit + `$|^(?:v\d+|[vV]?\d+(?:\.\d+)+(?:[-+][\w.+-]+)?)$`)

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

// mayStartFigure spares most names the patterns: it holds for a month, and for such as v1, Q1, US$ and USD 1.
func mayStartFigure(text []byte) bool {
	if token.IsDigit(text[1]) {
		return strings.IndexByte("vVQH", text[0]) >= 0
	}
	after := bytes.TrimLeftFunc(text, func(r rune) bool { return 'A' <= r && r <= 'Z' })
	return times.StartsWithName(text) || len(after) > 0 && len(after) < len(text) && (after[0] == '$' || after[0] == ' ' || after[0] >= utf8.RuneSelf)
}

func hasDigit(text []byte) bool { return bytes.ContainsAny(text, "0123456789") }

// FigureAdvice says how to give figures an order.
const FigureAdvice = "replace(x, '[$%]', '') + 0 reads a number without its symbol, time(x, FORMAT) a date, and split(x, '.', 2) a part of a version"

// Figures is what the cells of a column that sorts by bytes show of whether that is their order.
// The outcome is the same in any order of cells.
type Figures struct {
	IsText bool // it holds names or the like, so nothing more can be learned

	hasFigure bool
	values    int    // cells with digits
	word      string // the one cell that is a word, if there is any
	mark      string // the greatest of the cells such as ? and #DIV/0!
	least     string // of the values
	greatest  string

	shape     string // of the first value
	unaligned bool   // some value has another shape, or a sign
	isDates   bool   // some value has its year last

	judged  map[string]bool // shapes that have been seen, as the patterns are slow
	scratch []byte
}

// Add notes a cell that is not missing.
func (f *Figures) Add(v *Value) {
	switch text := v.Text; {
	case v.Kind != Text:
		f.addValue(v)
	case text[0] == '#' && text[len(text)-1] == '!', text[0] < 'A' && text[0] != '/' && !hasDigit(text):
		f.mark = max(f.mark, string(text))
	case hasDigit(text):
		f.addValue(v)
	default:
		f.IsText = f.IsText || f.word != "" && f.word != string(text)
		f.word = string(text)
	}
}

func (f *Figures) addValue(v *Value) {
	const maxJudged = 1024
	if f.values++; f.values == 1 || string(v.Text) < f.least {
		f.least = string(v.Text)
	}
	if string(v.Text) > f.greatest {
		f.greatest = string(v.Text)
	}
	f.isDates = f.isDates || v.Kind == Time && v.Err != nil

	// A shape is the text with every digit a 1, but for the 0 that starts such as 0-17.
	f.scratch = append(append(f.scratch[:0], v.Text...), byte(v.Kind))
	shape := f.scratch[:len(v.Text)]
	for i, c := range shape {
		if token.IsDigit(c) && (i > 0 || !bytes.HasPrefix(shape, []byte("0-"))) {
			shape[i] = '1'
		}
	}
	if f.judged[string(f.scratch)] {
		return
	}
	if f.judged == nil || len(f.judged) == maxJudged {
		f.judged = map[string]bool{}
	}
	f.judged[string(f.scratch)] = true
	f.addShape(shape, v.Kind)
}

func (f *Figures) addShape(shape []byte, kind Kind) {
	if kind == Text {
		f.IsText, f.hasFigure = f.IsText || !IsFigure(shape), true
		f.isDates = f.isDates || yearLast().Match(shape)
	}
	if band().Match(shape) {
		if shape = shape[:token.LeadingDigits(shape)]; string(shape) == "0" {
			return // it is first in either order
		}
	}
	f.shape = cmp.Or(f.shape, string(shape))
	beforeDigits, _, _ := bytes.Cut(shape, []byte("1"))
	f.unaligned = f.unaligned || f.shape != string(shape) || bytes.ContainsAny(beforeDigits, "-−(")
}

// Err returns why bytes may put the cells out of their order, or nil: they are figures, or
// values among which some text stands for a missing one.
func (f *Figures) Err() error {
	const fewValues = 3 // beside which a word is as likely to be one more of a mixed lot
	switch placeholder := cmp.Or(f.word, f.mark); {
	case f.IsText, f.least == f.greatest, !f.unaligned && !f.isDates:
	case f.isDates:
		return fmt.Errorf("dates such as %q and %q have no order as text: read them with time(x, FORMAT)", f.least, f.greatest)
	case f.hasFigure:
		return fmt.Errorf("figures such as %q and %q have no order as text: %s", f.least, f.greatest, FigureAdvice)
	case placeholder != "" && (f.word == "" || f.values > fewValues):
		return fmt.Errorf("%q is text, among values such as %q: if it stands for a missing one, name it with --null", placeholder, f.least)
	}
	return nil
}

// AreDates says whether some cell is a date with its year last.
func (f *Figures) AreDates() bool { return f.isDates }
