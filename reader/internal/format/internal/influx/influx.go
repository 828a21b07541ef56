// Package influx reads InfluxDB's line protocol:
//
//	measurement,tag=value,... field=value,... time
package influx

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rowfold/rowfold/internal/logtext"
	"github.com/rowfold/rowfold/reader/internal/format/internal/lines"
)

var (
	errTag       = errors.New("a tag is not name=value")
	errField     = errors.New("the line lacks fields, as name=value with commas between, after its measurement and tags")
	errOpenQuote = errors.New("a quote is never closed")
	errTime      = errors.New("the line has more after its fields than a time in digits")
)

// The fields of every point, which outrank any tag or field of the same name.
var measurement, time = []byte("measurement"), []byte("time")

// Read appends the tags and fields of a point.
func Read(pairs []lines.Pair, line []byte) (_ []lines.Pair, err error) {
	start := skipSpaces(line, 0)
	if start < len(line) && line[start] == '#' {
		return nil, lines.ErrHeader
	}
	first := readText(line, start, false)
	first.Name = measurement
	at := first.End
	for at < len(line) && line[at] == ',' {
		name, start := readName(line, at+1)
		tag := readText(line, start, false)
		if name == nil || tag.End == start {
			return nil, errTag
		}
		tag.Name = name
		pairs, at = append(pairs, tag), tag.End
	}
	if first.End == start {
		return nil, errField
	}
	for at = skipSpaces(line, at); ; at++ {
		name, start := readName(line, at)
		if name == nil || start == len(line) {
			return nil, errField
		}
		var field lines.Pair
		if field, at, err = readValue(line, start); err != nil {
			return nil, err
		}
		field.Name = name
		if pairs = append(pairs, field); at == len(line) || line[at] != ',' {
			break
		}
	}
	pairs = append(pairs, first)
	start = skipSpaces(line, at)
	if start == len(line) {
		return pairs, nil
	}
	end := logtext.WordEnd(line, start)
	if start == at || !logtext.IsDecimal(line[start:end]) || skipSpaces(line, end) < len(line) {
		return nil, errTime
	}
	return append(pairs, lines.Pair{Name: time, Start: start, End: end}), nil
}

func skipSpaces(line []byte, at int) int {
	for at < len(line) && line[at] == ' ' {
		at++
	}
	return at
}

var special = [256]bool{',': true, ' ': true, '=': true, '\\': true}

// readText reads up to a comma or space that is not escaped, or in a name an equals sign.
func readText(line []byte, start int, isName bool) lines.Pair {
	p := lines.Pair{Start: start}
	at := start
	for ; at < len(line); at++ {
		c := line[at]
		if !special[c] {
			continue
		}
		if c == '\\' { // it escapes no backslash, so Windows paths are written as they are
			if at+1 < len(line) && line[at+1] != '\\' {
				at, p.Decode = at+1, unescapeText
			}
		} else if c != '=' || isName {
			break
		}
	}
	p.End = min(at, len(line))
	return p
}

// readName returns the name before an equals sign, or nil, and where its value starts.
func readName(line []byte, start int) (name []byte, value int) {
	p := readText(line, start, true)
	if p.End <= start || p.End == len(line) || line[p.End] != '=' {
		return nil, p.End
	}
	if name = line[start:p.End]; p.Decode != nil {
		name = p.Decode(nil, name)
	}
	return name, p.End + 1
}

func readValue(line []byte, start int) (p lines.Pair, end int, err error) {
	if line[start] == '"' {
		closing := logtext.IndexQuote(line, start+1)
		if closing == len(line) {
			return p, 0, errOpenQuote
		}
		if p.Start, p.End = start+1, closing; bytes.IndexByte(line[start:closing], '\\') >= 0 {
			p.Decode = unescapeString
		}
		return p, closing + 1, nil
	}
	p = readText(line, start, false)
	end, word := p.End, line[start:p.End]
	switch n := len(word); {
	case n > 1 && (word[n-1] == 'i' || word[n-1] == 'u') && logtext.IsDecimal(word[:n-1]):
		p.End--
	case logtext.IsDecimal(word):
	case slices.Contains([]string{"t", "T", "true", "True", "TRUE", "f", "F", "false", "False", "FALSE"}, string(word)):
		p.Decode = appendTruth
	default:
		if _, err := strconv.ParseFloat(string(word), 64); err != nil {
			return p, 0, fmt.Errorf("the field value %.40q is not a number, true, false or text in quotes", word)
		}
	}
	return p, end, nil
}

func appendTruth(dst, word []byte) []byte { return strconv.AppendBool(dst, word[0]|0x20 == 't') }

func unescapeText(dst, text []byte) []byte   { return unescape(dst, text, `, =`) }
func unescapeString(dst, text []byte) []byte { return unescape(dst, text, `"\`) }

// unescape drops the backslash before any of some bytes.
func unescape(dst, text []byte, escaped string) []byte {
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && strings.IndexByte(escaped, text[i+1]) >= 0 {
			i++
		}
		dst = append(dst, text[i])
	}
	return dst
}

// Fits is stricter than Read: a word and one pair is more likely logfmt, unless a time follows.
func Fits(line []byte) bool {
	if bytes.IndexByte(line, '=') < 0 {
		return false
	}
	pairs, err := Read(nil, line)
	if err != nil || len(pairs) < 3 {
		return false
	}
	name := readText(line, skipSpaces(line, 0), false)
	last := pairs[len(pairs)-1]
	const epochDigits = 19 // of nanoseconds: logfmt may well have a level before its one pair, and seconds after it
	return !bytes.ContainsAny(line[name.Start:name.End], "=\"\t{") && (len(pairs) > 3 || !bytes.Equal(last.Name, time) || last.End-last.Start >= epochDigits)
}
