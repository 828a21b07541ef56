package aggregate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/rowfold/rowfold/internal/stat"
	"github.com/rowfold/rowfold/internal/syntax"
	"github.com/rowfold/rowfold/internal/wire"
)

// Rows accounts for every row that is not blank: Read = Used + Filtered + Skipped.
type Rows struct{ Read, Used, Filtered, Skipped int64 }

// notes are what a Partial knows beside its groups.
type notes struct {
	Rows
	found []bool         // by field: whether any input has it
	read  []stat.Reading // by tally
	names []string       // of the inputs' fields, to suggest from
}

const maxNames = 2000

func newNotes(p *Plan) notes {
	return notes{found: make([]bool, len(p.fields)), read: make([]stat.Reading, len(p.tallies))}
}

func (n *notes) reset() {
	n.Rows, n.names = Rows{}, nil
	clear(n.found)
	clear(n.read)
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
		n.read[i] |= stat.Reading(r.UpTo(int(stat.ReadNumbers | stat.ReadTimes)))
	}
	for range r.UpTo(maxNames) {
		n.addName(string(r.Bytes()))
	}
}

// Rows counts the rows behind p.
func (p *Partial) Rows() Rows {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.notes.Rows
}

// Note records an input's field names, for CheckFields. It is safe for concurrent use.
func (p *Partial) Note(s Source) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if !s.Layout.SelfNamed() {
		for i, field := range p.plan.fields {
			if column, _ := s.Layout.Column(field); column >= 0 {
				p.notes.found[i] = true
			}
		}
	}
	for _, name := range s.Layout.Names {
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
		return queryError{&FieldError{p.plan.fields[i].String(), slices.Sorted(slices.Values(n.names))}}
	}
	return nil
}

// A FieldError reports a field that no record has.
type FieldError struct {
	Field string
	Known []string // names that the input does have
}

func (e *FieldError) Error() string {
	message := fmt.Sprintf("no record has the field %s", e.Field)
	if nearest := e.nearest(); len(nearest) > 0 {
		return message + "; did you mean " + listSome(nearest, 3) + "?"
	} else if len(e.Known) > 0 {
		return message + "; the input has " + listSome(e.Known, 20) + delimiterHint(e.Known)
	}
	return message
}

// delimiterHint is for a table of one column, which may have a delimiter that is not found unasked.
func delimiterHint(names []string) string {
	if len(names) == 1 && (names[0] == "$1" || strings.ContainsAny(names[0], " :^~")) {
		return "; if that is several columns, give --delimiter"
	}
	return ""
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
