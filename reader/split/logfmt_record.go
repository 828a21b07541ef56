package split

import (
	"errors"
	"slices"
	"strings"

	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/reader/split/internal/logtext"
)

var (
	errLogfmtOpenQuote  = errors.New("a quote is never closed")
	errLogfmtAfterQuote = errors.New(`text follows a closing quote: a quote inside a value must be written \"`)
)

// A logfmtRecord is a line of logfmt, as read by the general parser.
type logfmtRecord struct {
	pairs []logfmtPair
}

// A logfmtPair is a key and its value, without quotes. A bare key is its own value.
type logfmtPair struct {
	keyStart, keyEnd, start, end uint32
}

func (p logfmtPair) isBare() bool { return p.start == p.keyStart }

// parse reads words parted by white space: key, key=value or key="value".
// A quote anywhere else is an ordinary character.
func (r *logfmtRecord) parse(line []byte) error {
	r.pairs = r.pairs[:0]
	for at := 0; at < len(line); at++ {
		keyStart := at
		for at < len(line) && line[at] != '=' && !isLogSpace(line[at]) {
			at++
		}
		keyEnd, start, end := at, keyStart, at
		switch {
		case at == len(line) || line[at] != '=':
		case at+1 < len(line) && line[at+1] == '"':
			start, end = at+2, logtext.IndexQuote(line, at+2)
			if end == len(line) {
				return errLogfmtOpenQuote
			}
			if at = end + 1; at < len(line) && !isLogSpace(line[at]) {
				return errLogfmtAfterQuote
			}
		default:
			for at < len(line) && !isLogSpace(line[at]) {
				at++
			}
			start, end = keyEnd+1, at
		}
		if keyEnd > keyStart {
			r.pairs = append(r.pairs, logfmtPair{uint32(keyStart), uint32(keyEnd), uint32(start), uint32(end)})
		}
	}
	return nil
}

// isProse says whether the line has no key=, so that its words are not keys.
func (r *logfmtRecord) isProse() bool {
	return !slices.ContainsFunc(r.pairs, func(p logfmtPair) bool { return !p.isBare() })
}

func isLogSpace(c byte) bool { return c == ' ' || '\t' <= c && c <= '\r' }

// logfmtPath is the path by which a query best names a key.
func logfmtPath(key string) []field.Step {
	var path []field.Step
	for name := range strings.SplitSeq(key, ".") {
		if name == "" || field.NameLength(name) < len(name) {
			return []field.Step{{Name: key}}
		}
		path = append(path, field.Step{Name: name})
	}
	return path
}
