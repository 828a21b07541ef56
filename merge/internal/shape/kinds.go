package shape

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/internal/token"
	"github.com/rowfold/rowfold/internal/typed"
	"github.com/rowfold/rowfold/internal/value"
)

// A kindGuess sorts each column of text as the kind of value that its cells have been so
// far. If a later cell changes that after rows have been sorted, the sort starts again.
type kindGuess struct {
	mutex  sync.Mutex
	order  order
	inUse  bool
	doubts []leastError      // by criterion
	checks []value.SortCheck // likewise, of the columns that sort by bytes
	byCore []order           // copies, each with a reader of its own
}

var errWrongGuess = errors.New("a column holds more than one kind of value")

func newKindGuess(o order, cores int, zone *time.Location) *kindGuess {
	g := &kindGuess{order: slices.Clone(o), doubts: make([]leastError, len(o)), checks: make([]value.SortCheck, len(o)), byCore: make([]order, cores)}
	for core := range g.byCore {
		g.byCore[core] = slices.Clone(o)
		for i := range o {
			g.byCore[core][i].reader = value.NewReader(0, zone)
		}
	}
	g.restart()
	return g
}

// check tests the guess against a page, and returns the order that a core is to sort it by.
func (g *kindGuess) check(core int, page *typed.Page) (order, error) {
	own := g.byCore[core]
	for i := range own {
		if c := &page.Columns[own[i].column]; own[i].numeric && c.Kind == typed.Text {
			own[i].survey(c, &g.doubts[i])
		}
	}

	g.mutex.Lock()
	defer g.mutex.Unlock()
	var err error
	for i := range own {
		by := &g.order[i]
		seen := by.seen | own[i].seen
		kind := seen.Common()
		if !seen.AreReadable() {
			kind = value.Text
		}
		if kind != by.kind && by.seen != 0 && g.inUse {
			err = errWrongGuess
		}
		by.seen, by.kind, own[i].seen, own[i].kind = seen, kind, seen, kind
		if c := &page.Columns[by.column]; kind == value.Text && c.Kind == typed.Text && by.numeric && by.decisive {
			addCells(&g.checks[i], own[i].reader, c)
		}
	}
	g.inUse = true
	return own, err
}

// addCells notes a page's cells, until they prove to be plain text.
func addCells(check *value.SortCheck, r *value.Reader, c *typed.Column) {
	for row := 0; row < c.Len() && !check.IsText(); row++ {
		if !decimal.IsMissing(c.Text(row)) {
			check.Add(readCell(r, c, row))
		}
	}
}

// restart readies the guess for a pass over the rows.
func (g *kindGuess) restart() {
	g.inUse = false
	for i, by := range g.order {
		g.checks[i] = value.SortCheck{Picks: by.picks}
	}
}

// survey adds a page's cells to what has been seen, and notes those that may be out of order.
func (by *criterion) survey(c *typed.Column, doubt *leastError) {
	for row := 0; row < c.Len() && !by.seen.Has(value.Text); row++ {
		text := c.Text(row)
		if len(text) == 0 || by.seen.Has(value.Number) && token.LeadingDigits(text) == len(text) && len(text) < decimal.MaxDigits {
			continue
		}
		v := readCell(by.reader, c, row)
		by.seen.Add(v)
		switch meaning, _ := c.Meaning(row); {
		case !by.decisive:
		case meaning == typed.InDoubt:
			doubt.note(fmt.Errorf("the rows cannot be sorted, as the decimal mark of %q is in doubt: %s", text, typed.DoubtAdvice))
		case v.Kind == value.Number && value.IsMonthAndYear(text):
			doubt.note(fmt.Errorf("the rows cannot be sorted, as %q may be a month: read it with time(x, '%%m.%%Y'), or as a number with x + 0", text))
		case v.Err != nil && v.Kind == value.Time:
			doubt.note(fmt.Errorf("the rows cannot be sorted: %w", v.Err))
		case v.Err != nil && v.Kind == value.Size:
			doubt.note(fmt.Errorf("the rows cannot be sorted, as the decimal mark of %q is in doubt: read it with size(x)", text))
		}
	}
}

// doubt returns an error if a criterion's order may not be the one that a reader expects.
// Cuts says that it decides which rows are shown.
func (g *kindGuess) doubt(i int, cuts bool) error {
	by, check := g.order[i], g.checks[i]
	if err := g.doubts[i].err; err != nil && by.seen.Common() != value.Text {
		return err
	}
	check.Picks = check.Picks && cuts
	if err := check.Err(cuts); err != nil {
		return fmt.Errorf("the result cannot be sorted: %w", err)
	}
	if by.kind == value.Clock && by.seen.MixesClocks() {
		return errors.New(`the result cannot be sorted: beside such as 1:02:03, such as 25:10 may be minutes or hours: ` +
			`give all three parts, as with if(x ~ ':.*:', x, '0:' || x), or x || ':00' for hours`)
	}
	return nil
}
