package logfmt

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/rowfold/rowfold/internal/keyvalue"
	"github.com/rowfold/rowfold/internal/token"
	"github.com/rowfold/rowfold/internal/value"
)

// This file tells a flag, as in "a=1 cached", from a word of prose, as in "opened for user root uid=0".

// isFlag judges a wanted key that the parsed line has as a bare word.
func (s *Splitter) isFlag(line []byte, k *key, p keyvalue.Pair) (bool, error) {
	pairs := s.record.Pairs
	first := slices.Index(pairs, p)
	end := first + 1
	for first > 0 && pairs[first-1].IsBare() {
		first--
	}
	for end < len(pairs) && pairs[end].IsBare() {
		end++
	}
	words := pairs[first:end]
	if first > 0 && !p.InValue {
		words = slices.DeleteFunc(slices.Clone(words), func(word keyvalue.Pair) bool { return word.InValue })
	}
	mayBeProse := func(other keyvalue.Pair) bool {
		word := bytes.TrimRight(line[other.Start:other.End], ",;")
		return other != p && bytes.ContainsFunc(word, unicode.IsLower) && !s.isKnownFlag(word) && !s.isWantedFlag(word)
	}
	amongFlags := !slices.ContainsFunc(words, mayBeProse)
	switch {
	case k.takesValues && (!amongFlags || first == 0 || p.InValue):
		return false, nil
	case !s.RefuseCuts, amongFlags && (!k.takesValues || endsBefore(line, pairs[first-1])):
		return true, nil
	}
	return false, fmt.Errorf("%s has no value, and may be a flag or a word of prose, in %s: "+
		"read it with --pattern, or give --format logfmt if it is a flag", k.Text, token.Quote(line[words[0].Start:words[len(words)-1].End]))
}

// endsBefore says whether the words after a pair are surely no part of it.
func endsBefore(line []byte, p keyvalue.Pair) bool {
	return p.Quoted || p.WordsEnd <= p.End || endsAtSpace(string(line[p.KeyStart:p.KeyEnd]), line[p.Start:p.End], line[p.End:p.WordsEnd])
}

func (s *Splitter) isKnownFlag(word []byte) bool {
	_, ok := slices.BinarySearch(s.Flags, string(word))
	return ok
}

func (s *Splitter) isWantedFlag(word []byte) bool {
	return slices.ContainsFunc(s.keys, func(k key) bool { return string(word) == k.Text && !k.takesValues })
}

// ValuedKeys returns, in order and in lower case, the keys that the lines of text give a value other than true or false.
func ValuedKeys(text []byte) []string {
	var r keyvalue.Record
	var keys []string
	for line := range bytes.Lines(text) {
		if r.Parse(line) != nil {
			continue
		}
		for _, p := range r.Pairs {
			if !p.IsBare() && p.Start < p.End && !value.IsFlag(line[p.Start:p.End]) {
				keys = append(keys, strings.ToLower(string(line[p.KeyStart:p.KeyEnd])))
			}
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

func isBetweenFlags(r rune) bool { return r == ',' || unicode.IsSpace(r) }

// Flags returns, in order, the words that the lines of text have alone after a value that cannot go on.
// Several such words may well be prose.
func Flags(text []byte) []string {
	var r keyvalue.Record
	var flags []string
	for line := range bytes.Lines(text) {
		if r.Parse(line) != nil {
			continue
		}
		for _, p := range r.Pairs {
			if p.IsBare() || p.WordsEnd <= p.End || p.Start == p.End {
				continue
			}
			words := strings.FieldsFunc(string(line[p.End:p.WordsEnd]), isBetweenFlags)
			if p.Quoted {
				words = words[1:] // the first is the closing quote
			}
			if len(words) == 1 && endsBefore(line, p) || isRemark(text, line, p) {
				flags = append(flags, words...)
			}
		}
	}
	slices.Sort(flags)
	return slices.Compact(flags)
}

// isRemark says whether the words after a value speak of its key, as in "user=ann bad user".
// Since those of "error=unknown error" do not, text must also have the pair with no words after it.
func isRemark(text, line []byte, p keyvalue.Pair) bool {
	if p.Quoted || !bytes.HasSuffix(line[p.End:p.WordsEnd], append([]byte(" "), line[p.KeyStart:p.KeyEnd]...)) {
		return false
	}
	for _, after := range bytes.Split(text, append(slices.Clip(line[p.KeyStart:p.End]), ' '))[1:] {
		if end := bytes.IndexAny(after, "= \n"); end > 0 && after[end] == '=' {
			return true
		}
	}
	return false
}
