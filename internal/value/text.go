package value

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"
	"sync"

	"github.com/rowfold/rowfold/internal/token"
)

// Text has one order, that of its bytes. But readers see others in it: ORD-100 comes after ORD-50,
// and April after March. Those never give an answer here. They only show when bytes would mislead.

// CompareText orders two texts by their bytes, unless a reader might well expect another order.
func CompareText(a, b []byte) (int, error) {
	order, hasNumbers := compareNumbered(a, b)
	if hasNumbers && order != bytes.Compare(a, b) {
		return 0, fmt.Errorf("%s and %s are in one order as text and in another by their numbers: %s, or test the spelling with ~", token.Quote(a), token.Quote(b), numberAdvice)
	}
	if scale := scaleAgainst(a, b); scale != "" {
		return 0, fmt.Errorf("%s and %s are in one order as text and in another as %s: list those that are wanted with in ('...', '...'), or test the spelling with ~", token.Quote(a), token.Quote(b), scale)
	}
	return order, nil
}

const numberAdvice = `extract(x, '\d+') + 0 gives the number`

// compareNumbered is bytes.Compare, but that runs of digits go by their value. It also says whether it met any.
func compareNumbered(a, b []byte) (order int, hasNumbers bool) {
	for len(a) > 0 && len(b) > 0 {
		if !token.IsDigit(a[0]) || !token.IsDigit(b[0]) {
			if a[0] != b[0] {
				return cmp.Compare(a[0], b[0]), hasNumbers
			}
			a, b = a[1:], b[1:]
			continue
		}
		i, j := token.LeadingDigits(a), token.LeadingDigits(b)
		x, y := bytes.TrimLeft(a[:i], "0"), bytes.TrimLeft(b[:j], "0")
		if order := cmp.Or(cmp.Compare(len(x), len(y)), bytes.Compare(x, y)); order != 0 {
			return order, true
		}
		a, b, hasNumbers = a[i:], b[j:], true
	}
	return cmp.Compare(len(a), len(b)), hasNumbers
}

// scales lists words that are commonly ranked, from the least. A bar parts those of one rank, and
// an underscore stands for a space or a hyphen too. Levels are not here, as they do give answers.
var scales = []struct{ name, words string }{
	{"months", "jan|january feb|february mar|march apr|april may jun|june jul|july aug|august sep|sept|september oct|october nov|november dec|december"},
	{"days of the week", weekdays + " sun|sunday"},
	{"days of the week", "sun|sunday " + weekdays},
	{"seasons", "spring summer autumn|fall winter"},
	{"parts of the day", "morning noon|midday afternoon evening night"},
	{"periods", "hourly daily weekly monthly quarterly yearly|annual|annually"},
	{"priorities", "trivial|negligible|lowest|very_low low|minor medium|med|mid|moderate|normal high|major|important highest|very_high|urgent|severe critical blocker"},
	{"sizes", "xxs xs s m l xl xxl|2xl xxxl|3xl"},
	{"sizes", "nano micro tiny|extra_small|x_small small medium large|big xlarge|x_large|extra_large|huge"},
	{"tiers", "bronze silver gold platinum diamond"},
	{"tiers", "free basic|starter standard plus pro|professional|premium business enterprise"},
	{"ratings", "terrible|very_poor|very_bad poor|bad fair|average|ok good very_good|great excellent"},
	{"ratings", "strongly_disagree disagree neutral agree strongly_agree"},
	{"ratings", "very_dissatisfied dissatisfied neutral satisfied very_satisfied"},
	{"frequencies", "never rarely|seldom sometimes often usually always"},
	{"difficulties", "easy medium|moderate hard|difficult"},
	{"grades of skill", "beginner|novice|intern junior intermediate|mid advanced|senior expert|lead|staff principal"},
	{"numbers", "zero one|first two|second three|third four|fourth five|fifth six|sixth seven|seventh eight|eighth nine|ninth ten|tenth"},
}

const weekdays = "mon|monday tue|tues|tuesday wed|wednesday thu|thur|thurs|thursday fri|friday sat|saturday"

// A rank is a word's place on one of the scales.
type rank struct{ scale, place int }

// A rankTable has the places of each word on the scales that have it.
type rankTable struct {
	byWord  map[string][]rank
	lengths [32][32]uint32 // a bit for each that a word has, by the low bits of its first and last byte
}

var ranks = sync.OnceValue(func() *rankTable {
	t := &rankTable{byWord: map[string][]rank{}}
	for i, scale := range scales {
		for place, words := range strings.Fields(scale.words) {
			for word := range strings.SplitSeq(words, "|") {
				t.byWord[word] = append(t.byWord[word], rank{i, place})
				t.lengths[word[0]%32][word[len(word)-1]%32] |= 1 << len(word)
			}
		}
	}
	return t
})

// mayHave is a quick test that turns most text away.
func (t *rankTable) mayHave(text []byte) bool {
	return len(text) > 0 && t.lengths[text[0]%32][text[len(text)-1]%32]>>len(text)&1 != 0
}

// of returns the places of a word in any case.
func (t *rankTable) of(text []byte) []rank {
	if !t.mayHave(text) {
		return nil
	}
	var word [32]byte
	for i, c := range text {
		switch word[i] = c; {
		case c == ' ' || c == '-':
			word[i] = '_'
		case isLetter(c):
			word[i] |= 0x20
		}
	}
	return t.byWord[string(word[:len(text)])]
}

// scaleAgainst names a scale on which two words are in another order than their bytes are, if there is one.
func scaleAgainst(a, b []byte) string {
	t := ranks()
	if !t.mayHave(a) {
		return ""
	}
	for _, y := range t.of(b) {
		for _, x := range t.of(a) {
			if x.scale == y.scale && cmp.Compare(x.place, y.place) != bytes.Compare(a, b) {
				return scales[x.scale].name
			}
		}
	}
	return ""
}

// A TextBound is text that many others are put in order with.
type TextBound struct {
	text    []byte
	isPlain bool // no other order can concern it
}

// NewTextBound returns a bound. If letters is set, it meets pieces of words, so a lone M is no size.
func NewTextBound(text []byte, letters bool) TextBound {
	return TextBound{text, !hasDigit(text) && (ranks().of(text) == nil || letters && len(text) == 1)}
}

// Order is [CompareText] of text and the bound.
func (b *TextBound) Order(text []byte) (int, error) {
	if b.isPlain {
		return bytes.Compare(text, b.text), nil
	}
	return CompareText(text, b.text)
}
