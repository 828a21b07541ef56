package keyvalue

import (
	"bytes"
	"slices"
	"strings"

	"github.com/rowfold/rowfold/internal/logtext"
	"github.com/rowfold/rowfold/internal/times"
	"github.com/rowfold/rowfold/internal/token"
	"github.com/rowfold/rowfold/internal/typed"
	"github.com/rowfold/rowfold/internal/value"
)

// Pairs that are written by hand have no quotes round a value with spaces. This file
// tells the rest of such a value, as in "took=1.5 s", from a flag, as in "a=1 cached".

// IsMessage says whether the value of a key takes in all the words up to the next pair.
func IsMessage(key string) bool {
	return strings.EqualFold(key, "msg") || strings.EqualFold(key, "message")
}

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

// IsComplete says whether the kind of a value shows that the words after it are no part of it.
func IsComplete(key string, text, words []byte) bool {
	if token.LeadingDigits(text) == len(text) {
		const group = 3 // as in 1 234 567
		words = bytes.TrimLeft(words, " ")
		return len(text) > group || token.LeadingDigits(words) != group || len(words) > group && words[group] >= 'A'
	}
	if isID(key) && bytes.ContainsAny(text, "0123456789") {
		return true
	}
	if value.IsWord(text) {
		_, isLevel := typed.ParseLevel(text)
		return value.IsFlag(text) || isLevel && logtext.LevelNames.Has(key)
	}
	text = bytes.TrimRight(text, separators+":.%")
	if bytes.HasPrefix(text, []byte("0x")) || logtext.IsDecimal(text) || value.KindOf(string(text)) != value.Text {
		return true
	}
	_, isHost := value.ParseHost(text)
	_, isLevel := typed.ParseLevel(text)
	return isHost || isLevel && logtext.LevelNames.Has(key)
}

// MayStartText says whether a complete value is a plain number that could also start some text, as in "addr=12 Main St".
func MayStartText(key string, text []byte) bool {
	return logtext.IsDecimal(bytes.TrimSuffix(text, []byte(","))) && !isID(key)
}

// isID says whether a key is named as id, pid, order_id and orderId are.
func isID(key string) bool {
	n := len(key) - len("id")
	return n >= 0 && strings.EqualFold(key[n:], "id") && (n <= 1 || key[n] == 'I' && key[n-1] >= 'a' || strings.IndexByte("_.-", key[n-1]) >= 0)
}

// IsSeparator says whether a word can only be there to part others.
func IsSeparator(word []byte) bool { return len(word) == 1 && (word[0] == '|' || word[0] == ';') }

// separatorOf returns the separator that ends the word of a pair or a bare key, or else zero.
func separatorOf(line []byte, p *Pair) byte {
	last := p.last
	if p.IsBare() {
		last = line[p.End-1]
	}
	if last == ',' || last == ';' || last == '|' && p.IsBare() && p.End == p.Start+1 {
		return last
	}
	return 0
}

// separatorAfter returns what parts a pair, with its bare words, from the next pair, or else zero.
func separatorAfter(line []byte, run []Pair) byte {
	if mark := separatorOf(line, &run[len(run)-1]); mark != 0 {
		return mark
	}
	return separatorOf(line, &run[0])
}

// isSeparated says whether there are several pairs, with a separator after each but the last.
func (r *Record) isSeparated(line []byte) (ok bool) {
	for i := r.nextPair(0); ; ok = true {
		next := r.nextPair(i + 1)
		if next >= len(r.Pairs) {
			return ok
		}
		if separatorAfter(line, r.Pairs[i:next]) == 0 {
			return false
		}
		i = next
	}
}

// endValues gives each unquoted value the bare words after it that are surely its own, and takes off its separator.
// The words stay keys too, since the last word of a message may be a flag. It says whether commas separate the pairs.
func (r *Record) endValues(line []byte) (hasCommas bool) {
	isSeparated := r.isSeparated(line)
	var mark byte
	for i, next := r.nextPair(0), 0; i < len(r.Pairs); i = next {
		next = r.nextPair(i + 1)
		run := r.Pairs[i:next]
		if isSeparated && (next < len(r.Pairs) || mark == ',') {
			mark = separatorAfter(line, run) // the last pair keeps a semicolon or a bar from the one before
		}
		hasCommas = hasCommas || mark == ','
		p := &run[0]
		p.WordsEnd = run[len(run)-1].End
		switch {
		case p.Quoted || p.Start == p.End:
		case len(run) > 1:
			p.End, p.WordsEnd = valueEnd(line, run, mark)
			for n := 1; n < len(run); n++ {
				run[n].InValue = run[n].InValue || run[n].IsBare() && run[n].Start < p.End
			}
		case mark != 0 && separatorOf(line, p) == mark:
			p.End, p.WordsEnd = p.End-1, p.End-1
		}
	}
	return hasCommas
}

// valueEnd returns the End and WordsEnd of an unquoted pair, given with its bare words.
// The mark is the separator of the line's pairs, if they have one.
func valueEnd(line []byte, run []Pair, mark byte) (end, wordsEnd uint32) {
	p, last := run[0], run[len(run)-1]
	name := line[p.KeyStart:p.KeyEnd]
	key := string(name[afterOpener(name):])
	before := func(separator Pair) uint32 {
		return p.Start + uint32(len(bytes.TrimRight(line[p.Start:separator.End-1], " \t")))
	}
	if wordsEnd = last.End; mark != 0 && separatorOf(line, &last) == mark || last.IsBare() && IsSeparator(line[last.Start:last.End]) {
		wordsEnd = before(last)
	}
	if IsMessage(key) {
		return wordsEnd, wordsEnd
	}
	if n := slices.IndexFunc(run, func(word Pair) bool {
		return mark != 0 && separatorOf(line, &word) == mark && (!word.inRemark || bytes.HasSuffix(line[:word.End-1], []byte(")")))
	}); n >= 0 {
		if end = before(run[n]); mark != ',' { // a comma may also be within a value, as in "Paris, Texas"
			wordsEnd = end
		}
		return end, wordsEnd
	}
	end = uint32(MeasureEnd(line[:wordsEnd], int(p.Start), int(p.End)))
	rest := line[end:wordsEnd]
	switch words := bytes.TrimLeft(rest, " \t"); {
	case IsSeparator(words[:endOfWord(words, 0)]):
		return end, end
	case mark != 0 && !IsComplete(key, line[p.Start:end], rest): // the end of the line stands for the last separator
		return wordsEnd, wordsEnd
	}
	return end, wordsEnd
}
