// Package keyvalue reads key=value pairs by the rules of logfmt.
package keyvalue

import (
	"bytes"
	"errors"
	"regexp"
	"slices"
	"sync"

	"github.com/rowfold/rowfold/internal/logtext"
)

var (
	errOpenQuote  = errors.New("a quote is never closed")
	errAfterQuote = errors.New(`text follows a closing quote: a quote inside a value must be written \"`)
	errJSON       = errors.New("the line is JSON, but the log is read as logfmt: read each part by itself, or pick one with --format and --skip-bad")
	errCommas     = errors.New("its pairs have only commas between them: put a space after each, or read them with --pattern")
)

// A Record is a line of logfmt, as read by the general parser.
type Record struct{ Pairs []Pair }

// A Pair is a key and its value, without quotes. A bare key is its own value.
type Pair struct {
	KeyStart, KeyEnd, Start, End uint32

	// WordsEnd is the end of the bare words after the value, or else of the value. It leaves out those that a separator sets apart.
	WordsEnd uint32

	last    byte // of its word, which may be a separator
	Quoted  bool // its value was in quotes
	InValue bool // it is a bare word that the value before it has taken in

	inRemark bool // it is in parentheses, after some pair
	opens    bool // a bracket was taken off its key
}

// IsBare says whether the key has no equals sign.
func (p Pair) IsBare() bool { return p.Start == p.KeyStart }

// Parse reads words with white space between: key, key=value, key="value" or
// key='value'. A key before = may be in double quotes too. A quote anywhere else
// is an ordinary character.
func (r *Record) Parse(line []byte) error {
	r.Pairs = r.Pairs[:0]
	if first := bytes.TrimSpace(line); bytes.HasPrefix(first, []byte("{")) && bytes.HasPrefix(bytes.TrimSpace(first[1:]), []byte(`"`)) {
		return errJSON
	}
	mayAdjoin := bytes.Contains(line, []byte("][")) || bytes.Contains(line, []byte(")(")) || bytes.Contains(line, []byte("}{"))
	for at := 0; at < len(line); at++ {
		end := len(line)
		if mayAdjoin {
			end = adjoinedEnd(line, at)
		}
		var p Pair
		var err error
		if p, at, err = parsePair(line[:end], at, separators); err != nil {
			return err
		}
		if end < len(line) {
			at-- // no space is to be passed over
		}
		if p.KeyEnd > p.KeyStart {
			r.Pairs = append(r.Pairs, p)
		}
	}
	if bytes.IndexByte(line, '(') >= 0 {
		r.readRemarks(line)
	}
	r.trimBrackets(line, r.endValues(line))
	return r.checkCommas(line)
}

// parsePair reads the word at a position, and returns where it ends. Some marks may follow a closing quote.
func parsePair(line []byte, at int, marks string) (p Pair, next int, err error) {
	keyStart, keyEnd := at, -1
	if line[at] == '"' {
		if closing := logtext.IndexQuote(line, at+1); closing+1 < len(line) && line[closing+1] == '=' {
			keyStart, keyEnd, at = at+1, closing, closing+1
		}
	}
	if keyEnd < 0 {
		at = endOfKey(line, at)
		keyEnd = at
	}
	p = Pair{KeyStart: uint32(keyStart), KeyEnd: uint32(keyEnd), Start: uint32(keyStart), End: uint32(keyEnd)}
	if at == len(line) || line[at] != '=' {
		return p, at, nil
	}

	start := at + 1
	closing, err := closingQuote(line, start, marks)
	next = endOfWord(line, max(closing, start))
	p.last, p.Quoted = line[next-1], closing >= 0
	if p.Quoted {
		p.Start, p.End = uint32(start+1), uint32(closing)
	} else {
		p.Start, p.End = uint32(start), uint32(next)
	}
	return p, next, err
}

// closingQuote returns the last quote of the value at start, or -1 if it is not in quotes.
func closingQuote(line []byte, start int, marks string) (int, error) {
	closes := func(quote int) bool {
		rest := bytes.TrimLeft(line[quote+1:], marks)
		return len(rest) == 0 || logtext.IsSpace(rest[0])
	}
	switch {
	case start == len(line):
	case line[start] == '"':
		closing := logtext.IndexQuote(line, start+1)
		if closing == len(line) {
			return -1, errOpenQuote
		}
		if !closes(closing) {
			return -1, errAfterQuote
		}
		return closing, nil
	case line[start] == '\'':
		for at := start + 1; at < len(line); at++ {
			if line[at] == '\'' && closes(at) {
				return at, nil
			}
		}
		return -1, errOpenQuote
	}
	return -1, nil
}

// valueStart returns the position after the first equals sign of the word at a position, if the text goes on there.
func valueStart(text []byte, at int) (start int, ok bool) {
	at = endOfKey(text, at)
	return at + 1, at+1 < len(text) && text[at] == '='
}

func endOfKey(line []byte, at int) int {
	for at < len(line) && line[at] != '=' && !logtext.IsSpace(line[at]) {
		at++
	}
	return at
}

func endOfWord(line []byte, at int) int {
	for at < len(line) && !logtext.IsSpace(line[at]) {
		at++
	}
	return at
}

var commaThenKey = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[^=]*,[\w.-]+=`) })

// checkCommas refuses a line whose one pair is really several.
func (r *Record) checkCommas(line []byte) error {
	first := r.nextPair(0)
	if first == len(r.Pairs) || r.nextPair(first+1) < len(r.Pairs) {
		return nil
	}
	if p := r.Pairs[first]; !p.Quoted && commaThenKey().Match(line[p.Start:p.End]) {
		return errCommas
	}
	return nil
}

// nextPair returns the first of Pairs from an index on that is no bare word and in no remark, or else their number.
func (r *Record) nextPair(i int) int {
	for i < len(r.Pairs) && (r.Pairs[i].IsBare() || r.Pairs[i].inRemark) {
		i++
	}
	return i
}

// IsProse says whether the line has no key=, so that its words are not keys.
func (r *Record) IsProse() bool {
	return !slices.ContainsFunc(r.Pairs, func(p Pair) bool { return !p.IsBare() })
}

// Find returns the last pair with a key. A pair outranks one in a remark or straight after a bracket, which outranks a bare word.
// Then the exact letter case outranks another, which a bare word may not have.
func (r *Record) Find(line []byte, key string) (found Pair, ok bool) {
	best := 0
	for _, p := range r.Pairs {
		name := line[p.KeyStart:p.KeyEnd]
		if !logtext.EqualButForCase(name, key) || p.IsBare() && string(name) != key {
			continue
		}
		rank := 1
		if !p.IsBare() {
			rank += 2
			if !p.inRemark && !p.opens {
				rank += 2
			}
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
