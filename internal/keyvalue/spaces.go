package keyvalue

import (
	"bytes"
	"strings"

	"github.com/rowfold/rowfold/internal/logtext"
	"github.com/rowfold/rowfold/internal/times"
	"github.com/rowfold/rowfold/internal/token"
	"github.com/rowfold/rowfold/internal/typed"
	"github.com/rowfold/rowfold/internal/value"
)

// Pairs that are written by hand have no quotes round a value with spaces. This file
// tells the rest of such a value, as in "took=1.5 s", from a flag, as in "a=1 cached".

var (
	messageKeys = logtext.Names{"msg", "message"}
	causeKeys   = logtext.Names{"err", "error", "reason"} // their values are often prose, but as often one word
)

// IsMessage says whether the value of a key takes in all the words up to the next pair.
func IsMessage(key string) bool { return messageKeys.Has(key) }

// MeasureEnd returns where the unquoted value text[start:end] ends, with as many
// of the next words as make it a time, a duration or a size.
func MeasureEnd(text []byte, start, end int) int {
	const mostWords = 6 // Sun, 01 Mar 2026 08:00:00 +0100 CET
	if start == end || !token.IsDigit(text[start]) && text[start] != '-' && !times.StartsWithName(text[start:end]) {
		return end
	}
	for at, words := end, 0; words < mostWords; words++ {
		for at < len(text) && text[at] == ' ' {
			at++
		}
		word := text[at:endOfWord(text, at)]
		if len(word) == 0 || bytes.IndexByte(word, '=') >= 0 {
			break
		}
		last := at + len(word)
		for last > at && strings.IndexByte(separators+closers+".:", text[last-1]) >= 0 {
			last--
		}
		if last > at && (value.IsMeasure(text[start:last]) || times.IsDated(text[start:last])) {
			end = last
		} else if word[0] >= 'a' && !times.StartsWithName(word) {
			break
		}
		at += len(word)
	}
	return end
}

// MayGoOn says whether the words between an unquoted value and the next pair may be more of that
// value. In a log that is known to leave out quotes, even those that look like flags may be.
func MayGoOn(key string, text, words []byte, omitsQuotes bool) bool {
	const mostFlags = 2 // in lower case; a firewall writes more, in capitals
	lower, areFlags := 0, true
	for word := range bytes.FieldsSeq(words) {
		if word[0] >= 'a' {
			lower++
		}
		areFlags = areFlags && isFlag(word)
	}
	if _, isLevel := typed.ParseLevel(text); isLevel && logtext.LevelNames.Has(key) || len(bytes.TrimSpace(words)) == 0 {
		return false
	}
	isText := !token.IsDigit(text[0]) && text[0] != '-' && !value.IsFlag(text)
	return !areFlags || isText && (omitsQuotes || lower > mostFlags || causeKeys.Has(key))
}

// isFlag says whether a word is a name as programs write them, and not one such as Lee or 12.
func isFlag(word []byte) bool {
	for _, c := range word {
		if !logtext.IsNameByte(c) && c != ',' {
			return false
		}
	}
	return word[0] >= 'a' || word[0] >= 'A' && (len(word) == 1 || word[1] < 'a')
}

// joinWords gives each unquoted value the bare words after it that are surely its own.
// They stay keys too, since the last word of a message may be a flag.
func (r *Record) joinWords(line []byte) {
	for i := range r.Pairs {
		p := &r.Pairs[i]
		if p.WordsEnd = p.End; p.IsBare() || p.Quoted || p.Start == p.End {
			continue
		}
		words := r.Pairs[i+1:]
		for n, word := range words {
			if !word.IsBare() {
				words = words[:n]
				break
			}
		}
		if len(words) == 0 {
			continue
		}
		p.WordsEnd = words[len(words)-1].End
		end := p.WordsEnd
		if !IsMessage(string(line[p.KeyStart:p.KeyEnd])) {
			if end = uint32(MeasureEnd(line[:end], int(p.Start), int(p.End))); end > p.End && end < p.WordsEnd && line[end] == ',' {
				end++
			}
		}
		p.End, p.comma = end, line[end-1] == ','
		for n := range words {
			words[n].InValue = words[n].Start < end
		}
	}
}
