package engine

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/detect"
	"github.com/rowfold/rowfold/internal/eval"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/stat"
	"github.com/rowfold/rowfold/internal/syntax"
	"github.com/rowfold/rowfold/internal/wire"
)

// Rows accounts for every row that is not blank: Read = Used + Filtered + Skipped.
type Rows struct{ Read, Used, Filtered, Skipped int64 }

// notes are what a Partial knows beside its groups.
type notes struct {
	Rows
	found    []bool         // by field: whether any input has it
	read     []stat.Reading // by tally, and then by key
	evidence []content.Set  // by field
	names    []string       // of the inputs' fields, to suggest from

	tallies   int
	isJoined  bool
	unmatched int64 // rows that the joined table has no row for
}

const maxNames = 2000

func newNotes(p *Plan) notes {
	return notes{isJoined: p.join != nil, evidence: make([]content.Set, len(p.fields)), found: make([]bool, len(p.fields)), read: make([]stat.Reading, len(p.tallies)+len(p.keys)), tallies: len(p.tallies)}
}

func (n *notes) reset() {
	n.Rows, n.names, n.unmatched = Rows{}, nil, 0
	clear(n.found)
	clear(n.read)
	clear(n.evidence)
}

func (n *notes) addName(name string) {
	if len(n.names) < maxNames && slices.Contains(n.found, false) && !slices.Contains(n.names, name) {
		n.names = append(n.names, name)
	}
}

func (n *notes) encode(dst []byte) []byte {
	for _, count := range []int64{n.Read, n.Used, n.Filtered, n.Skipped} {
		dst = wire.AppendUint(dst, count)
	}
	for _, found := range n.found {
		if dst = append(dst, 0); found {
			dst[len(dst)-1] = 1
		}
	}
	for _, read := range n.read {
		dst = append(dst, byte(read))
	}
	dst = wire.AppendUint(dst, len(n.names))
	for _, name := range n.names {
		dst = wire.AppendBytes(dst, name)
	}
	for _, seen := range n.evidence {
		dst = wire.AppendUint(dst, uint64(seen))
	}
	if n.isJoined {
		dst = wire.AppendUint(dst, n.unmatched)
	}
	return dst
}

func (n *notes) merge(r *wire.Reader) {
	rows := Rows{r.Count(), r.Count(), r.Count(), r.Count()}
	if rows.Read != rows.Used+rows.Filtered+rows.Skipped {
		r.Fail()
	}
	n.Rows = Rows{n.Read + rows.Read, n.Used + rows.Used, n.Filtered + rows.Filtered, n.Skipped + rows.Skipped}
	for i := range n.found {
		n.found[i] = r.UpTo(1) == 1 || n.found[i]
	}
	for i := range n.read {
		if i < n.tallies || r.Version > 1 {
			n.read[i] |= stat.Reading(r.UpTo(int(stat.AllReadings)))
		} else {
			n.read[i] |= stat.KeyReading(eval.Notation{})
		}
	}
	for range r.UpTo(maxNames) {
		n.addName(string(r.Bytes()))
	}
	for i := 0; i < len(n.evidence) && r.Version > 1; i++ {
		n.evidence[i] |= content.Set(r.UpTo(math.MaxUint16))
	}
	if n.isJoined {
		n.unmatched += r.Count()
	}
}

// Rows counts the rows behind p.
func (p *Partial) Rows() Rows {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.notes.Rows
}

// Note records what the head of an input showed, for CheckFields and CheckReading. It is safe for concurrent use.
func (p *Partial) Note(s detect.Reading) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if !s.Layout.SelfNamed() {
		for i, field := range p.plan.fields {
			if column, _ := s.Layout.Column(field); column >= 0 || field.IsLine() {
				p.notes.found[i] = true
			}
		}
	}
	for i, c := range s.Columns {
		p.notes.evidence[i] |= c.Seen
	}
	for _, name := range s.Layout.Names[:min(len(s.Layout.Names), maxNames)] {
		p.notes.addName(name)
	}
}

// CheckFields returns an error, which matches [ErrQuery], if the query names a
// field that is in no header and no record. Empty input is no error.
func (p *Partial) CheckFields() error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	n := &p.notes
	if i := slices.Index(n.found, false); i >= 0 && (n.Read > n.Skipped || len(n.names) > 0) {
		return p.plan.lacks(&FieldError{Field: p.plan.fields[i].String(), Known: p.plan.withJoined(n.names), advice: p.plan.quotingAdvice(p.plan.fields[i])})
	}
	return nil
}

// Evidence returns what the rows so far have shown of each field, for [Binder].Known.
func (p *Partial) Evidence() []content.Set {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return slices.Clone(p.notes.evidence)
}

// CheckReading returns a [*ReadingError] if some rows contradict how others were read.
func (p *Partial) CheckReading() error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for i, seen := range p.notes.evidence {
		if doubt := seen.Doubt(p.plan.fields[i].String()); doubt != "" {
			return &ReadingError{Cause: doubt, Known: slices.Clone(p.notes.evidence)}
		}
	}
	return nil
}

// A ReadingError reports rows that contradict what the start of an input suggested.
type ReadingError struct {
	Cause string        // and what settles it
	Known []content.Set // with this, a [Binder] may get a second attempt right
}

func (e *ReadingError) Error() string { return e.Cause }

// A FieldError reports a field that no record has.
type FieldError struct {
	Field  string
	Known  []string // names that the input does have
	File   string   // the input that lacks it; empty if all do
	hint   string
	advice string
}

func (e *FieldError) Error() string { return strings.TrimSpace(e.finding() + "\n" + e.advice) }

func (e *FieldError) finding() string {
	message := fmt.Sprintf("no record has the field %s", e.Field)
	if e.File != "" {
		message = e.File + ": " + message
	}
	if nearest := e.nearest(); len(nearest) > 0 && !field.IsPosition(e.Field) {
		return message + "; did you mean " + listSome(nearest, 3) + "?"
	} else if len(e.Known) > 0 {
		message += "; the input has " + listSome(e.Known, 20)
	}
	return message + e.hint
}

// nearest lists the known names that the field may be a slip for, likeliest first.
func (e *FieldError) nearest() (nearest []string) {
	plain := func(name string) string { return strings.ToLower(strings.ReplaceAll(name, `"`, "")) }
	wanted, distances := plain(e.Field), map[string]int{}
	for _, name := range e.Known {
		known := plain(name)
		distances[name] = levenshtein.ComputeDistance(wanted, known)
		if distances[name] <= max(len(wanted)/3, min(len(wanted)-1, 2)) || len(wanted) > 2 && strings.Contains(known, wanted) {
			nearest = append(nearest, name)
		}
	}
	slices.SortStableFunc(nearest, func(a, b string) int { return cmp.Compare(distances[a], distances[b]) })
	return nearest
}

// listSome lists up to so many names, in quotes where a query would need them.
func listSome(names []string, most int) string {
	shown := slices.Clone(names[:min(len(names), most)])
	for i, name := range shown {
		if e, err := syntax.ParseExpr(name); err != nil || e.Op != syntax.Field {
			shown[i] = quote(name)
		}
	}
	if len(names) > most && most > 3 {
		shown = append(shown, fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(shown, ", ")
}
