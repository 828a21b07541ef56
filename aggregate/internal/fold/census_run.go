package fold

import (
	"cmp"
	"sync"

	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/partial"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/internal/wire"
)

// A RunCensus is most of a [partial.Census]: the census of each query of a run.
type RunCensus struct {
	Queries []*Census
	run     *Run

	mutex sync.Mutex
	rows  partial.Rows // kept only if there are several queries
}

// NewCensus returns the census of no rows.
func (r *Run) NewCensus() *RunCensus {
	c := &RunCensus{run: r}
	for _, q := range r.Queries {
		c.Queries = append(c.Queries, q.newCensus())
	}
	return c
}

// Only returns the census of the run that has just one of the queries. The two share its counts.
func (c *RunCensus) Only(query int) *RunCensus {
	return &RunCensus{Queries: c.Queries[query : query+1], run: NewRun(c.run.Queries[query])}
}

func (c *RunCensus) reset() {
	c.rows = partial.Rows{}
	for _, q := range c.Queries {
		q.reset()
	}
}

// Rows counts the rows. Of several queries, a row is skipped if any skipped it, and otherwise used if any used it.
func (c *RunCensus) Rows() partial.Rows {
	if len(c.Queries) == 1 {
		return c.Queries[0].Rows()
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.rows
}

// Append encodes the census.
func (c *RunCensus) Append(dst []byte) []byte {
	for _, q := range c.Queries {
		dst = q.Append(dst)
	}
	if len(c.Queries) > 1 {
		dst = appendRows(dst, c.Rows())
	}
	return dst
}

// Merge adds what Append wrote.
func (c *RunCensus) Merge(r *wire.Reader) {
	for _, q := range c.Queries {
		q.Merge(r)
	}
	if len(c.Queries) > 1 {
		c.mutex.Lock()
		defer c.mutex.Unlock()
		c.rows = c.rows.Plus(readRows(r))
	}
}

// Note records what the head of an input showed.
func (c *RunCensus) Note(r source.Reading) {
	for _, q := range c.Queries {
		q.note(r, c.run.Places(q.spec.Fields))
	}
}

// Evidence returns what the rows so far have shown of each field.
func (c *RunCensus) Evidence() []content.Set {
	all, _ := c.evidence()
	return all
}

// CheckReading returns a [*partial.ReadingError] if some rows contradict how others were read.
func (c *RunCensus) CheckReading() error {
	if all, doubt := c.evidence(); doubt != "" {
		return &partial.ReadingError{Cause: doubt, Known: all}
	}
	return nil
}

func (c *RunCensus) evidence() (all []content.Set, doubt string) {
	all = make([]content.Set, len(c.run.Fields))
	for _, q := range c.Queries {
		doubt = cmp.Or(doubt, q.addEvidence(all, c.run.Places(q.spec.Fields)))
	}
	return all, doubt
}
