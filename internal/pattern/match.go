package pattern

import (
	"bytes"
	"regexp/syntax"
	"unicode/utf8"
)

// An outcome is what steps make of a text.
type outcome uint8

const (
	failed outcome = iota
	matched
	unsure // regexp must decide
)

// The limits past which a text is left to regexp.
const (
	workPerByte = 16
	workPerText = 256
	maxDepth    = 1000 // of choices that are open at once
)

// A chain is the steps of a pattern, and the state of matching them in one text.
// Choices are tried in order of preference, which gives regexp's leftmost-first match.
type chain struct {
	start    *step
	anchored bool
	prefix   []byte // of every match

	text   []byte
	slots  []int // the edges of the groups, and a spare
	budget int   // of bytes and attempts
}

func (c *chain) match() []int { return c.slots[:len(c.slots)-1] }

// find looks for the leftmost match. A nil chain is unsure of everything.
func (c *chain) find(text []byte) outcome {
	if c == nil {
		return unsure
	}
	c.text, c.budget = text, workPerText+workPerByte*len(text)
	return c.search(0)
}

// search looks for the leftmost match that starts at pos or later.
func (c *chain) search(pos int) outcome {
	for i := range c.slots {
		c.slots[i] = -1
	}
	text, start := c.text, c.start
	if c.anchored {
		c.slots[0] = pos
		return c.follow(start, pos, 0)
	}
	for ; pos <= len(text); pos++ {
		if c.prefix != nil {
			skipped := bytes.Index(text[pos:], c.prefix)
			if skipped < 0 {
				return failed
			}
			pos += skipped
		}
		for first := start.first; pos < len(text) && !first[text[pos]]; {
			pos++
		}
		c.slots[0] = pos
		if result := c.try(start, pos, 0); result != failed {
			return result
		}
		if start.max == unbounded { // a later start in the same run could only end where this one could
			pos = start.class.skip(text, pos)
		}
	}
	return failed
}

// try is follow for a position that is one of several to choose from.
func (c *chain) try(s *step, pos, depth int) outcome {
	if pos < len(c.text) {
		if b := c.text[pos]; !s.first[b] {
			return failed
		} else if !utf8.RuneStart(b) {
			return unsure
		}
	}
	c.budget--
	if c.budget < 0 || depth > maxDepth {
		return unsure
	}
	return c.follow(s, pos, depth+1)
}

// follow matches the steps from s on at pos.
func (c *chain) follow(s *step, pos, depth int) outcome {
	text, slots := c.text, c.slots
	for ; ; s = s.next {
		slots[s.save] = pos
		switch s.op {
		case opPass:
		case opLiteral:
			end := pos + len(s.literal)
			if end > len(text) {
				return failed
			}
			for i, b := range text[pos:end] {
				if b != s.literal[i] {
					c.budget -= i
					return failed
				}
			}
			pos = end
		case opRun, opGreedy, opLazy:
			end := s.class.skip(text[:min(len(text), pos+s.max)], pos)
			c.budget -= end - pos
			switch {
			case s.class.asciiOnly && end-pos < s.max && end < len(text) && text[end] >= utf8.RuneSelf:
				return unsure
			case end-pos < s.min:
				return failed
			case s.op != opRun:
				return c.tryEnds(s, pos+s.min, end, depth)
			}
			pos = end
		case opAssert:
			if !holds(s.assert, text, pos) {
				return failed
			}
		case opFork:
			if result := c.try(s.next, pos, depth); result != failed {
				return result
			}
			return c.try(s.other, pos, depth)
		case opSaveUndo:
			old := slots[s.undo]
			slots[s.undo] = pos
			result := c.follow(s.next, pos, depth+1)
			if result == failed {
				slots[s.undo] = old
			}
			return result
		case opMatch:
			slots[1] = pos
			return matched
		}
	}
}

// tryEnds tries the rest of the chain after each end that the run s could have.
func (c *chain) tryEnds(s *step, shortest, longest, depth int) outcome {
	end, direction := longest, -1
	if s.op == opLazy {
		end, direction = shortest, 1
	}
	text, first := c.text, s.next.first
	for range longest - shortest + 1 {
		if end == len(text) || first[text[end]] {
			if result := c.try(s.next, end, depth); result != failed {
				return result
			}
		}
		end += direction
	}
	return failed
}

// holds checks an assertion. Words and lines are made by ASCII alone, so bytes will do for characters.
func holds(assert syntax.EmptyOp, text []byte, pos int) bool {
	switch assert {
	case syntax.EmptyBeginText:
		return pos == 0
	case syntax.EmptyEndText:
		return pos == len(text)
	}
	before, after := rune(-1), rune(-1)
	if pos > 0 {
		before = rune(text[pos-1])
	}
	if pos < len(text) {
		after = rune(text[pos])
	}
	return syntax.EmptyOpContext(before, after)&assert != 0
}
