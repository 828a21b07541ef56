package logfmt

import (
	"bytes"
	"fmt"
	"unicode"
	"unicode/utf8"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/keyvalue"
	"github.com/rowfold/rowfold/internal/logtext"
	"github.com/rowfold/rowfold/internal/token"
)

// This file keeps an unquoted value from being cut at a space, as "city=New York" would be.

// checkWhole refuses a wanted pair of the parsed line if the words after it may be more of its value.
func (s *Splitter) checkWhole(line []byte, k *key, p keyvalue.Pair) error {
	if !s.RefuseCuts || p.Quoted || p.WordsEnd <= p.End || p.Start == p.End {
		return nil
	}
	isWanted := func(word []byte) bool {
		found, _ := s.record.Find(line, string(word))
		return found.IsBare() && s.isWantedFlag(word)
	}
	if !s.mayGoOn(k, line[p.Start:p.End], line[p.End:p.WordsEnd], isWanted) {
		return nil
	}
	return fmt.Errorf("the value of %s has no quotes, and may go on past a space, in %s: "+
		"read it with --pattern, or give --format logfmt if the later words are no part of it", k.Text, token.Quote(line[p.Start:p.WordsEnd]))
}

// mayGoOn says whether the words after a value may be more of it. They are not if they are a remark, or all flags.
// But a name in capitals, such as New York, has no flag unless the query says so.
func (s *Splitter) mayGoOn(k *key, value, words []byte, isWanted func(word []byte) bool) bool {
	if rest := bytes.TrimLeft(words, " \t"); keyvalue.RemarkEnd(rest, 0) == len(bytes.TrimRight(rest, ",;")) {
		return false
	}
	if endsAtSpace(k.Text, value, words) || k.isNumber && keyvalue.IsComplete(k.Text, value, words) {
		return false
	}
	isName := isCapitalized(value) && isCapitalized(bytes.TrimLeft(words, ", \t"))
	for word := range bytes.FieldsFuncSeq(words, isBetweenFlags) {
		if (isName || !s.isKnownFlag(word)) && !isWanted(word) {
			return true
		}
	}
	return false
}

// endsAtSpace says whether a value shows that the words after it are no part of it.
// A plain number does so only before one word that is no name, as in "a=1 cached".
func endsAtSpace(key string, value, words []byte) bool {
	if !keyvalue.IsComplete(key, value, words) {
		return false
	}
	words = bytes.Trim(words, ", \t")
	return !keyvalue.MayStartText(key, value) || !isCapitalized(words) && !bytes.ContainsAny(words, " \t")
}

func isCapitalized(word []byte) bool {
	first, size := utf8.DecodeRune(word)
	second, _ := utf8.DecodeRune(word[size:])
	return unicode.IsUpper(first) && unicode.IsLower(second)
}

// markSpaced leaves to the general parser the values of a key, at some positions, that may not end at their first gap.
func (s *Splitter) markSpaced(b *batch.Batch, k *key, positions []uint32) {
	text, row := b.Text, 0
	for _, at := range positions {
		start := at + uint32(len(k.Text)+len("="))
		if text[start-1] != '=' || text[start] == '"' || text[s.stops.Next(start)] == '=' {
			continue
		}
		end := s.gaps.Next(start)
		wordsEnd := s.wordsEnd(text, end)
		if end == start || wordsEnd == end || keyvalue.IsSeparator(text[end+1:wordsEnd]) {
			continue
		}
		row = rowAt(b.Ends, row, at)
		if line := text[b.Starts[row]:wordsEnd]; k.isMessage || bytes.IndexByte(line, ';') >= 0 || bytes.IndexByte(line, '|') >= 0 ||
			bytes.IndexByte(text[end:wordsEnd], '(') >= 0 ||
			keyvalue.MeasureEnd(text[:wordsEnd], int(start), int(end)) > int(end) ||
			s.RefuseCuts && s.mayGoOn(k, text[start:end], text[end:wordsEnd], func([]byte) bool { return false }) {
			s.odd.Set(at)
		}
	}
}

// wordsEnd returns the end of the bare words that follow the gap at a position.
func (s *Splitter) wordsEnd(text []byte, end uint32) uint32 {
	for at := end; text[at] != '\n'; {
		if logtext.IsSpace(text[at]) {
			at++
			continue
		}
		if at = s.keyEnds.Next(at); !logtext.IsSpace(text[at]) {
			return end
		}
		end = at
	}
	return end
}
