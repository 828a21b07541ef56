package split

import (
	"bytes"
	"slices"

	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/reader/split/internal/jsontape"
)

// Seen is a field that records of a SelfNamed layout were seen to have.
type Seen struct {
	Name    string // as a query spells it, such as zones."a.b".requests or peers[0].state
	Field   field.Field
	Records int // how many have it
}

// Survey lists every path to a plain value, or to an empty object or array, in
// head, in order of first appearance. The head is the start of the input, as
// given to [Detect]. Bad rows are passed over; a last line with no newline counts.
func Survey(layout Layout, head []byte) []Seen {
	return surveyLines(layout.Format, head[min(layout.Start, len(head)):])
}

func surveyLines(format Format, text []byte) []Seen {
	s := logSurvey{index: map[string]int{}}
	for line := range bytes.Lines(text) {
		s.line++
		switch format {
		case JSONL:
			if s.tape.Parse(line, jsontape.MaxDepth) == nil && s.tape.Values[0].Kind == jsontape.Object {
				s.addInside(0, nil)
			}
		case Logfmt:
			s.addPairs(line)
		}
	}
	return s.seen
}

type logSurvey struct {
	seen     []Seen
	index    map[string]int
	line     int
	lastLine []int // of each field, so that a name given twice in a record counts once
	tape     jsontape.Tape
	record   logfmtRecord
}

func (s *logSurvey) addInside(parent int, path []field.Step) {
	for rank, child := range s.tape.Children(parent) {
		step := field.Step{Index: rank, IsIndex: true}
		if s.tape.Values[parent].Kind == jsontape.Object {
			step = field.Step{Name: string(s.tape.Name(child))}
		}
		path := append(path, step)
		if s.tape.HasChildren(child) {
			s.addInside(child, path)
		} else {
			s.add(path)
		}
	}
}

func (s *logSurvey) addPairs(line []byte) {
	if s.record.parse(line) != nil || s.record.isProse() {
		return
	}
	for _, pair := range s.record.pairs {
		if pair.isBare() && int(pair.keyEnd) == len(line) {
			return // the head may end inside this key
		}
		s.add(logfmtPath(string(line[pair.keyStart:pair.keyEnd])))
	}
}

func (s *logSurvey) add(path []field.Step) {
	name := field.Field{Path: path}.String()
	i, known := s.index[name]
	if !known {
		i = len(s.seen)
		s.index[name] = i
		s.seen = append(s.seen, Seen{Name: name, Field: field.Field{Path: slices.Clone(path)}})
		s.lastLine = append(s.lastLine, 0)
	}
	if s.lastLine[i] != s.line {
		s.lastLine[i] = s.line
		s.seen[i].Records++
	}
}

// equalButForCase is [strings.EqualFold] for names of one size in bytes, which
// lets a search pass over names by their length.
func equalButForCase(name []byte, wanted string) bool {
	return len(name) == len(wanted) && bytes.EqualFold(name, []byte(wanted))
}
