package keyvalue

import (
	"bytes"
	"strings"

	"github.com/rowfold/rowfold/internal/logtext"
)

// This file says where a value ends in prose, which has no rule of quoting to go by.

// valueAt returns an unquoted value that ends its word, with the later words that are its own.
func (f *Finder) valueAt(text []byte, keyStart, start, end int) []byte {
	if _, isPair := valueStart(text, end+1); isPair && end > start { // the usual case, in which no word can be its own
		return withoutStop(text[start:end])
	}
	if end == start { // printf pads a number with spaces
		rest := bytes.TrimLeft(text[start:], " ")
		if number := bytes.TrimRight(rest[:endOfWord(rest, 0)], separators+closers); len(number) > 0 && logtext.IsDecimal(number) {
			return bytes.TrimRight(rest[:MeasureEnd(rest, 0, endOfWord(rest, 0))], separators+closers)
		}
		return nil
	}
	end = MeasureEnd(text, start, end)
	value := text[start:end]
	if cut := withoutStop(value); end == len(text) || len(cut) < len(value) {
		return cut
	}
	words, isEnclosed := listedWords(text[:keyStart], text[end:])
	next := bytes.TrimLeft(words, " ")
	switch {
	case len(next) == 0:
	case isCapital(value[0]) && isCapital(next[0]) && !IsComplete(f.Key, value, words), // a name
		isEnclosed && (!IsComplete(f.Key, value, words) || MayStartText(f.Key, value) && isCapital(next[0])):
		return text[start : end+len(words)]
	}
	return value
}

func isCapital(c byte) bool { return 'A' <= c && c <= 'Z' }

// listedWords returns the words after a pair that may be more of its value, as a separator or a bracket marks out a list.
// It takes the text on either side. Marks on both sides, as in "Order(id=1, city=new york)", leave no room for prose.
func listedWords(before, after []byte) (_ []byte, isEnclosed bool) {
	before = bytes.TrimRight(before, " ")
	if len(before) == 0 {
		before = []byte{' '}
	}
	mark := before[len(before)-1]
	followsPair := strings.IndexByte(separators, mark) >= 0 && bytes.IndexByte(before, '=') >= 0
	words, _, leadsToPair := bytes.Cut(after, []byte("="))
	if leadsToPair {
		words = bytes.TrimRight(words[:bytes.LastIndexByte(words, ' ')+1], " ")
	}
	end := unopened(words)
	isClosed := end < len(words) && (followsPair || nesting[mark] > 0)
	isSeparated := leadsToPair && end == len(words) && end > 0 && strings.IndexByte(separators, words[end-1]) >= 0
	if !isClosed && !isSeparated && (!followsPair || leadsToPair) {
		return nil, false
	}
	if i := bytes.IndexAny(words[:end], separators); i >= 0 {
		end = i
	}
	return withoutStop(bytes.TrimRight(words[:end], " ")), followsPair && (isClosed || isSeparated) || nesting[mark] > 0 && isSeparated
}

// withoutStop drops the full stop or colon that ends a clause, as in "status=FAILED: no reply".
func withoutStop(value []byte) []byte {
	if n := len(value) - 1; n > 1 && (value[n] == '.' || value[n] == ':') && value[n-1] != '.' && value[n-1] != ':' {
		return value[:n]
	}
	return value
}

// joinedEnd returns where the pair at a position ends if a joiner and a key follow, or else the length of the text.
// A value that is a URL or starts with a pair of its own, as in "dn=cn=a,dc=b", stays whole.
func joinedEnd(text []byte, at int) int {
	at, ok := valueStart(text, at)
	if !ok {
		return len(text)
	}
	switch text[at] {
	case '"':
		at = logtext.IndexQuote(text, at+1) + 1
	case '\'':
		at = logtext.Index(text, at+1, '\'') + 1
	}
	for depth := 0; at < len(text) && (text[at] != '=' || depth > 0) && text[at] != '?' && !logtext.IsSpace(text[at]); at++ {
		if depth += int(nesting[text[at]]); depth > 0 || strings.IndexByte(joiners, text[at]) < 0 {
			continue
		}
		end := at + 1
		for end < len(text) && logtext.IsNameByte(text[end]) {
			end++
		}
		if end > at+1 && end < len(text) && text[end] == '=' {
			return at
		}
	}
	return len(text)
}
