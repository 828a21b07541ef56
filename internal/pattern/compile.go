package pattern

import (
	"math"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// An op is what a step does.
type op uint8

const (
	opPass     op = iota // nothing but note its position
	opLiteral            // take literal
	opRun                // take all that it can of class, and never give any back
	opGreedy             // the same, but give bytes back until the rest matches
	opLazy               // take as little of class as lets the rest match
	opFork               // try next, and then other
	opSaveUndo           // note the position in undo, unless the rest fails
	opAssert             // check what lies on both sides
	opMatch
)

// A step is one link of a chain.
type step struct {
	op     op
	assert syntax.EmptyOp
	save   int // the slot that notes where the step starts; the spare one if no group wants it
	undo   int

	literal  string
	class    *class
	min, max int

	next, other *step
	first       *byteSet // the bytes that can start a match from here; see starters
}

const (
	unbounded = math.MaxInt / 2
	maxSteps  = 500
)

// A compiler builds steps from the last to the first, so that each knows its next.
type compiler struct {
	steps     []*step
	spareSlot int
	optional  int // how many choices or repeats enclose the current node
	refused   bool
}

// newChain compiles a pattern, or returns nil if it is not of a kind that steps can match.
func newChain(tree *syntax.Regexp, groups int) *chain {
	c := compiler{spareSlot: 2 * (groups + 1)}
	start := c.compile(tree, c.add(step{op: opMatch}))
	if c.refused {
		return nil
	}
	for _, s := range c.steps {
		if s.op == opGreedy && !s.mayGiveBack() {
			s.op = opRun
		}
	}
	for _, s := range c.steps {
		s.starters()
	}
	m := &chain{start: start, slots: make([]int, c.spareSlot+1)}
	m.anchored = start.op == opAssert && start.assert == syntax.EmptyBeginText
	if start.op == opLiteral {
		m.prefix = []byte(start.literal)
	}
	return m
}

func (c *compiler) add(s step) *step {
	s.save = c.spareSlot
	c.steps = append(c.steps, &s)
	c.refused = c.refused || len(c.steps) > maxSteps
	return &s
}

var assertions = [...]syntax.EmptyOp{
	syntax.OpBeginLine: syntax.EmptyBeginLine, syntax.OpEndLine: syntax.EmptyEndLine,
	syntax.OpBeginText: syntax.EmptyBeginText, syntax.OpEndText: syntax.EmptyEndText,
	syntax.OpWordBoundary: syntax.EmptyWordBoundary, syntax.OpNoWordBoundary: syntax.EmptyNoWordBoundary,
}

// compile returns the first of the steps that match re and then go on to next.
func (c *compiler) compile(re *syntax.Regexp, next *step) *step {
	if c.refused {
		return next
	}
	switch re.Op {
	case syntax.OpEmptyMatch:
		return next
	case syntax.OpLiteral:
		return c.literal(re, next)
	case syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return c.repeat(re, 1, 1, false, next)
	case syntax.OpBeginLine, syntax.OpEndLine, syntax.OpBeginText, syntax.OpEndText, syntax.OpWordBoundary, syntax.OpNoWordBoundary:
		return c.add(step{op: opAssert, assert: assertions[re.Op], next: next})
	case syntax.OpCapture:
		return c.save(2*re.Cap, c.compile(re.Sub[0], c.save(2*re.Cap+1, next)))
	case syntax.OpConcat:
		for _, sub := range slices.Backward(re.Sub) {
			next = c.compile(sub, next)
		}
		return next
	case syntax.OpAlternate:
		return c.alternate(re.Sub, next)
	case syntax.OpStar, syntax.OpPlus, syntax.OpQuest, syntax.OpRepeat:
		least, most := bounds(re)
		return c.repeat(re.Sub[0], least, most, re.Flags&syntax.NonGreedy != 0, next)
	}
	c.refused = true
	return next
}

func bounds(repeat *syntax.Regexp) (least, most int) {
	switch {
	case repeat.Op == syntax.OpStar:
		return 0, unbounded
	case repeat.Op == syntax.OpPlus:
		return 1, unbounded
	case repeat.Op == syntax.OpQuest:
		return 0, 1
	case repeat.Max < 0:
		return repeat.Min, unbounded
	}
	return repeat.Min, repeat.Max
}

// save notes a group's edge. Every match passes the edges that are not optional, so
// what a failed attempt left there needs no undoing, and the next step can note them.
func (c *compiler) save(slot int, next *step) *step {
	if c.optional > 0 {
		return c.add(step{op: opSaveUndo, undo: slot, next: next})
	}
	noting := step{op: opPass, next: next}
	if next.save == c.spareSlot {
		noting = *next // a copy, as a loop may lead back to the original
	}
	s := c.add(noting)
	s.save = slot
	return s
}

func (c *compiler) literal(re *syntax.Regexp, next *step) *step {
	// U+FFFD also matches any byte that is not UTF-8, and a surrogate has no bytes.
	isOdd := func(r rune) bool { return r == utf8.RuneError || !utf8.ValidRune(r) }
	if re.Flags&syntax.FoldCase == 0 && !slices.ContainsFunc(re.Rune, isOdd) {
		return c.add(step{op: opLiteral, literal: string(re.Rune), next: next})
	}
	for _, r := range slices.Backward(re.Rune) {
		next = c.run(casesOf(r, re.Flags), 1, 1, false, next)
	}
	return next
}

func (c *compiler) run(ranges []rune, least, most int, lazy bool, next *step) *step {
	s := step{op: opGreedy, class: newClass(ranges, least > 1 || most != unbounded), min: least, max: most, next: next}
	if lazy && least < most {
		s.op = opLazy
	}
	return c.add(s)
}

func (c *compiler) alternate(choices []*syntax.Regexp, next *step) *step {
	c.optional++
	rest := c.compile(choices[len(choices)-1], next)
	for _, choice := range slices.Backward(choices[:len(choices)-1]) {
		rest = c.add(step{op: opFork, next: c.compile(choice, next), other: rest})
	}
	c.optional--
	return rest
}

func (c *compiler) repeat(re *syntax.Regexp, least, most int, lazy bool, next *step) *step {
	if ranges, ok := rangesOf(re); ok {
		return c.run(ranges, least, most, lazy, next)
	}
	if most > 1 && mayBeEmpty(re) { // regexp has rules of its own for repeating nothing
		c.refused = true
		return next
	}
	offer := func(fork, more *step) {
		fork.next, fork.other = more, next
		if lazy {
			fork.next, fork.other = next, more
		}
	}
	c.optional++
	rest := next
	if most == unbounded {
		rest = c.add(step{op: opFork})
		offer(rest, c.compile(re, rest))
	} else {
		for i := least; i < most && !c.refused; i++ {
			fork := c.add(step{op: opFork})
			offer(fork, c.compile(re, rest))
			rest = fork
		}
	}
	for range least {
		rest = c.compile(re, rest)
	}
	c.optional--
	return rest
}

// mayBeEmpty says whether re can match without taking a character.
func mayBeEmpty(re *syntax.Regexp) bool {
	switch re.Op {
	case syntax.OpLiteral, syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return false
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		return !slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return !mayBeEmpty(sub) })
	case syntax.OpAlternate:
		return slices.ContainsFunc(re.Sub, mayBeEmpty)
	case syntax.OpRepeat:
		return re.Min == 0 || mayBeEmpty(re.Sub[0])
	}
	return true
}

// mayGiveBack says whether the rest could match after a shorter run, and not after the longest.
func (s *step) mayGiveBack() bool {
	rest := s.next
	for rest.op == opPass || rest.op == opSaveUndo {
		rest = rest.next
	}
	return s.min < s.max && rest.op != opMatch && s.class.has.overlaps(rest.starters())
}

// starters returns a set with every byte at which a match from s could succeed.
// It says nothing of the end of the text. The recursion ends because every loop takes a byte.
func (s *step) starters() *byteSet {
	if s.first != nil {
		return s.first
	}
	s.first = new(byteSet)
	include := func(set *byteSet) {
		for b, has := range set {
			s.first[b] = s.first[b] || has
		}
	}
	switch {
	case s.op == opMatch:
		s.first.add(0, 0xff)
	case s.op == opLiteral:
		s.first[s.literal[0]] = true
	case s.op == opFork:
		include(s.next.starters())
		include(s.other.starters())
	case s.class != nil:
		include(&s.class.has)
		if s.class.asciiOnly {
			s.first.add(utf8.RuneSelf, 0xff)
		}
		if s.min == 0 {
			include(s.next.starters())
		}
	case s.assert != syntax.EmptyEndText:
		include(s.next.starters())
	}
	return s.first
}
