package logfmt

import (
	"bytes"
	"strings"

	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/keyvalue"
	"github.com/rowfold/rowfold/reader/internal/format/internal/lines"
)

const cellDelimiters = ",;\t|"

// Fits is stricter than the parser, which takes nearly any line: keys must look
// like names, and the line must not look like cells that hold a=b.
func Fits(line []byte) bool {
	var r keyvalue.Record
	if bytes.IndexByte(line, '=') < 0 || r.Parse(line) != nil && len(r.Pairs) == 0 {
		return false
	}
	var bare, filled int
	for _, p := range r.Pairs {
		key := line[p.KeyStart:p.KeyEnd]
		switch {
		case p.InValue:
		case p.IsBare() && (filled > 0 || !bytes.ContainsAny(key, cellDelimiters) || isRubyLevel(key)):
			bare++
		case bytes.ContainsAny(key, cellDelimiters+`"?&<`):
			return false
		case p.End > p.Start && line[p.Start] != '=':
			filled++
		}
	}
	// One pair with a delimiter in it, as in a=b,1, is more likely a row; unless quotes hold it all.
	isRow := filled == 1 && bytes.ContainsAny(line, cellDelimiters) && !bytes.HasSuffix(line, []byte(`"`))
	return filled > 0 && 2*filled >= bare && !isRow
}

// isRubyLevel says whether a word is such as "I,", which starts the lines of Ruby's Logger.
func isRubyLevel(word []byte) bool {
	return len(word) == len("I,") && word[1] == ',' && strings.IndexByte("DIWEF", word[0]) >= 0
}

// Survey yields the path by which a query best names each key in the lines of text.
func Survey(text []byte, yield func([]field.Step) bool) {
	var r keyvalue.Record
	for line := range bytes.Lines(text) {
		if r.Parse(line) != nil || r.IsProse() {
			continue
		}
		for _, p := range r.Pairs {
			mayBeCut := p.IsBare() && int(p.KeyEnd) == len(line)
			if !mayBeCut && !p.InValue && !yield(lines.PathTo(string(line[p.KeyStart:p.KeyEnd]))) {
				return
			}
		}
	}
}

// PairsComeFirst says whether most of the lines of text that have a pair start with one.
func PairsComeFirst(text []byte) bool {
	lead := 0
	for line := range bytes.Lines(text) {
		if key, _, ok := bytes.Cut(line, []byte("=")); ok && bytes.ContainsAny(key, " \t") {
			lead--
		} else if ok {
			lead++
		}
	}
	return lead > 0
}
