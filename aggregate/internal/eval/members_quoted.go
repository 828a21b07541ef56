package eval

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"unicode"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/aggregate/internal/column"
	"github.com/rowfold/rowfold/aggregate/internal/lookup"
	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/times"
	"github.com/rowfold/rowfold/internal/token"
	"github.com/rowfold/rowfold/internal/typed"
	"github.com/rowfold/rowfold/internal/value"
)

// A quotedSet is the quoted texts that a cell may equal. Plain text and numbers, which
// may be codes such as 007, match only their own bytes. The other kinds match by value too.
type quotedSet struct {
	texts    map[string]bool
	amounts  map[value.Kind][]decimal.Decimal // in order
	networks *lookup.Networks                 // an address is a network of one
	blocks   []netip.Prefix                   // those of networks that are written as such
	times    *timeSet
	flags    [2]bool // false and true, which match in any case, and as t and f

	// These make a bad row of a cell that they may or may not be meant to match.
	unreadTime  error             // why a date cannot be read
	years       *timeSet          // numbers such as '2026'
	codes       []decimal.Decimal // sizes such as '12B', in a field that may as well hold house numbers
	unreadDates [][]string        // the numbers in each date that cannot be read
	nearNetwork string            // such as '10.0.0.*'
	levels      map[string]string // by the usual word for a level, how the query spells it otherwise

	classes    [10]bool // by first digit: statuses such as '4xx', which match every number that they stand for
	hasClasses bool
	levelWord  string // a level that is sought in a field named level, where a number could be any

	reader *value.Reader // nil if bytes alone decide
}

func (p *Program) newQuotedSet(e *syntax.Expr, quoted []*syntax.Expr) *quotedSet {
	s := &quotedSet{texts: map[string]bool{}, amounts: map[value.Kind][]decimal.Decimal{}, levels: map[string]string{}}
	var networks []lookup.Network
	var instants, years []*syntax.Expr
	r := value.NewReader(0, p.Zone)
	for _, item := range quoted {
		text := p.asWrittenIn(e, item.Text)
		s.texts[text] = true
		r.Read([]byte(text))
		_, isDay := isRelative(text) // nobody seeks the very instant of now, so that stays a word
		_, isInfinite := value.Infinity(r.Text)
		switch network, isNetwork := value.ParseNetwork(r.Text); {
		case isNetwork:
			networks, s.blocks = append(networks, lookup.Network{Prefix: network, Row: 1}), append(s.blocks, network)
		case value.IsFlag(r.Text):
			s.flags[truth(len(text) == len("true"))] = true
		case r.Kind == value.Address:
			networks = append(networks, lookup.Network{Prefix: netip.PrefixFrom(r.Address, r.Address.BitLen()), Row: 1})
		case r.Kind == value.Time && r.Err == nil, isDay:
			instants = append(instants, item)
		case r.Kind == value.Time:
			s.unreadTime, s.unreadDates = r.Err, append(s.unreadDates, partsOfDate(text))
		case times.IsYear(text):
			years = append(years, item)
		case r.Err == nil && (r.Kind > value.Time || isInfinite):
			s.amounts[r.Kind] = append(s.amounts[r.Kind], r.Number)
			if strings.TrimLeft(text, "0123456789") == "B" && p.mayHoldText(e) {
				s.codes = append(s.codes, r.Number)
			}
		case strings.Contains(text, "/") && nearlyAddress().MatchString(text):
			p.refuse(item, "%s is not a network, such as 192.0.2.0/24", token.Quote(r.Text))
		case nearlyNetwork().MatchString(text):
			s.nearNetwork = text
		case len(text) == len("4xx") && token.IsDigit(text[0]) && strings.EqualFold(text[1:], "xx"):
			s.classes[text[0]-'0'], s.hasClasses = true, true
		case isALevel(r.Text) && e.Op == syntax.Field && strings.EqualFold(e.Field.Flat(), "level"):
			s.levelWord = text
		}
		if level, ok := typed.ParseLevel(r.Text); ok && p.OfGroups && level.String() != text {
			s.levels[level.String()] = text
		}
	}
	for _, amounts := range s.amounts {
		slices.SortFunc(amounts, decimal.Decimal.Cmp)
	}
	s.networks, s.times, s.years = lookup.NewNetworks(networks), p.newTimeSet(instants), p.newTimeSet(years)
	if len(s.amounts[value.Size]) > 0 {
		s.reader = value.NewReader(p.markOf(e), p.Zone)
	} else if len(s.amounts)+len(instants)+len(years) > 0 || s.unreadTime != nil {
		s.reader = r
	}
	return s
}

// asWrittenIn spells a level as e does, if that has one word for each.
func (p *Program) asWrittenIn(e *syntax.Expr, text string) string {
	if level, ok := typed.ParseLevel([]byte(text)); ok {
		if p.holdsLevels(e) {
			return level.String()
		}
		if recase := functionOf(e).recase; recase != nil && len(e.Args) == 1 && p.holdsLevels(e.Args[0]) {
			return recase(level.String())
		}
	}
	return text
}

// holdsLevels says whether a function or a field's format fills e with the usual word for each level.
func (p *Program) holdsLevels(e *syntax.Expr) bool {
	if functionOf(e).givesLevels {
		return true
	}
	w := p.checkOf(e, 0)
	return w != nil && w.Levels
}

func (p *Program) mayHoldText(e *syntax.Expr) bool {
	w := p.checkOf(e, content.AskMissing)
	return w != nil && w.Seen.Has(content.Text|content.Measures)
}

func (s *quotedSet) has(cell []byte) verdict {
	if s.networks != nil || s.nearNetwork != "" {
		if v := s.hasAddress(cell); v != (verdict{}) {
			return v
		}
	}
	if token.LeadingDigits(cell) == len(cell) {
		if len(cell) == len("404") && s.classes[cell[0]-'0'] {
			return verdict{truth: 1}
		} else if s.levelWord != "" && !s.texts[string(cell)] {
			return verdict{err: fmt.Errorf("the level %s may or may not be '%s', as libraries number their levels differently: compare with the number", cell, s.levelWord)}
		}
	}
	if isTrue, ok := value.Flag(cell); ok && s.flags[truth(isTrue)] {
		return verdict{truth: 1}
	}
	if written, ok := s.levels[string(cell)]; ok && !s.texts[string(cell)] {
		return verdict{err: fmt.Errorf("the level '%s' is spelled '%s' in this result: write that, or test the spelling with ~", written, cell)}
	}
	if s.reader != nil {
		v := s.hasValue(cell)
		isTime := s.reader.Kind == value.Time && s.reader.Err == nil && len(s.texts) == 1 // so its bytes can add nothing
		if isTime || v.truth == 1 || !s.texts[string(cell)] {
			return v
		}
	}
	return verdict{truth: truth(s.texts[string(cell)])}
}

func (s *quotedSet) hasValue(cell []byte) verdict {
	r := s.reader
	r.Read(cell)
	if s.times != nil || s.years != nil && len(cell) >= len("1000000000") { // it may be an epoch
		r.Beside(value.Time)
	}
	switch {
	case r.Kind == value.Time:
		return s.hasTime(r)
	case r.Kind == value.Text:
		if (s.times != nil || s.unreadTime != nil) && decimal.IsMissing(cell) {
			return verdict{truth: column.Missing}
		}
	case r.Err != nil:
		if len(s.amounts[value.Size]) > 0 {
			return verdict{err: r.Err}
		}
	case s.times != nil && !s.texts[string(cell)] && len(cell) >= len("202603") && token.LeadingDigits(cell) == len(cell):
		return verdict{err: fmt.Errorf("%s is compared with a time, and may be one: read it with time(x, FORMAT), such as '%%Y%%m%%d'", token.Quote(cell))}
	case r.Kind == value.Number && slices.ContainsFunc(s.codes, func(code decimal.Decimal) bool { return code.Cmp(r.Number) == 0 }):
		return verdict{err: fmt.Errorf("%s equals '%[2]sB' as a size, but not as a code: write size(x) = %[2]s, or x ~ '^%[2]sB$'", token.Quote(cell), r.Number)}
	default:
		for _, kind := range [...]value.Kind{r.Kind, value.Size, value.Duration} {
			if _, found := slices.BinarySearchFunc(s.amounts[kind], r.Number, decimal.Decimal.Cmp); found && r.CanBe(kind) {
				return verdict{truth: 1}
			}
		}
	}
	return verdict{}
}

func (s *quotedSet) hasTime(r *value.Reader) (v verdict) {
	if r.Err != nil {
		if s.times != nil {
			v.err = r.Err
		} else if !s.texts[string(r.Text)] && s.mayBeUnreadDate(string(r.Text)) {
			v.err = r.Err
		}
		return v
	}
	if v = s.times.has(r.Instant); v.truth == 1 || v.err != nil {
		return v
	}
	if s.unreadTime == nil && len(s.amounts[value.Clock]) > 0 {
		return verdict{err: fmt.Errorf("%s is not a time of day; strftime(x, '%%T') gives that of a time", token.Quote(r.Text))}
	}
	if v = s.years.has(r.Instant); v.truth == 0 && v.err == nil {
		v.err = s.unreadTime
	}
	return v
}

// mayBeUnreadDate says whether a date that cannot be read is one of the set's, but for its padding or a time of day.
func (s *quotedSet) mayBeUnreadDate(cell string) bool {
	parts := partsOfDate(cell)
	return slices.ContainsFunc(s.unreadDates, func(date []string) bool {
		n := min(len(date), len(parts))
		return slices.Equal(date[:n], parts[:n])
	})
}

// partsOfDate returns the numbers and names in a date, in one spelling.
func partsOfDate(text string) []string {
	parts := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	for i := range parts {
		parts[i] = strings.TrimLeft(parts[i], "0")
	}
	return parts
}

// amongQuoted says whether text equals one of some quoted texts.
func (p *Program) amongQuoted(e *syntax.Expr, quoted []*syntax.Expr) Numbers {
	w, test := p.checkOf(e, 0), p.checkingNested(e, quoted, p.amongTexts(e, quoted))
	if w != nil && w.DashIsMissing && slices.ContainsFunc(quoted, func(item *syntax.Expr) bool { return item.Text == "-" }) {
		source := p.Texts(e)
		wasDash := p.truths(func(truths []int64) {
			for row, length := range source().Lens {
				truths[row] = truth(length == 0)
			}
		})
		return p.join(wasDash, test, 1)
	}
	return test
}

func (p *Program) amongTexts(e *syntax.Expr, quoted []*syntax.Expr) Numbers {
	words := make([]string, len(quoted))
	for i, item := range quoted {
		words[i] = item.Text
	}
	p.refuseLostGrades(e, quoted[0], words...)
	set := p.newQuotedSet(e, quoted)
	if len(quoted) > 1 && set.times == nil && set.networks == nil { // times and addresses repeat too little for a cache
		return p.judgeDistinct(e, set.has)
	}
	text := p.asWrittenIn(e, quoted[0].Text)
	var mayDiffer func(cell []byte) bool // whether a cell's bytes may not settle it
	switch address, _ := value.ParseAddress([]byte(text)); {
	case len(quoted) > 1, set.nearNetwork != "", len(set.levels) > 0, set.hasClasses:
	case set.levelWord != "":
		mayDiffer = func(cell []byte) bool { return token.IsDigit(cell[0]) }
	case value.IsFlag([]byte(text)):
		return p.testCells(e, func(_ int, cell []byte) int64 {
			isTrue, ok := value.Flag(cell)
			return truth(ok && set.flags[truth(isTrue)])
		})
	case set.reader == nil && set.networks == nil:
		return p.testCells(e, func(_ int, cell []byte) int64 { return truth(string(cell) == text) })
	case set.unreadTime != nil:
		return p.judgeDistinct(e, set.has)
	case set.years != nil:
		mayDiffer = func(cell []byte) bool { return len(cell) > len(text) }
	case address.Is4() && address.String() == text: // it has one spelling, but for IPv6 and ports
		mayDiffer = func(cell []byte) bool {
			return cell[0]-'1' > 8 || len(cell) > len(text) && (cell[len(text)] == ':' || cell[len(text)] == '/')
		}
	}
	return p.testCells(e, func(row int, cell []byte) int64 {
		if mayDiffer != nil && !mayDiffer(cell) {
			return truth(string(cell) == text)
		}
		return p.settle(row, e, set.has(cell))
	})
}
