// Package pattern matches regular expressions exactly as package regexp does, and
// for most of them many times faster and without allocating.
//
// Most patterns are chains of literals and runs of character classes, with a
// choice here and there. Those run as a short list of steps that work on bytes and
// seldom back up. A text goes to regexp if the steps would have to count or tell
// apart characters beyond ASCII, or if they back up too much, so the time taken
// stays linear in the text.
package pattern

import (
	"regexp"
	"regexp/syntax"
	"unicode/utf8"
)

// A Pattern is a compiled regular expression. It holds the state of a match, so
// it belongs to one goroutine.
type Pattern struct {
	general *regexp.Regexp
	chain   *chain // nil if regexp must do all the work
	all     []int
}

// Compile parses a regular expression. Its errors are those of [regexp.Compile].
func Compile(source string) (*Pattern, error) {
	general, err := regexp.Compile(source)
	if err != nil {
		return nil, err
	}
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		return nil, err
	}
	return &Pattern{general: general, chain: newChain(tree, general.NumSubexp())}, nil
}

// Names returns the name of each group, or "" if it has none. Group 0 is the whole match.
func (p *Pattern) Names() []string { return p.general.SubexpNames() }

// Match says whether the pattern matches somewhere in text.
func (p *Pattern) Match(text []byte) bool {
	if result := p.chain.find(text); result != unsure {
		return result == matched
	}
	return p.general.Match(text)
}

// Find returns the leftmost match, or nil. Group i is text[match[2*i]:match[2*i+1]],
// and both are -1 if it took no part. The result is valid until the next call.
func (p *Pattern) Find(text []byte) (match []int) {
	switch p.chain.find(text) {
	case matched:
		return p.chain.match()
	case failed:
		return nil
	}
	return p.general.FindSubmatchIndex(text)
}

// findAll returns every match, end to end, as [regexp.Regexp.FindAllSubmatchIndex] finds them.
// It stops at one more than maxMatches.
func (p *Pattern) findAll(text []byte) []int {
	p.all = p.all[:0]
	result := p.chain.find(text)
	for previousEnd := -1; result == matched; {
		match := p.chain.match()
		start, end := match[0], match[1]
		if end > previousEnd { // an empty match straight after another does not count
			p.all = append(p.all, match...)
		}
		if end == len(text) || len(p.all) > maxMatches*len(match) {
			return p.all
		}
		previousEnd = end
		if start == end {
			_, size := utf8.DecodeRune(text[end:])
			end += size
		}
		result = p.chain.search(end)
	}
	if result == unsure {
		p.all = p.all[:0]
		for _, match := range p.general.FindAllSubmatchIndex(text, maxMatches+1) {
			p.all = append(p.all, match...)
		}
	}
	return p.all
}
