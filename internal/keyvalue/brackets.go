package keyvalue

import (
	"bytes"

	"github.com/rowfold/rowfold/internal/logtext"
)

// This file reads the brackets round pairs, as in "Payment(id=1, currency=EUR)", and round remarks, as in "status=sent (250 OK)".

// nesting is what each byte adds to the depth of brackets.
var nesting = [256]int8{'(': 1, '[': 1, '{': 1, ')': -1, ']': -1, '}': -1}

// afterOpener returns the position after the last opening bracket of a key, or else zero.
func afterOpener(key []byte) int {
	n := len(key)
	for n > 0 && nesting[key[n-1]] <= 0 {
		n--
	}
	return n
}

// RemarkEnd returns the end of the remark in parentheses that starts at a position, or else that position.
func RemarkEnd(text []byte, at int) int {
	if at == len(text) || text[at] != '(' {
		return at
	}
	depth := 0
	for i := at; i < len(text); i++ {
		switch text[i] {
		case '(':
			depth++
		case ')':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return at
}

// readRemarks reads each remark that follows the first pair as a record of its own, and marks its words.
func (r *Record) readRemarks(line []byte) {
	for i := r.nextPair(0) + 1; i < len(r.Pairs); {
		start := int(r.Pairs[i].KeyStart)
		if line[start] != '(' {
			i++
			continue
		}
		end, first := RemarkEnd(line, start), i
		if end == start || !endsWord(line, end, separators) {
			return
		}
		for i < len(r.Pairs) && int(r.Pairs[i].KeyStart) < end {
			i++
		}
		remark := Record{r.Pairs[first:i]}
		remark.endValues(line)
		for n := range remark.Pairs {
			remark.Pairs[n].inRemark = true
		}
	}
}

// endsWord says whether only some marks are left of the word at a position.
func endsWord(line []byte, at int, marks string) bool {
	return len(bytes.TrimLeft(line[at:endOfWord(line, at)], marks)) == 0
}

// adjoinedEnd returns where the pair at a position ends if it is in brackets and another
// follows with no space, as in "[a=1][b=2]", or else the length of the line.
func adjoinedEnd(line []byte, at int) int {
	start, ok := valueStart(line, at)
	if !ok || line[at] == '"' || line[start] == '"' || line[start] == '\'' || afterOpener(line[at:start]) == 0 {
		return len(line)
	}
	end, depth := start, 0
	for ; depth >= 0 && end < len(line) && !logtext.IsSpace(line[end]); end++ {
		depth += int(nesting[line[end]])
	}
	if _, ok := valueStart(line, end); depth >= 0 || !ok || nesting[line[end]] <= 0 {
		return len(line)
	}
	return end
}

// trimBrackets takes the brackets round pairs off the first key and the last value or flag.
// Unless commas separate the pairs, a closing bracket counts only at the end of a word.
func (r *Record) trimBrackets(line []byte, hasCommas bool) {
	if bytes.IndexByte(line, '(') < 0 && bytes.IndexByte(line, '[') < 0 && bytes.IndexByte(line, '{') < 0 { // quicker than ContainsAny
		return
	}
	depth, at, isAmongPairs := 0, uint32(0), false
	for i := range r.Pairs {
		p := &r.Pairs[i]
		if p.IsBare() && !isAmongPairs {
			continue
		}
		for ; at < p.Start; at++ {
			depth = max(depth+int(nesting[line[at]]), 0)
		}
		key := line[p.KeyStart:p.KeyEnd]
		if n := afterOpener(key); n > 0 && n < len(key) && !p.IsBare() && line[p.KeyEnd] == '=' &&
			!bytes.ContainsAny(key[n:], closers) && !bytes.ContainsAny(key, separators+`|"?&<`) {
			p.KeyStart, p.opens, isAmongPairs = p.KeyStart+uint32(n), true, true
		}
		if p.Quoted {
			at = p.End
		}
		if p.Quoted || depth == 0 {
			continue
		}
		end := p.Start + uint32(unopened(line[p.Start:p.End]))
		switch {
		case end == p.End || !hasCommas && !endsWord(line[:p.End], int(end), closers+separators+":."):
		case !p.IsBare():
			p.End, p.WordsEnd = end, end
		case end > p.Start:
			p.KeyEnd, p.End = end, end
		}
	}
}
