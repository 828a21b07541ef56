package worker

import (
	"slices"

	"github.com/rowfold/rowfold/internal/source"
)

// Ranges are cut without reading what comes before them, so where the first record
// of each starts is a guess: the cut may be inside a quoted cell. A proof checks
// each guess against where the range before it really ended. By induction from the
// start of the input, the accepted ranges then hold every record exactly once.

// A claim says that the records which start before limit were read from a boundary.
// R is whatever the caller knows the range by.
type claim[R any] struct {
	item  R
	from  source.Boundary // assumed
	limit int64

	outcome outcome
	reached source.Boundary // the end of the last record, if the outcome is replied
}

type outcome uint8

const (
	pending outcome = iota
	replied
	givenUp // no worker survived it
)

// A verdict is what must be done with the first open claim.
type verdict uint8

const (
	undecided  verdict = iota // there is none, or its outcome is pending
	accepted                  // its guess was right, and its reply counts
	missing                   // its guess was right, but it was given up
	superseded                // the record before ran right through it, so it holds no record
	refuted                   // its guess was wrong: it is pending again, from the true boundary
)

// A proof judges the claims on one input, in order. It does no I/O and takes no lock.
type proof[R any] struct {
	proved source.Boundary // where the next record truly starts
	open   []*claim[R]
}

// add opens a claim on the next range. The context proved so far is the best guess at its own.
func (p *proof[R]) add(item R, start, limit int64) *claim[R] {
	c := &claim[R]{item: item, from: source.Boundary{Offset: start, Context: p.proved.Context}, limit: limit}
	p.open = append(p.open, c)
	return c
}

// judge decides the first open claim, and closes it unless it is refuted.
func (p *proof[R]) judge() (*claim[R], verdict) {
	if len(p.open) == 0 || p.open[0].outcome == pending {
		return nil, undecided
	}
	c, v := p.open[0], accepted
	switch {
	case c.from != p.proved && p.proved.Offset < c.limit:
		c.from, c.outcome = p.proved, pending
		return c, refuted
	case c.from != p.proved:
		v = superseded
	case c.outcome == givenUp:
		p.proved.Offset, v = c.limit, missing
	default:
		p.proved = c.reached
	}
	p.open = p.open[1:]
	return c, v
}

// dropAnswered closes with no verdict every claim that is not pending, and returns their items.
func (p *proof[R]) dropAnswered() (items []R) {
	p.open = slices.DeleteFunc(p.open, func(c *claim[R]) bool {
		if c.outcome != pending {
			items = append(items, c.item)
		}
		return c.outcome != pending
	})
	return items
}
