package keyvalue

import (
	"bytes"
	"errors"

	"github.com/rowfold/rowfold/internal/logtext"
)

// A Finder finds the value of one key in any text, such as a message or the tail of an
// access log. It reads pairs as a [Record] does, but the prose round them is never at fault.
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
// key, and those with no quoted value and no doubt about a comma or the key's letter case.
func (f *Finder) glance(text []byte) (value []byte, isSettled bool) {
	found, hasQuotes := false, false
	for at := 0; ; {
		i := bytes.IndexByte(text[at:], '=')
		if i < 0 {
			return value, !found || !hasQuotes && !bytes.HasSuffix(value, []byte(","))
		}
		keyStart, keyEnd := at+i-len(f.Key), at+i
		at = keyEnd + 1
		if keyEnd > 0 && text[keyEnd-1] == '"' {
			return nil, false
		}
		hasQuotes = hasQuotes || at < len(text) && (text[at] == '"' || text[at] == '\'')
		if keyStart < 0 || keyStart > 0 && !logtext.IsSpace(text[keyStart-1]) || !logtext.EqualButForCase(text[keyStart:keyEnd], f.Key) {
			continue
		}
		if string(text[keyStart:keyEnd]) != f.Key || endOfWord(text, keyStart) < keyEnd || bytes.IndexByte(text[keyStart:keyEnd], '=') >= 0 {
			return nil, false
		}
		found, value = true, text[at:endOfWord(text, at)]
	}
}

func (f *Finder) appendParsed(dst, text []byte) ([]byte, error) {
	r := &f.record
	r.Pairs = r.Pairs[:0]
	const mostUnclosed = 16 // each costs a search to the end
	unclosed := 0
	for at := 0; at < len(text); at++ {
		p, next, err := parsePair(text, at)
		key := text[p.KeyStart:p.KeyEnd]
		if errors.Is(err, errOpenQuote) {
			unclosed++
		}
		switch {
		case err != nil && (unclosed > mostUnclosed || logtext.EqualButForCase(key, f.Key)):
			return dst, err
		case text[at] != '"' && bytes.ContainsAny(key, "?&") || p.KeyStart == uint32(at) && text[at] == '"':
			next = endOfWord(text, at) // in a URL or quoted prose, a quote after = opens no value
		case err == nil && !p.IsBare() && len(key) > 0:
			r.Pairs = append(r.Pairs, p)
		}
		at = next
	}
	_ = r.dropCommas(text) // pairs with only commas between them are one value here
	p, ok := r.Find(text, f.Key)
	switch {
	case !ok:
		return dst, nil
	case p.Quoted && text[p.Start-1] == '"':
		return logtext.Unescape(dst, text[p.Start:p.End]), nil
	}
	return append(dst, text[p.Start:p.End]...), nil
}
