package logfmt

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/keyvalue"
	"github.com/rowfold/rowfold/internal/logtext"
	"github.com/rowfold/rowfold/internal/times"
	"github.com/rowfold/rowfold/internal/token"
	"github.com/rowfold/rowfold/internal/typed"
)

// This file keeps an unquoted value from being cut at a space, as "city=New York" would be.

// checkWhole refuses a wanted pair of the parsed line if the words after it may be more of its value.
func (s *Splitter) checkWhole(line []byte, k *key, p keyvalue.Pair) error {
	if !s.RefuseCuts || p.Quoted || p.WordsEnd <= p.End || p.Start == p.End {
		return nil
	}
	pairs := s.record.Pairs
	isLast := !slices.ContainsFunc(pairs, func(later keyvalue.Pair) bool { return later.Start > p.WordsEnd && !later.IsBare() })
	mayBeMessage := isLast && startsWithMessage(line)
	isWanted := func(word []byte) bool {
		found, _ := s.record.Find(line, string(word))
		return found.IsBare() && slices.ContainsFunc(s.keys, func(k key) bool { return string(word) == k.Text })
	}
	if !s.mayGoOn(k, line[p.Start:p.End], line[p.End:p.WordsEnd], mayBeMessage, isWanted) {
		return nil
	}
	return fmt.Errorf("the value of %s has no quotes, and may go on past a space, in %s: "+
		"read it with --pattern, or give --format logfmt if the later words are no part of it", k.Text, token.Quote(line[p.Start:p.WordsEnd]))
}

// mayGoOn says whether the words after a value may be more of it. They are not if they are a remark, or all flags,
// or the end of a message that started before the pairs. But a name in capitals, such as New York, is none of these.
func (s *Splitter) mayGoOn(k *key, value, words []byte, mayBeMessage bool, isWanted func(word []byte) bool) bool {
	if rest := bytes.TrimLeft(words, " \t"); keyvalue.RemarkEnd(rest, 0) == len(bytes.TrimRight(rest, ",;")) {
		return false
	}
	isName := isCapitalized(value) && isCapitalized(bytes.TrimLeft(words, ", \t"))
	if mayBeMessage && !isName || keyvalue.IsComplete(k.Text, value, words) {
		return false
	}
	for word := range bytes.FieldsFuncSeq(words, isBetweenFlags) {
		if _, isFlag := slices.BinarySearch(s.Flags, string(word)); (isName || !isFlag) && !isWanted(word) {
			return true
		}
	}
	return false
}

// startsWithMessage says whether a word of prose comes before the first pair of a line.
// A time, a level, and a name such as [main] or app.db are none.
func startsWithMessage(line []byte) bool {
	before, _, _ := bytes.Cut(line, []byte("="))
	for word := range bytes.FieldsSeq(before[:bytes.LastIndexAny(before, " \t")+1]) {
		word = bytes.TrimRight(word, ":,;.!")
		if bytes.ContainsFunc(word, isNoLetter) || !bytes.ContainsFunc(word, isNoCapital) || times.StartsWithName(word) {
			continue
		}
		if _, isLevel := typed.ParseLevel(word); !isLevel {
			return true
		}
	}
	return false
}

func isNoLetter(r rune) bool  { return !unicode.IsLetter(r) }
func isNoCapital(r rune) bool { return !unicode.IsUpper(r) }

func isCapitalized(word []byte) bool {
	first, size := utf8.DecodeRune(word)
	second, _ := utf8.DecodeRune(word[size:])
	return unicode.IsUpper(first) && unicode.IsLower(second)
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
			rest := line[p.End:p.WordsEnd]
			words := strings.FieldsFunc(string(rest), isBetweenFlags)
			if p.Quoted {
				words = words[1:] // the first is the closing quote
			}
			if len(words) == 1 && (p.Quoted || keyvalue.IsComplete(string(line[p.KeyStart:p.KeyEnd]), line[p.Start:p.End], rest)) || isRemark(text, line, p) {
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

// markSpaced leaves to the general parser the values of a key, at some positions, that may not end at their first gap.
func (s *Splitter) markSpaced(b *batch.Batch, k *key, positions []uint32) {
	text, row := b.Text, 0
	for _, at := range positions {
		start := at + uint32(len(k.Text)+len("="))
		if text[start-1] != '=' || text[start] == '"' || text[s.stops.Next(start)] == '=' {
			continue
		}
		end := s.gaps.Next(start)
		wordsEnd, isLast := s.wordsEnd(text, end)
		if end == start || wordsEnd == end || keyvalue.IsSeparator(text[end+1:wordsEnd]) {
			continue
		}
		row = rowAt(b.Ends, row, at)
		mayBeMessage := isLast && s.RefuseCuts && startsWithMessage(text[b.Starts[row]:start])
		if line := text[b.Starts[row]:wordsEnd]; k.isMessage || bytes.IndexByte(line, ';') >= 0 || bytes.IndexByte(line, '|') >= 0 ||
			bytes.IndexByte(text[end:wordsEnd], '(') >= 0 ||
			keyvalue.MeasureEnd(text[:wordsEnd], int(start), int(end)) > int(end) ||
			s.RefuseCuts && s.mayGoOn(k, text[start:end], text[end:wordsEnd], mayBeMessage, func([]byte) bool { return false }) {
			s.odd.Set(at)
		}
	}
}

// wordsEnd returns the end of the bare words that follow the gap at a position, and whether they end the line.
func (s *Splitter) wordsEnd(text []byte, end uint32) (_ uint32, isLast bool) {
	for at := end; text[at] != '\n'; {
		if logtext.IsSpace(text[at]) {
			at++
			continue
		}
		if at = s.keyEnds.Next(at); !logtext.IsSpace(text[at]) {
			return end, false
		}
		end = at
	}
	return end, true
}
