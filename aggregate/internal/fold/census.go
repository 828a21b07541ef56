package fold

import (
	"cmp"
	"slices"
	"sync"

	"github.com/rowfold/rowfold/aggregate/internal/eval"
	"github.com/rowfold/rowfold/aggregate/internal/stat"
	"github.com/rowfold/rowfold/internal/blocks"
	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/partial"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/internal/wire"
)

// A Census is all that is known of one query's rows beside their groups. A pipeline
// writes to those of its Folder with no lock.
type Census struct {
	spec  *Spec
	mutex sync.Mutex

	rows      partial.Rows
	found     []bool         // by field: whether any input has it
	read      []stat.Reading // by tally, and then by key
	evidence  []content.Set  // by field
	names     []string       // of the inputs' fields, to suggest from
	unmatched int64          // rows that the joined table has no row for
}

const maxNames = 2000

func (s *Spec) newCensus() *Census {
	fields := len(s.Fields)
	return &Census{spec: s, evidence: make([]content.Set, fields), found: make([]bool, fields), read: make([]stat.Reading, len(s.Result.Needs)+len(s.Keys))}
}

func (c *Census) reset() {
	c.rows, c.names, c.unmatched = partial.Rows{}, nil, 0
	clear(c.found)
	clear(c.read)
	clear(c.evidence)
}

func (c *Census) addName(name string) {
	if len(c.names) < maxNames && slices.Contains(c.found, false) && !slices.Contains(c.names, name) {
		c.names = append(c.names, name)
	}
}

// Append encodes the census.
func (c *Census) Append(dst []byte) []byte {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	dst = appendRows(dst, c.rows)
	for _, found := range c.found {
		if dst = append(dst, 0); found {
			dst[len(dst)-1] = 1
		}
	}
	for _, read := range c.read {
		dst = append(dst, byte(read))
	}
	dst = wire.AppendUint(dst, len(c.names))
	for _, name := range c.names {
		dst = wire.AppendBytes(dst, name)
	}
	for _, seen := range c.evidence {
		dst = wire.AppendUint(dst, uint64(seen))
	}
	if c.spec.Join != nil {
		dst = wire.AppendUint(dst, c.unmatched)
	}
	return dst
}

// Merge adds what Append wrote.
func (c *Census) Merge(r *wire.Reader) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.rows = c.rows.Plus(readRows(r))
	for i := range c.found {
		c.found[i] = r.UpTo(1) == 1 || c.found[i]
	}
	for i := range c.read {
		if i < len(c.spec.Result.Needs) || r.Version > 1 {
			c.read[i] |= stat.Reading(r.UpTo(int(stat.AllReadings)))
		} else {
			c.read[i] |= stat.KeyReading(eval.Notation{})
		}
	}
	for range r.UpTo(maxNames) {
		c.addName(string(r.Bytes()))
	}
	for i := 0; i < len(c.evidence) && r.Version > 1; i++ {
		c.evidence[i] |= content.Set(r.UpTo(int(content.All)))
	}
	if c.spec.Join != nil {
		c.unmatched += r.Count()
	}
}

func appendRows(dst []byte, rows partial.Rows) []byte {
	for _, count := range []int64{rows.Read, rows.Used, rows.Filtered, rows.Skipped} {
		dst = wire.AppendUint(dst, count)
	}
	return dst
}

func readRows(r *wire.Reader) partial.Rows {
	rows := partial.Rows{Read: r.Count(), Used: r.Count(), Filtered: r.Count(), Skipped: r.Count()}
	if rows.Read != rows.Used+rows.Filtered+rows.Skipped {
		r.Fail()
	}
	return rows
}

// Rows counts the rows.
func (c *Census) Rows() partial.Rows {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.rows
}

// note records what the head of an input showed. The query's fields have those places among the run's.
func (c *Census) note(r source.Reading, places []int) {
	facts := r.Facts()
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if !facts.SelfNamed {
		for i, field := range c.spec.Fields {
			if column, _ := r.Column(field); column >= 0 || field.IsLine() || field.IsEach() {
				c.found[i] = true
			}
		}
	}
	for i, place := range places {
		if place < len(facts.Columns) {
			c.evidence[i] |= facts.Columns[place].Seen
		}
	}
	for _, name := range facts.Names[:min(len(facts.Names), maxNames)] {
		c.addName(name)
	}
}

// addEvidence adds what the rows have shown of each field to its place in all, and
// returns the first contradiction in it, if there is any.
func (c *Census) addEvidence(all []content.Set, places []int) (doubt string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for i, seen := range c.evidence {
		all[places[i]] |= seen
		doubt = cmp.Or(doubt, seen.Doubt(c.spec.Fields[i].String()))
	}
	return doubt
}

// Absent returns a field that is in no header and no record, and the names that the inputs do have.
func (c *Census) Absent() (_ field.Field, names []string, found bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if i := slices.Index(c.found, false); i >= 0 && (c.rows.Read > c.rows.Skipped || len(c.names) > 0) {
		return c.spec.Fields[i], slices.Clone(c.names), true
	}
	return field.Field{}, nil, false
}

// Unmatched counts the rows that a joined table has no row for.
func (c *Census) Unmatched() int64 {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.unmatched
}

// Readings says what each tally and key has read.
func (c *Census) Readings() blocks.Readings {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	read := make(blocks.Readings, len(c.read))
	for i, each := range c.read {
		read[i] = byte(each)
	}
	return read
}
