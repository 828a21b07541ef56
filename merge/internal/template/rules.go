package template

import (
	"bytes"
	"strings"
)

// A gapped message has one word taken out and put last: the text before the word, a zero
// byte, the text after it, a zero byte, and the word. In sorted order, messages that agree
// round the word are together, and within those, the ones that agree for longer.
type gapped struct {
	key                 []byte
	before, after, word []byte
}

func appendGapped(dst, message []byte, place int) []byte {
	start, end := wordAt(message, place)
	dst = append(append(dst, message[:start]...), 0)
	dst = append(append(dst, message[end:]...), 0)
	return append(dst, message[start:end]...)
}

func readGapped(key []byte) gapped {
	first := bytes.IndexByte(key, 0)
	second := first + 1 + bytes.IndexByte(key[first+1:], 0)
	return gapped{key, key[:first], key[first+1 : second], key[second+1:]}
}

// A rule says when the word in the gap is a value: when enough variants of it are found
// in the same context. The less the messages have to agree in, the more it takes.
type rule struct {
	// context returns the start of its key that a message must share with the others.
	context func(gapped) []byte

	// applies says whether the context has enough fixed words to tell one kind of message.
	applies func(gapped) bool

	variants int

	// A last resort counts no word that an earlier rule has found to be a value. Otherwise a
	// thousand names in "user ann left" would also take the second word of "user quota exceeded".
	lastResort bool
}

// fewVariants is what it takes where all else agrees. Up to three are more often
// a choice of words, such as closed, reset and refused, than a value.
const fewVariants = 4

// unitVariants is what it takes for a unit, which changes with the size of its value.
const unitVariants = 2

var rules = [...]rule{
	{context: wholeContext, applies: followsValueAsUnit, variants: unitVariants},
	{
		context:  wholeContext,
		applies:  func(g gapped) bool { return hasFixedWords(g.before, 1) || hasFixedWords(g.after, 2) },
		variants: fewVariants,
	},
	{ // for a value that has another further on, as in "user ann joined team red"
		context:  func(g gapped) []byte { return g.key[:len(g.before)+1+len(upToNextWord(g))+1] },
		applies:  func(g gapped) bool { return hasFixedWords(g.before, 1) || hasFixedWords(upToNextWord(g), 1) },
		variants: 32,
	},
	{ // for a value that has another next to it, as in "user Ann Smith left"
		context:    func(g gapped) []byte { return g.key[:len(g.before)+1] },
		applies:    func(g gapped) bool { return hasFixedWords(g.before, 1) },
		variants:   1000,
		lastResort: true,
	},
}

func wholeContext(g gapped) []byte { return g.key[:len(g.key)-len(g.word)] }

// upToNextWord returns the text after the gap, as far as the end of its first word.
func upToNextWord(g gapped) []byte {
	_, end := nextWord(g.after, 0)
	return g.after[:end]
}

func followsValueAsUnit(g gapped) bool {
	return hasSuffix(g.before, string(value)+" ") && isUnit(g.word)
}

func isUnit(word []byte) bool { return units[string(bytes.TrimSuffix(word, []byte(".")))] }

var units = func() map[string]bool {
	units := map[string]bool{}
	for unit := range strings.FieldsSeq(`B kB KB MB GB TB KiB MiB GiB TiB byte bytes ns us µs ms s sec secs
		second seconds min mins minute minutes h hour hours day days AM PM`) {
		units[unit] = true
	}
	return units
}()
