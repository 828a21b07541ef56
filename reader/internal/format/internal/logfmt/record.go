package logfmt

import (
	"bytes"
	"errors"
	"regexp"
	"slices"
	"sync"

	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/reader/internal/format/internal/lines"
	"github.com/rowfold/rowfold/reader/internal/format/internal/logtext"
)

var (
	errOpenQuote  = errors.New("a quote is never closed")
	errAfterQuote = errors.New(`text follows a closing quote: a quote inside a value must be written \"`)
	errProse      = errors.New("the line has no key=value")
	errJSON       = errors.New("the line is JSON, but the log is read as logfmt: read each part by itself, or pick one with --format and --skip-bad")
	errCommas     = errors.New("its pairs have only commas between them: put a space after each, or read them with --pattern")
)

// A record is a line of logfmt, as read by the general parser.
type record struct{ pairs []pair }

// A pair is a key and its value, without quotes. A bare key is its own value.
type pair struct {
	keyStart, keyEnd, start, end uint32

	comma  bool // a comma ends its word
	quoted bool // its value was in quotes
}

func (p pair) isBare() bool { return p.start == p.keyStart }

// parse reads words with white space between: key, key=value, key="value" or
// key='value'. A key before = may be in double quotes too. A quote anywhere else
// is an ordinary character.
func (r *record) parse(line []byte) error {
	r.pairs = r.pairs[:0]
	if first := bytes.TrimSpace(line); bytes.HasPrefix(first, []byte("{")) && bytes.HasPrefix(bytes.TrimSpace(first[1:]), []byte(`"`)) {
		return errJSON
	}
	for at := 0; at < len(line); at++ {
		var p pair
		var err error
		if p, at, err = parsePair(line, at); err != nil {
			return err
		}
		if p.keyEnd > p.keyStart {
			r.pairs = append(r.pairs, p)
		}
	}
	return r.dropCommas(line)
}

// parsePair reads the word at a position, and returns where it ends.
func parsePair(line []byte, at int) (p pair, next int, err error) {
	keyStart, keyEnd := at, -1
	if line[at] == '"' {
		if closing := logtext.IndexQuote(line, at+1); closing+1 < len(line) && line[closing+1] == '=' {
			keyStart, keyEnd, at = at+1, closing, closing+1
		}
	}
	if keyEnd < 0 {
		for at < len(line) && line[at] != '=' && !logtext.IsSpace(line[at]) {
			at++
		}
		keyEnd = at
	}
	p = pair{keyStart: uint32(keyStart), keyEnd: uint32(keyEnd), start: uint32(keyStart), end: uint32(keyEnd)}
	if at == len(line) || line[at] != '=' {
		return p, at, nil
	}

	start := at + 1
	closing, err := closingQuote(line, start)
	next = endOfWord(line, max(closing, start))
	p.comma, p.quoted = line[next-1] == ',', closing >= 0
	if p.quoted {
		p.start, p.end = uint32(start+1), uint32(closing)
	} else {
		p.start, p.end = uint32(start), uint32(next)
	}
	return p, next, err
}

// closingQuote returns the last quote of the value at start, or -1 if it is not in quotes.
func closingQuote(line []byte, start int) (int, error) {
	endsWord := func(quote int) bool {
		rest := bytes.TrimPrefix(line[quote+1:], []byte(","))
		return len(rest) == 0 || logtext.IsSpace(rest[0])
	}
	switch {
	case start == len(line):
	case line[start] == '"':
		closing := logtext.IndexQuote(line, start+1)
		if closing == len(line) {
			return -1, errOpenQuote
		}
		if !endsWord(closing) {
			return -1, errAfterQuote
		}
		return closing, nil
	case line[start] == '\'':
		for at := start + 1; at < len(line); at++ {
			if line[at] == '\'' && endsWord(at) {
				return at, nil
			}
		}
		return -1, errOpenQuote
	}
	return -1, nil
}

func endOfWord(line []byte, at int) int {
	for at < len(line) && !logtext.IsSpace(line[at]) {
		at++
	}
	return at
}

var commaThenKey = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[^=]*,[\w.-]+=`) })

// dropCommas takes the comma off each value, if one follows every pair but the last.
func (r *record) dropCommas(line []byte) error {
	count, without := 0, 0
	var last pair
	for _, p := range r.pairs {
		if p.isBare() {
			continue
		}
		if count > 0 && !last.comma {
			without++
		}
		count, last = count+1, p
	}
	if count == 1 && !last.quoted && commaThenKey().Match(line[last.start:last.end]) {
		return errCommas
	}
	for i := range r.pairs {
		if p := &r.pairs[i]; count > 1 && without == 0 && p.comma && !p.quoted {
			p.end--
		}
	}
	return nil
}

// isProse says whether the line has no key=, so that its words are not keys.
func (r *record) isProse() bool {
	return !slices.ContainsFunc(r.pairs, func(p pair) bool { return !p.isBare() })
}

// find returns the last pair with a key. A pair outranks a bare word, and then
// the exact letter case outranks another.
func (r *record) find(line []byte, key string) (found pair, ok bool) {
	best := 0
	for _, p := range r.pairs {
		name := line[p.keyStart:p.keyEnd]
		if !logtext.EqualButForCase(name, key) {
			continue
		}
		rank := 1
		if !p.isBare() {
			rank += 2
		}
		if string(name) == key {
			rank++
		}
		if rank >= best {
			found, best = p, rank
		}
	}
	return found, best > 0
}

const cellDelimiters = ",;\t|"

// Fits is stricter than the parser, which takes nearly any line: keys must look
// like names, and the line must not look like cells that hold a=b.
func Fits(line []byte) bool {
	var r record
	if bytes.IndexByte(line, '=') < 0 || r.parse(line) != nil && len(r.pairs) == 0 {
		return false
	}
	var bare, filled int
	for _, p := range r.pairs {
		key := line[p.keyStart:p.keyEnd]
		switch {
		case p.isBare() && (filled > 0 || !bytes.ContainsAny(key, cellDelimiters)):
			bare++
		case bytes.ContainsAny(key, cellDelimiters+`"?&<`):
			return false
		case p.end > p.start && line[p.start] != '=':
			filled++
		}
	}
	// One pair with a delimiter in it, as in a=b,1, is more likely a row; unless quotes hold it all.
	isRow := filled == 1 && bytes.ContainsAny(line, cellDelimiters) && !bytes.HasSuffix(line, []byte(`"`))
	return filled > 0 && 2*filled >= bare && !isRow
}

// Survey yields the path by which a query best names each key in the lines of text.
func Survey(text []byte, yield func([]field.Step) bool) {
	var r record
	for line := range bytes.Lines(text) {
		if r.parse(line) != nil || r.isProse() {
			continue
		}
		for _, p := range r.pairs {
			mayBeCut := p.isBare() && int(p.keyEnd) == len(line)
			if !mayBeCut && !yield(lines.PathTo(string(line[p.keyStart:p.keyEnd]))) {
				return
			}
		}
	}
}
