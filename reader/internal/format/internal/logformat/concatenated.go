package logformat

import (
	"bytes"
	"errors"
	"strings"
)

var errConcatenated = errors.New("the line holds two records, as where a log with no last newline was joined to another: give the files one by one")

// afterTime is what comes between the time and the request in most formats.
const afterTime = `] "`

// MayBeConcatenated says whether a line could fit the format although it holds two records.
func (f *Format) MayBeConcatenated() bool { return f.timesBeforeQuotes > 0 }

// IsConcatenated says whether a line has more times in brackets before a quote than one record
// has. No value has such a quote, as the server would have escaped it.
func (f *Format) IsConcatenated(line []byte) bool {
	const longestTime = len("[01/Mar/2026:08:00:00.000000 +0000")
	times := 0
	for at := 0; f.MayBeConcatenated(); at++ {
		i := bytes.Index(line[at:], []byte(afterTime))
		if i < 0 {
			break
		}
		at += i
		before := line[max(at-longestTime, 0):at]
		if opening := bytes.LastIndexByte(before, '['); opening >= 0 && isBracketedTime(before[opening+1:]) {
			times++
		}
	}
	return times > f.timesBeforeQuotes
}

func isBracketedTime(text []byte) bool {
	return len(text) > len("2026-03-01T08:00:00") && (text[2] == '/' && text[11] == ':' || text[4] == '-' && text[10] == 'T')
}

func (b *builder) countTimesBeforeQuotes() {
	for i := range b.Variables {
		if strings.Contains(b.Literal(i+1), afterTime) {
			b.timesBeforeQuotes++
		}
	}
}
