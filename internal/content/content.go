// Package content keeps the evidence on what a field holds.
//
// Three things about a field cannot be told from one cell: its decimal mark,
// whether NA and its like are missing, and whether min and max read times. The
// head of an input proposes each. Workers then add what they see in every row, and
// how they read it, to a [Set]. Sets merge by union, so the verdict of [Set.Doubt]
// is the same however the rows were ordered or shared out.
package content

import (
	"bytes"
	"fmt"
	"net/netip"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/internal/times"
	"github.com/rowfold/rowfold/internal/token"
	"github.com/rowfold/rowfold/internal/value"
)

// A Set is what is known of a field. Saved results hold it, so no bit may change its meaning.
type Set uint32

// What its cells were seen to hold.
const (
	Numbers Set = 1 << iota
	Times
	Text
	MissingWords // NA and its like

	Point         // a number that only a decimal point explains, such as 1.5 or 1,234,567
	Comma         // likewise for a decimal comma
	EitherMark    // a number that the mark changes, such as 1.250
	CommaNearby   // the table shows some sign of decimal commas, short of a proof
	ByteOrderMark // one was found at the start of a key;value row
	QuotedKey     // likewise a key in quotes, which makes the input CSV

	// How its cells were read.
	WordsAsMissing
	WordsAsText
	AsTimes
	PointGuessed // a number such as 1.250 was given a point with no proof
	Misread      // a cell contradicted the reading outright

	Measures // cells were seen to hold durations, sizes, times of day, or true and false; see [OfValue]

	// What was read as a time with no format.
	DateOrEpoch // such as 2026030108, which may be a date with an hour
	SureTime    // any other time, but for placeholders

	// All is every bit.
	All = SureTime<<1 - 1

	// Observed is the part of a Set that tells of the cells, and not of a reading.
	Observed = (WordsAsMissing - 1) | Measures
)

// Of returns what one cell shows.
func Of(cell []byte) Set {
	switch digits := token.LeadingDigits(cell); {
	case len(cell) == 0:
		return 0
	case digits == len(cell):
		return Numbers
	case digits == 0 && decimal.IsMissing(cell):
		return MissingWords
	case !bytes.ContainsAny(cell, "0123456789"):
		if _, ok := value.Infinity(cell); ok && string(cell) != "INF" { // which is more often a level
			return Numbers
		}
		return Text
	}
	switch point, comma := decimal.Marks(cell); {
	case point && comma && bytes.ContainsAny(cell, ".,"):
		return Numbers | EitherMark
	case point && comma:
		return Numbers
	case point:
		return Numbers | Point
	case comma && !isAddress(cell):
		return Numbers | Comma
	case times.LooksLikeTime(cell):
		return Times
	}
	return Text
}

// OfTime returns what a cell shows where it is read as a time with no format: DateOrEpoch, SureTime, or nothing.
func OfTime(cell []byte, parser *times.Parser) Set {
	if times.IsDateAndHour(cell) {
		return DateOrEpoch
	}
	if len(cell) == 0 || decimal.IsMissing(cell) || bytes.HasPrefix(cell, []byte("9999")) || bytes.HasPrefix(cell, []byte("0000")) {
		return 0
	}
	if _, err := parser.Parse(cell); err != nil {
		return 0
	}
	return SureTime
}

// HasDecimalComma says whether some cell of a table starts with a number that
// only a decimal comma explains, as 1,5 and 2,50 EUR do. It cannot tell if commas cut the table.
func HasDecimalComma(rows []byte, delimiter byte) bool {
	if delimiter == ',' {
		return false
	}
	inNumber := func(c byte) bool { return token.IsDigit(c) || c == '.' || c == ',' }
	for end := 0; ; {
		comma := bytes.IndexByte(rows[end:], ',')
		if comma < 0 {
			return false
		}
		start := end + comma
		for end = start; end < len(rows) && inNumber(rows[end]); {
			end++
		}
		for start > 0 && inNumber(rows[start-1]) {
			start--
		}
		before := bytes.TrimRight(rows[:start], " \"+-$€£")
		startsCell := len(before) == 0 || rows[start-1] == delimiter || before[len(before)-1] == delimiter || before[len(before)-1] == '\n'
		if startsCell && token.IsDigit(rows[end-1]) && Of(rows[start:end]).Has(Comma) {
			return true
		}
	}
}

// HasQuotedDecimalComma is [HasDecimalComma] for a table that commas cut.
func HasQuotedDecimalComma(rows []byte) bool {
	for at := 0; ; {
		opening := bytes.IndexByte(rows[at:], '"')
		length := bytes.IndexByte(rows[at+opening+1:], '"')
		if opening < 0 || length < 0 {
			return false
		}
		at += opening + 1
		if comma := bytes.IndexByte(rows[at:at+length], ','); comma >= 0 && IsQuotedDecimalComma(rows, at+comma) {
			return true
		}
		at += length + 1
	}
}

// IsQuotedDecimalComma says whether a byte within a quoted cell is a comma that only a decimal mark explains, in
// a number that starts the cell. It is quick to rule out the commas of prose, and those of thousands.
func IsQuotedDecimalComma(text []byte, at int) bool {
	const longest = 32
	if text[at] != ',' || at == 0 || at+1 == len(text) || !token.IsDigit(text[at-1]) || !token.IsDigit(text[at+1]) {
		return false
	}
	start := at - 1
	for start > 0 && token.IsDigit(text[start-1]) {
		start--
	}
	if token.LeadingDigits(text[at+1:]) == 3 && at-start <= 3 && start > 0 && text[start-1] != '.' && (text[start] != '0' || text[start-1] == ',') {
		return false
	}
	near := text[max(at-longest, 0):at]
	opening := bytes.LastIndexByte(near, '"')
	cell, _, closed := bytes.Cut(text[at-len(near)+opening+1:min(at+longest, len(text))], []byte{'"'})
	return opening >= 0 && closed && HasDecimalComma(cell, '"')
}

// isAddress tells 192.168.100.200 from a number in the billions.
func isAddress(cell []byte) bool {
	if bytes.Count(cell, []byte{'.'}) != 3 {
		return false
	}
	_, err := netip.ParseAddr(string(cell))
	return err == nil
}

// Has says whether s has any of these.
func (s Set) Has(some Set) bool { return s&some != 0 }

// Typed says whether the field holds values and no text, so that NA is missing in it.
func (s Set) Typed() bool { return s.Has(Numbers|Times|Measures) && !s.Has(Text) }

// OnlyTimes says whether min, max and subtraction read the field as times.
func (s Set) OnlyTimes() bool { return s.Has(Times) && !s.Has(Numbers) }

// Mark returns the decimal mark that the cells prove, or 0. Where they prove both
// it is the point, and the cells with a comma are bad.
func (s Set) Mark() byte {
	switch {
	case s.Has(Point):
		return '.'
	case s.Has(Comma):
		return ','
	}
	return 0
}

const markFlags = "give --decimal-comma (1.234,5) or --decimal-point (1,234.5)"

// Doubt returns why the way that a field was read may have given a wrong answer,
// with what settles it, or "" if all its cells bear that reading out.
func (s Set) Doubt(field string) string {
	misread := s.Has(Misread)
	var doubt string
	switch {
	case s.Has(Point) && s.Has(Comma) && s.Has(Misread|PointGuessed):
		doubt = "%s has numbers with a decimal point and numbers with a decimal comma: " + markFlags
	case s.Has(PointGuessed) && !s.Has(Point|Comma) && s.Has(CommaNearby):
		doubt = "the numbers of %s fit either decimal mark, as 1.250 does, and the table may have decimal commas: " + markFlags
	case s.Has(PointGuessed) && s.Has(Comma), misread && s.Has(Point|Comma|EitherMark):
		doubt = "the first rows of some input leave the decimal mark of %s in doubt: " + markFlags
	case misread && s.Has(QuotedKey):
		doubt = "only later keys in %s are in quotes: give --format csv if they are quoted cells, or --format 1brc if the quotes are text"
	case misread && s.Has(ByteOrderMark):
		doubt = "a key in %s starts with a byte order mark, as where files were joined: give them one by one, or --format csv"
	case s.Has(AsTimes) && !s.OnlyTimes():
		doubt = "%[1]s holds times in some rows and numbers in others; time(%[1]s) reads all as times"
	case misread:
		doubt = "only later rows show that %[1]s holds times: write time(%[1]s)"
	case s.Has(WordsAsMissing) && !s.Typed(), s.Has(WordsAsText) && s.Typed():
		doubt = "only later rows show whether NA and its like are missing in %[1]s, as among numbers, or text: name each if they are missing, as in --null NA --null -, or write trim(%[1]s) if they are text"
	case s.Has(DateOrEpoch) && !s.Has(SureTime):
		doubt = "the values of %[1]s may be dates with an hour or epochs: read them with time(%[1]s, '%%Y%%m%%d%%H') or time(%[1]s, '%%s')"
	default:
		return ""
	}
	return fmt.Sprintf(doubt, field)
}

// A Question is something that a query needs to know of a field.
type Question uint8

// The questions.
const (
	AskMark    Question = 1 << iota // it matters what its decimal mark is
	AskNumbers                      // it is read as numbers, so text in it is likely to make a bad row
	AskMissing                      // it matters whether NA is missing
	AskTimes                        // it matters whether it holds times
)

// Settles says whether no further cell could change the answer to some questions.
func (s Set) Settles(q Question) bool {
	return (q&AskMark == 0 || s.Has(Point)) && (q&AskMissing == 0 || s.Has(Text)) && (q&AskTimes == 0 || s.Has(Numbers))
}

// A Column is how one field of one input is to be read.
type Column struct {
	Name string // as the query spells it
	Seen Set    // in the head and in any earlier attempt at the run, and how that has it read
	Mark byte   // 0 if nothing proves one

	MarkGiven     bool // by a flag, so that no cell can change it
	TextIsBad     bool // text shows nothing of what the field holds, unless its row proves good
	SeenAll       bool // Seen covers every row
	DashIsMissing bool // its format reads - as a missing value, so that is what a query means by it
	Levels        bool // its format writes each level as its usual word, so text that it is compared with is read as a level
	LogTime       bool // it is when a log's record was written, so a record that lacks it may still be within a period
}

// WordsMissing says whether NA and its like are read as missing. Until some cell
// has a value they are, as a long run of them is likeliest among numbers.
func (c Column) WordsMissing() bool {
	return c.Seen.Typed() || !c.SeenAll && !c.Seen.Has(Text|WordsAsText)
}
