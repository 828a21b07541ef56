package value

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/rowfold/rowfold/internal/token"
	"github.com/rowfold/rowfold/internal/typed"
)

// A SortCheck finds whether a column that sorts by bytes has another order, which a reader would expect.
// The outcome is the same in any order of cells.
type SortCheck struct {
	// Picks says that the order was asked for to pick the top rows. A reader cannot then see it go wrong,
	// so less is let pass. It may be turned off once the cells are added, but not on.
	Picks bool

	words  int             // cells with no digits
	ranked map[string]bool // those that are on some scale
	strays map[string]bool // the others, until they show that the column is text
	mark   string          // the greatest of the cells such as ? and #DIV/0!

	values          int    // cells with digits
	least, greatest string // of those
	figure          string // the greatest that is a figure
	names           int    // how many are neither that nor of any kind
	kinds           Kinds  // of those that are of some kind
	isDates         bool   // some value has its year last

	shape     string          // of the first value
	unaligned bool            // some value has another shape, or a sign
	outlines  map[string]bool // of the names: their shapes, with one digit for each run of them

	judged  map[string]textClass // by shape, as the patterns are slow
	scratch []byte
}

// A textClass is what a cell with digits turns out to be.
type textClass uint8

const (
	ofSomeKind textClass = iota
	aFigure
	aName
)

// IsText says that the column holds names or the like, so that no more cells can change the outcome.
func (c *SortCheck) IsText() bool {
	const few, many = 3, 100
	if c.Picks {
		return len(c.outlines) > few || len(c.strays) > many
	}
	return c.names > 0 || len(c.strays) > few
}

// Add notes a cell that is not missing.
func (c *SortCheck) Add(v *Value) {
	switch text := v.Text; {
	case v.Kind != Text:
		c.addValue(v)
	case text[0] == '#' && text[len(text)-1] == '!', text[0] < 'A' && text[0] != '/' && !hasDigit(text):
		c.mark = max(c.mark, string(text))
	case ranks().of(text) != nil, levelOf(text) != 0:
		c.words, c.ranked = c.words+1, with(c.ranked, text)
	case hasDigit(text):
		c.addValue(v)
	default:
		c.words, c.strays = c.words+1, with(c.strays, text)
	}
}

func with(set map[string]bool, text []byte) map[string]bool {
	if set == nil {
		set = map[string]bool{}
	}
	if !set[string(text)] { // which needs no copy
		set[string(text)] = true
	}
	return set
}

func (c *SortCheck) addValue(v *Value) {
	const maxJudged = 1024
	if c.values++; c.values == 1 || string(v.Text) < c.least {
		c.least = string(v.Text)
	}
	if string(v.Text) > c.greatest {
		c.greatest = string(v.Text)
	}
	c.isDates = c.isDates || v.Kind == Time && v.Err != nil
	if v.Kind != Text {
		c.kinds.Add(v)
	}

	// A shape is the text with every digit a 1, but for the 0 that starts such as 0-17.
	c.scratch = append(append(c.scratch[:0], v.Text...), byte(v.Kind))
	shape := c.scratch[:len(v.Text)]
	for i, b := range shape {
		if token.IsDigit(b) && (i > 0 || !bytes.HasPrefix(shape, []byte("0-"))) {
			shape[i] = '1'
		}
	}
	class, known := c.judged[string(c.scratch)]
	if !known {
		if c.judged == nil || len(c.judged) == maxJudged {
			c.judged = map[string]textClass{}
		}
		class = c.addShape(shape, v.Kind)
		c.judged[string(c.scratch)] = class
	}
	if class == aName {
		c.names++
	} else if class == aFigure && string(v.Text) > c.figure {
		c.figure = string(v.Text)
	}
}

func (c *SortCheck) addShape(shape []byte, kind Kind) (class textClass) {
	if kind == Text && IsFigure(shape) {
		class, c.isDates = aFigure, c.isDates || yearLast().Match(shape)
	} else if kind == Text {
		bothDigits := func(a, b byte) bool { return token.IsDigit(a) && token.IsDigit(b) }
		class, c.outlines = aName, with(c.outlines, slices.CompactFunc(bytes.Clone(shape), bothDigits))
	}
	if class != aName && band().Match(shape) {
		if shape = shape[:token.LeadingDigits(shape)]; string(shape) == "0" {
			return class // it is first in either order
		}
	}
	c.shape = cmp.Or(c.shape, string(shape))
	beforeDigits, _, _ := bytes.Cut(shape, []byte("1"))
	c.unaligned = c.unaligned || c.shape != string(shape) || class != aName && bytes.ContainsAny(beforeDigits, "-−(") // a sign turns the order round
	return class
}

// Err returns why bytes may put the cells out of their order, or nil. Cuts says that the order
// decides which rows are shown: words in plain sight mislead nobody by being in alphabetical order.
func (c *SortCheck) Err(cuts bool) error {
	if c.IsText() {
		return nil
	}
	if cuts && c.values == 0 && len(c.ranked) > 2*len(c.strays) {
		return c.scaleErr()
	}
	const fewCells = 4 // among which a word is as likely to be one more of a mixed lot
	others, different := c.words+c.names, len(c.strays)+len(c.ranked)
	switch {
	case c.least == c.greatest, !c.unaligned && !c.isDates:
	case c.names == c.values && len(c.outlines) == 1 && c.values >= c.words:
		return fmt.Errorf("names such as %q and %q are not in the order of their numbers as text: %s", c.least, c.greatest, numberAdvice)
	case c.values-c.names < others && (c.Picks || different > 1):
	case c.isDates:
		return fmt.Errorf("dates such as %q and %q have no order as text: read them with time(x, FORMAT)", c.least, c.greatest)
	case c.figure != "":
		return fmt.Errorf("figures such as %q have no order as text: %s; with no order given, keys are listed as text", c.figure, FigureAdvice)
	case c.Picks && others > 0, c.mark != "" && others == 0, others > 0 && c.values > different && c.values+different > fewCells:
		return fmt.Errorf("%s, among values such as %q: if it stands for a missing one, name it with --null", c.someText(), c.least)
	case cuts && c.names == 0 && c.kinds != 0 && c.kinds.Common() == Text:
		return fmt.Errorf("values from %q to %q are of several kinds, which have no order: make numbers of them, "+
			"as if(x ~ 'm$', trim(x, 'm') / 1000, x) does of 250m and 2", c.least, c.greatest)
	}
	return nil
}

// someText names a word among the cells, if there is one.
func (c *SortCheck) someText() string {
	words := slices.Concat(slices.Collect(maps.Keys(c.strays)), slices.Collect(maps.Keys(c.ranked)), []string{c.mark})
	if word := slices.Max(words); word != "" {
		return fmt.Sprintf("%q is text", word)
	}
	return "there is text"
}

func (c *SortCheck) scaleErr() error {
	words := slices.Sorted(maps.Keys(c.ranked))
	for i, b := range words {
		for _, a := range words[:i] {
			if x, y := levelOf([]byte(a)), levelOf([]byte(b)); x > y && y != 0 {
				return fmt.Errorf("%q and %q are in one order as text and in another as levels, and that decides which rows --top keeps: "+
					"leave it out, or keep the severe ones with --where \"x >= 'error'\"", a, b)
			}
			if scale := scaleAgainst([]byte(a), []byte(b)); scale != "" {
				return fmt.Errorf("%q and %q are in one order as text and in another as %s, and that decides which rows --top keeps: "+
					"leave it out, or sort by a number or a time, such as if(x = 'low', 1, 2) or time(x, '%%b')", a, b, scale)
			}
		}
	}
	return nil
}

// levelOf returns the level that text spells, or zero.
func levelOf(text []byte) typed.Level {
	level, _ := typed.ParseLevel(text)
	return level
}
