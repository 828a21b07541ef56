// Package prometheus reads the text exposition format of Prometheus, and OpenMetrics:
//
//	name{label="value",...} value time
package prometheus

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/rowfold/rowfold/internal/logtext"
	"github.com/rowfold/rowfold/reader/internal/format/internal/lines"
)

var (
	errName   = errors.New("the line does not start with the name of a metric")
	errLabels = errors.New(`the line's labels are not {name="value",...}`)
	errAfter  = errors.New("the line has more after its value than a time")
)

// The fields of every sample. A label with one of their names is labels.name and so on.
var name, value, time = []byte("name"), []byte("value"), []byte("time")

// Read appends the fields of a sample.
func Read(pairs []lines.Pair, line []byte) (_ []lines.Pair, err error) {
	start := skipBlanks(line, 0)
	if start < len(line) && line[start] == '#' {
		return nil, lines.ErrHeader
	}
	end := nameEnd(line, start)
	pairs = append(pairs, lines.Pair{Name: name, Start: start, End: end})
	metric, at := len(pairs)-1, skipBlanks(line, end)
	if at < len(line) && line[at] == '{' {
		if pairs, at, err = readLabels(pairs, line, at+1); err != nil {
			return nil, err
		}
	} else if at == end {
		return nil, errName
	}
	if pairs[metric].Start == pairs[metric].End {
		return nil, errName
	}
	at = skipBlanks(line, at)
	if end = wordEnd(line, at); !isNumber(line[at:end]) {
		return nil, fmt.Errorf("the sample's value is %.40q, which is not a number", line[at:end])
	}
	pairs = append(pairs, lines.Pair{Name: value, Start: at, End: end})
	if at = skipBlanks(line, end); at < len(line) && line[at] != '#' {
		if end = wordEnd(line, at); !isNumber(line[at:end]) {
			return nil, errAfter
		}
		pairs, at = append(pairs, lines.Pair{Name: time, Start: at, End: end}), skipBlanks(line, end)
	}
	if at < len(line) && line[at] != '#' { // an exemplar starts so
		return nil, errAfter
	}
	return pairs, nil
}

// readLabels reads on past the closing brace. The last of pairs is the metric's name,
// which may be among the labels, in quotes.
func readLabels(pairs []lines.Pair, line []byte, at int) (_ []lines.Pair, end int, err error) {
	metric := len(pairs) - 1
	for {
		if at = skipBlanks(line, at); at < len(line) && line[at] == '}' {
			return pairs, at + 1, nil
		}
		label := lines.Pair{Start: at, End: nameEnd(line, at)}
		quoted := at < len(line) && line[at] == '"'
		if at = label.End; quoted {
			label, at = readQuoted(line, at)
		}
		switch at = skipBlanks(line, at); {
		case at == len(line) || label.Start == label.End:
			return nil, 0, errLabels
		case line[at] == '=':
			if at = skipBlanks(line, at+1); at == len(line) || line[at] != '"' {
				return nil, 0, errLabels
			}
			var p lines.Pair
			p, at = readQuoted(line, at)
			p.Name = labelName(line[label.Start:label.End])
			pairs = append(pairs, p)
		case quoted && pairs[metric].Start == pairs[metric].End:
			pairs[metric] = label
			pairs[metric].Name = name
		default:
			return nil, 0, errLabels
		}
		if at = skipBlanks(line, at); at < len(line) && line[at] == ',' {
			at++
		} else if at == len(line) || line[at] != '}' {
			return nil, 0, errLabels
		}
	}
}

func labelName(label []byte) []byte {
	switch string(label) {
	case "name", "value", "time":
		return slices.Concat([]byte("labels."), label)
	}
	return label
}

// readQuoted returns the text that opens at a position, and where it ends: len(line) if it never does.
func readQuoted(line []byte, opening int) (p lines.Pair, end int) {
	p.Start = opening + 1
	for end = p.Start; end < len(line) && line[end] != '"'; end++ {
		if line[end] == '\\' {
			end, p.Decode = end+1, unescape
		}
	}
	p.End = min(end, len(line))
	return p, min(end+1, len(line))
}

// unescape undoes the format's three escapes. Any other backslash stays.
func unescape(dst, text []byte) []byte {
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == '\\' && i+1 < len(text) {
			switch text[i+1] {
			case 'n':
				c, i = '\n', i+1
			case '"', '\\':
				c, i = text[i+1], i+1
			}
		}
		dst = append(dst, c)
	}
	return dst
}

func nameEnd(line []byte, start int) int {
	at := start
	for at < len(line) && (line[at]|0x20-'a' < 26 || line[at] == '_' || line[at] == ':' || at > start && line[at]-'0' < 10) {
		at++
	}
	return at
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' }

func skipBlanks(line []byte, at int) int {
	for at < len(line) && isBlank(line[at]) {
		at++
	}
	return at
}

func wordEnd(line []byte, at int) int {
	for at < len(line) && !isBlank(line[at]) {
		at++
	}
	return at
}

func isNumber(word []byte) bool {
	if logtext.IsDecimal(word) {
		return true
	}
	_, err := strconv.ParseFloat(string(word), 64)
	return err == nil
}

// Fits says whether a line proves the format: a sample with labels, or the comment that gives a type.
func Fits(line []byte) bool {
	if bytes.HasPrefix(line, []byte("# TYPE ")) || bytes.HasPrefix(line, []byte("# HELP ")) {
		return nameEnd(line, len("# TYPE ")) > len("# TYPE ")
	}
	if !bytes.Contains(line, []byte(`="`)) {
		return false
	}
	_, err := Read(nil, line)
	return err == nil
}
