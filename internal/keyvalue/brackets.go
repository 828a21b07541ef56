package keyvalue

import (
	"bytes"
	"strings"
)

// This file reads the brackets round pairs, as in "Payment(id=1, currency=EUR)", and round remarks, as in "status=sent (250 OK)".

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

// trimBrackets takes the brackets round pairs off the first key and the last value.
// Only parentheses count, unless commas separate the pairs.
func (r *Record) trimBrackets(line []byte, hasCommas bool) {
	opening, closing := "(", ")"
	if hasCommas {
		opening, closing = openers, closers
	}
	if !bytes.ContainsAny(line, opening) {
		return
	}
	depth, at := 0, uint32(0)
	for i := range r.Pairs {
		p := &r.Pairs[i]
		if p.IsBare() {
			continue
		}
		for ; at < p.Start; at++ {
			if strings.IndexByte(opening, line[at]) >= 0 {
				depth++
			} else if depth > 0 && strings.IndexByte(closing, line[at]) >= 0 {
				depth--
			}
		}
		key := line[p.KeyStart:p.KeyEnd]
		if n := bytes.LastIndexAny(key, opening) + 1; n > 0 && n < len(key) && line[p.KeyEnd] == '=' && !bytes.ContainsAny(key, closers+separators+`|"?&<`) {
			p.KeyStart, p.opens = p.KeyStart+uint32(n), true
		}
		if p.Quoted {
			at = p.End
		} else if end := p.Start + uint32(unopened(line[p.Start:p.End])); depth > 0 && end < p.End &&
			(hasCommas || line[end] == ')' && endsWord(line, int(end), ")"+separators)) {
			p.End, p.WordsEnd = end, end
		}
	}
}
