package jsonl

import (
	"slices"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/logtext"
	"github.com/rowfold/rowfold/reader/internal/format/internal/jsontape"
)

// Limits that keep the shapes small and learning cheap, even where no two lines are alike.
const (
	maxShapeParts   = 1 << 14 // links and places; past this all is forgotten
	maxShapeForks   = 64      // links from one fork; past this the oldest goes
	maxShapeLiteral = 512
	maxShapeLine    = 64 << 10
	learnFirst      = 1024 // so many unknown lines are all learnt, and
	learnEvery      = 16   // after them one in so many
)

// jsonShapes is a graph of the ways in which lines have gone. A line is
// literal text alternating with strings and scalars:
//
//	{"at":"    08:00    ","http":{"status":    200    }}\n
//
// The forks of the graph are the places of those values, such as http.status,
// and its links are the literals seen to lead from one place to the next. A
// place fixes which objects and arrays are open. So every walk to a newline
// spells a valid object, even one that joins parts of several lines, and optional
// fields add to the graph rather than multiply it.
type jsonShapes struct {
	entry   shapeLink // leads to the start of a line
	root    *shapePlace
	parts   int
	unknown int // lines met that were not in the graph
}

// A shapeFork holds the links that have followed one kind of value at one place.
type shapeFork struct{ links []*shapeLink }

// A shapeLink is a literal and the value after it.
type shapeLink struct {
	literal  logtext.Literal
	then     nextValue
	action   linkAction
	column   uint32     // of oneValue
	likely   *shapeLink // what came next last time
	captures []capture

	// claims has a bit for each step of a wanted path that the literal enters.
	// A line that enters one twice has rival names, for the general parser to settle.
	claims uint64
	fork   *shapeFork
}

type nextValue uint8

const (
	thenString nextValue = iota
	thenScalar
	thenNewline
)

// A linkAction says what following a link involves beyond the comparison, so that the hot loop tests one byte.
type linkAction uint8

const (
	noAction linkAction = iota
	onlyClaims
	oneValue // its value goes to one column
	anyAction
)

// A capture sets a column's cell to a link's value, or to an object or array
// that opens or closes inside its literal.
type capture struct {
	part   shapePart
	column uint32
	offset uint32 // from the start of the literal
}

type shapePart uint8

const (
	wholeValue shapePart = iota
	valueOpens
	valueCloses
)

// take fills in cells for a link whose literal starts at a position and whose value ends at end.
func (l *shapeLink) take(b *batch.Batch, row int, at, end uint32) {
	for _, t := range l.captures {
		switch c := &b.Columns[t.column]; t.part {
		case wholeValue:
			setJSONSpan(c, row, at+t.offset, end)
		case valueOpens:
			c.Starts[row] = at + t.offset
		case valueCloses:
			c.Lens[row] = at + t.offset - c.Starts[row]
		}
	}
}

// A shapePlace is a path at which values have been seen.
type shapePlace struct {
	inside  map[field.Step]*shapePlace
	after   [thenNewline]shapeFork
	onward  []pathCursor // wanted paths that go deeper
	columns []uint32     // of the wanted paths that end here
	claims  uint64

	// lastIndex is past every wanted index, and stands for all later ones.
	lastIndex int
}

// A pathCursor is a wanted path, of which some steps are behind.
type pathCursor struct{ column, step, firstClaim int }

// noShape is what is likely after a link until something has been seen there. Its action sends the walk to look further.
var noShape = shapeLink{then: thenNewline, action: anyAction}

func (s *jsonShapes) forget(paths []jsonPath) {
	s.entry, s.root, s.parts = shapeLink{likely: &noShape, fork: new(shapeFork)}, new(shapePlace), 0
	claims := 0
	for column, p := range paths {
		if len(p.steps) > 0 {
			s.root.lead(paths, pathCursor{column: column, firstClaim: claims})
			claims += len(p.steps)
		}
	}
}

// lead notes that a wanted path leads to p.
func (p *shapePlace) lead(paths []jsonPath, t pathCursor) {
	rest := paths[t.column].steps[t.step:]
	if len(rest) == 0 {
		p.columns = append(p.columns, uint32(t.column))
		return
	}
	p.onward = append(p.onward, t)
	if rest[0].IsIndex {
		p.lastIndex = max(p.lastIndex, rest[0].Index+1)
	}
}

func (s *jsonShapes) enter(paths []jsonPath, parent *shapePlace, step field.Step) *shapePlace {
	if place, known := parent.inside[step]; known {
		return place
	}
	place := new(shapePlace)
	for _, t := range parent.onward {
		if t.step = paths[t.column].advance(t.step, step); t.step > 0 {
			place.claims |= 1 << ((t.firstClaim + t.step) % 64)
			place.lead(paths, t)
		}
	}
	if parent.inside == nil {
		parent.inside = map[field.Step]*shapePlace{}
	}
	parent.inside[step] = place
	s.parts++
	return place
}

// willLearn counts an unknown line, and says whether it is worth learning.
func (s *jsonShapes) willLearn(line []byte) bool {
	s.unknown++
	return len(line) <= maxShapeLine && (s.unknown <= learnFirst || s.unknown%learnEvery == 0)
}

// learn adds the shape of a valid line, given with its newline and parsed to its full depth.
func (s *jsonShapes) learn(paths []jsonPath, tape *jsontape.Tape, line []byte) {
	if s.parts > maxShapeParts {
		s.forget(paths)
	}
	l := shapeLearner{shapes: s, paths: paths, tape: tape, line: line, fork: s.entry.fork}
	if l.container(0, s.root) {
		l.link(uint32(len(line)), thenNewline, nil)
	}
}

// A shapeLearner adds one line to the graph. Its methods report whether the line is within the limits.
type shapeLearner struct {
	shapes *jsonShapes
	paths  []jsonPath
	tape   *jsontape.Tape
	line   []byte

	// The link being gathered.
	fork     *shapeFork
	start    uint32
	captures []capture
	claims   uint64
}

func (l *shapeLearner) container(index int, place *shapePlace) bool {
	v := &l.tape.Values[index]
	l.take(place, valueOpens, v.Start)
	for rank, child := range l.tape.Children(index) {
		step := field.Step{Index: min(rank, place.lastIndex), IsIndex: true}
		if v.Kind == jsontape.Object {
			step = field.Step{Name: string(l.tape.Name(child))}
		}
		if len(step.Name) > maxShapeLiteral || !l.value(child, l.shapes.enter(l.paths, place, step)) {
			return false
		}
	}
	l.take(place, valueCloses, v.End)
	return true
}

func (l *shapeLearner) value(index int, place *shapePlace) bool {
	if l.claims&place.claims != 0 {
		return false
	}
	l.claims |= place.claims
	v, then := &l.tape.Values[index], thenString
	switch v.Kind {
	case jsontape.Object, jsontape.Array:
		return l.container(index, place)
	case jsontape.Scalar:
		then = thenScalar
	}
	l.take(place, wholeValue, v.Start)
	ok := l.link(v.Start, then, &place.after[then])
	l.fork, l.start, l.captures, l.claims = &place.after[then], v.End, l.captures[:0], 0
	return ok
}

func (l *shapeLearner) take(place *shapePlace, part shapePart, at uint32) {
	for _, column := range place.columns {
		l.captures = append(l.captures, capture{part: part, column: column, offset: at - l.start})
	}
}

// link ends the literal being gathered, and adds it to the graph if it is new.
func (l *shapeLearner) link(end uint32, then nextValue, to *shapeFork) bool {
	literal := l.line[l.start:end]
	if len(literal) > maxShapeLiteral {
		return false
	}
	if slices.ContainsFunc(l.fork.links, func(known *shapeLink) bool { return known.literal.Text == string(literal) }) {
		return true
	}
	link := &shapeLink{literal: logtext.NewLiteral(string(literal)), then: then, likely: &noShape, claims: l.claims, fork: to}
	switch link.captures = slices.Clone(l.captures); {
	case len(l.captures) == 1 && l.captures[0].part == wholeValue:
		link.action, link.column = oneValue, l.captures[0].column
	case len(l.captures) > 0:
		link.action = anyAction
	case l.claims != 0:
		link.action = onlyClaims
	}
	if len(l.fork.links) == maxShapeForks {
		l.fork.links = slices.Delete(l.fork.links, 0, 1)
	}
	l.fork.links = append(l.fork.links, link)
	l.shapes.parts++
	return true
}
