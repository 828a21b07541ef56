package keyvalue

import (
	"bytes"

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
		next := endOfWord(text, at)
		last := next
		for last > at && (endsValue[text[last-1]] || text[last-1] == '.' || text[last-1] == ':') {
			last--
		}
		if last == at || !mayBeInMeasure(text[at:last], text[start:at]) {
			break
		}
		if value.IsMeasure(text[start:last]) || times.IsDated(text[start:last]) {
			end = last
		}
		at = next
	}
	return end
}

// mayBeInMeasure is a quick test of a word, given what is before it. Any word may be the zone of a clock.
func mayBeInMeasure(word, before []byte) bool {
	return (word[0] < 'A' || value.IsUnit(word) || times.StartsWithName(word) || bytes.IndexByte(before, ':') >= 0) && bytes.IndexByte(word, '=') < 0
}

// MayGoOn says whether the words between an unquoted value and the next pair may be more of that value, and not
// flags. A flag is a name as programs write them, unlike Lee or 12. In a log that is known to omit quotes, any word may go on from text.
func MayGoOn(key string, text, words []byte, omitsQuotes bool) bool {
	const mostFlags = 2 // in lower case; a firewall writes more, in capitals
	lower, areFlags := 0, true
	for at := 0; at < len(words); at++ {
		start := at
		for at < len(words) && logtext.IsNameByte(words[at]) {
			at++
		}
		switch {
		case at < len(words) && words[at] != ',' && !logtext.IsSpace(words[at]):
			areFlags = false
		case at == start:
		case words[start] >= 'a':
			lower++
		case words[start] < 'A' || at > start+1 && words[start+1] >= 'a':
			areFlags = false
		}
	}
	isText := !token.IsDigit(text[0]) && text[0] != '-' && !value.IsFlag(text)
	if areFlags && (!isText || !omitsQuotes && lower <= mostFlags && !causeKeys.Has(key)) {
		return false
	}
	_, isLevel := typed.ParseLevel(text)
	return !isLevel || !logtext.LevelNames.Has(key)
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
