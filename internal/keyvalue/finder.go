package keyvalue

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"github.com/rowfold/rowfold/internal/logtext"
)

// The punctuation that prose puts round and between pairs.
const openers, closers, separators = "([{", ")]}", ",;"

// joiners may also part pairs that have no space between them, as in "id=1,n=2".
const joiners = separators + "|"

// endsValue has the closers and separators.
var endsValue = [256]bool{')': true, ']': true, '}': true, ',': true, ';': true}

// A Finder finds the value of one key in any text, such as a message or the tail of an
// access log. It reads pairs as a [Record] does, but the prose round them is never at fault,
// and its punctuation is no part of them: "(user=ann; n=2)" has ann and 2.
type Finder struct {
	Key    string
	record Record
}

// Append appends the value, without quotes or escapes. It adds nothing if the text lacks key=.
func (f *Finder) Append(dst, text []byte) ([]byte, error) {
	value, isSettled := f.glance(text)
	if isSettled {
		return append(dst, value...), nil
	}
	return f.appendParsed(dst, text)
}

// glance looks only round the equals signs. That settles most texts: those that lack the
// key, and those with no quoted value and no doubt about punctuation or the key's letter case.
func (f *Finder) glance(text []byte) (value []byte, isSettled bool) {
	found, hasQuotes, isCut := false, false, false
	for at := 0; ; {
		i := bytes.IndexByte(text[at:], '=')
		if i < 0 {
			return value, !found || !hasQuotes && !isCut
		}
		keyStart, keyEnd := at+i-len(f.Key), at+i
		at = keyEnd + 1
		if keyEnd > 0 && text[keyEnd-1] == '"' {
			return nil, false
		}
		if keyEnd > 0 && text[keyEnd-1] == ' ' && bytes.HasSuffix(text[:keyEnd-1], []byte(f.Key)) {
			return nil, false
		}
		hasQuotes = hasQuotes || at < len(text) && (text[at] == '"' || text[at] == '\'')
		if keyStart < 0 || !logtext.EqualButForCase(text[keyStart:keyEnd], f.Key) {
			continue
		}
		if keyStart > 0 && !logtext.IsSpace(text[keyStart-1]) {
			if strings.IndexByte(openers+closers+joiners, text[keyStart-1]) >= 0 {
				return nil, false
			}
			continue
		}
		if string(text[keyStart:keyEnd]) != f.Key || endOfWord(text, keyStart) < keyEnd || bytes.IndexByte(text[keyStart:keyEnd], '=') >= 0 {
			return nil, false
		}
		end := endOfWord(text, at)
		isCut = slices.ContainsFunc(text[at:end], func(c byte) bool { return endsValue[c] || c == '|' })
		found, value = true, f.valueAt(text, keyStart, at, end)
	}
}

func (f *Finder) appendParsed(dst, text []byte) ([]byte, error) {
	r := &f.record
	r.Pairs = r.Pairs[:0]
	const mostUnclosed = 16   // each costs a search to the end
	unclosed, spaced := 0, -1 // spaced is where the key is, if it is written "key = value"
	for at := 0; at < len(text); at++ {
		p, next, err := parsePair(text[:joinedEnd(text, at)], at, separators+closers+".")
		word := text[p.KeyStart:p.KeyEnd]
		if opener := bytes.LastIndexAny(word, openers+closers); opener >= 0 && text[at] != '"' && !p.IsBare() && strings.IndexByte(openers, word[opener]) >= 0 {
			p.KeyStart += uint32(opener + 1)
		}
		if !p.IsBare() && text[at] != '"' {
			p.KeyStart += uint32(bytes.LastIndexAny(text[p.KeyStart:p.KeyEnd], joiners) + 1)
			p.opens = p.KeyStart > 0 && strings.IndexByte(joiners, text[p.KeyStart-1]) >= 0 // it may be part of another's value
		}
		key := text[p.KeyStart:p.KeyEnd]
		if errors.Is(err, errOpenQuote) {
			unclosed++
		}
		switch {
		case err != nil && (unclosed > mostUnclosed || logtext.EqualButForCase(key, f.Key)):
			return dst, err
		case text[at] != '"' && bytes.ContainsAny(word, "?&") || p.KeyStart == uint32(at) && text[at] == '"':
			next = endOfWord(text, at) // in a URL or quoted prose, a quote after = opens no value
		case err == nil && !p.IsBare() && len(key) > 0:
			if !p.Quoted {
				value := text[p.Start:p.End]
				if end := unopened(value); end < len(value) && bytes.ContainsAny(text[:p.Start], openers) {
					value, next = value[:end], int(p.Start)+end
				}
				p.End = p.Start + uint32(len(bytes.TrimRight(value, separators)))
			}
			r.Pairs = append(r.Pairs, p)
		case p.IsBare() && bytes.HasPrefix(text[next:], []byte(" = ")):
			if key := bytes.TrimLeft(word, openers); string(key) == f.Key {
				spaced = next - len(key)
			}
		}
		at = next
	}
	p, ok := r.Find(text, f.Key)
	switch {
	case !ok && spaced >= 0: // read it again without the spaces
		value := text[spaced+len(f.Key)+len(" = "):]
		if len(value) == 0 || logtext.IsSpace(value[0]) || value[0] == '=' {
			return dst, nil
		}
		return f.appendParsed(dst, slices.Concat(text[:spaced], []byte(f.Key+"="), value))
	case !ok:
		return dst, nil
	case p.Quoted && text[p.Start-1] == '"':
		return logtext.Unescape(dst, text[p.Start:p.End]), nil
	case p.Quoted:
		return append(dst, text[p.Start:p.End]...), nil
	case endOfWord(text, int(p.End)) == int(p.End):
		return append(dst, f.valueAt(text, int(p.KeyStart), int(p.Start), int(p.End))...), nil
	}
	return append(dst, text[p.Start:p.End]...), nil
}

// unopened returns where the first bracket is that closes what a value did not open, or else its length.
func unopened(value []byte) int {
	depth := 0
	for i, c := range value {
		if depth += int(nesting[c]); depth < 0 {
			return i
		}
	}
	return len(value)
}
