package shape

import (
	"encoding/binary"
	"math"
	"time"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/internal/sortkey"
	"github.com/rowfold/rowfold/internal/typed"
	"github.com/rowfold/rowfold/internal/value"
)

// A criterion is one of the columns that rows are ordered by.
type criterion struct {
	column int
	desc   bool

	numeric   bool // text goes by value, as long as all the column's cells are of one kind
	decisive  bool // it was asked for, or may pick the top rows, so its order is checked
	picks     bool // it was asked for first, and only the top rows are shown
	challenge bool // the challenge's order: all but times sort as UTF-16 text, even if empty

	seen   value.Kinds   // in a column of text, so far
	kind   value.Kind    // that it is sorted as
	reader *value.Reader // of the goroutine that builds keys
}

// An order gives each row a key whose bytes sort as the rows should.
type order []criterion

// plainOrder brings together the rows that are equal in these columns.
func plainOrder(columns []int) (o order) {
	for _, column := range columns {
		o = append(o, criterion{column: column})
	}
	return o
}

// appendKey appends a row's key.
func (o order) appendKey(key []byte, page *typed.Page, row int) []byte {
	for i := range o {
		by, start := &o[i], len(key)
		c := &page.Columns[by.column]
		switch {
		case by.challenge && c.Kind == typed.Text:
			key = appendUTF16Key(key, c.Text(row))
		case by.challenge && c.Kind != typed.Time:
			key = appendUTF16Key(key, c.Format(nil, row, time.UTC))
		case c.IsMissing(row):
			key = append(key, sortkey.Missing)
			continue
		case c.Kind != typed.Text:
			key = appendCellKey(key, c, row)
		case isMissingWord(c, row), by.kind != value.Text && decimal.IsMissing(c.Text(row)):
			key = sortkey.AppendText(append(key, afterNumbers...), c.Text(row))
			continue
		case by.kind != value.Text: // the guess has been checked
			key = sortkey.AppendText(appendValueKey(key, readCell(by.reader, c, row)), c.Text(row))
		default:
			key = sortkey.AppendText(key, c.Text(row))
		}
		if by.desc {
			sortkey.Reverse(key[start:])
		}
	}
	return key
}

// readCell returns the value of a cell of text. Only a number can need more than its text, for its decimal mark.
func readCell(r *value.Reader, c *typed.Column, row int) *value.Value {
	if meaning, number := c.Meaning(row); meaning.IsNumber() || meaning == typed.MarkedKey || meaning == typed.InDoubt {
		r.Value = value.Value{Text: c.Text(row), Kind: value.Number, Number: number}
	} else {
		r.ReadKey(c.Text(row))
	}
	return &r.Value
}

// appendValueKey appends bytes that sort as [value.Value.Compare] does.
func appendValueKey(key []byte, v *value.Value) []byte {
	switch v.Kind {
	case value.Time:
		return binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint64(key, uint64(v.Instant.Sec)^1<<63), uint32(v.Instant.Nanos))
	case value.Address:
		key, _ = v.Address.AppendBinary(append(key, byte(v.Address.BitLen())))
		return binary.BigEndian.AppendUint16(key, v.Suffix)
	}
	return appendNumberKey(key, v.Number.Float64(), v.Number)
}

// afterNumbers sorts after every rank, reversed or not, and before sortkey.Missing.
const afterNumbers = "\xfe\xff"

func isMissingWord(c *typed.Column, row int) bool {
	meaning, _ := c.Meaning(row)
	return meaning == typed.MissingWord
}

// maxRanked is the greatest float with a rank of its own. The exact number orders those beyond it.
const maxRanked = 1e300

// rank returns bits that sort as floats do. Their first byte is never sortkey.Missing, reversed or not.
func rank(f float64) uint64 {
	bits := math.Float64bits(min(max(f, -maxRanked), maxRanked) + 0) // adding zero makes -0 into 0
	return bits ^ (uint64(int64(bits)>>63) | 1<<63)
}

// A number's key is the rank of its float64, and then how it compares with that
// float's shortest decimal. Only if they differ does the exact number follow.
const same = 1

func appendNumberKey(key []byte, f float64, d decimal.Decimal) []byte {
	key = binary.BigEndian.AppendUint64(key, rank(f))
	if coefficient, fits := d.Scaled(d.Scale()); fits && isShort(coefficient, d.Scale()) {
		return append(key, same)
	}
	side := same + d.Cmp(decimal.FromFloat64(min(max(f, -maxRanked), maxRanked)))
	if key = append(key, byte(side)); side == same {
		return key
	}
	return sortkey.AppendNumber(key, d)
}

// isShort says whether a number is the shortest decimal of its float64, as all of 15 digits are.
func isShort(coefficient int64, scale int) bool {
	return -1e15 < coefficient && coefficient < 1e15 && scale < 250
}

func appendCellKey(key []byte, c *typed.Column, row int) []byte {
	f := c.Float64(row)
	switch coefficient, scale, fits := c.Scaled(row); {
	case c.Kind == typed.Ratio: // means that print alike are tied
		if math.Abs(f) >= maxRanked || f == 0 && c.Number(row).Sign() != 0 {
			return appendNumberKey(key, f, typed.Quotient(c.Number(row), decimal.New(c.Count(row), 0)))
		}
	case c.IsFloat(row) && math.Abs(f) < maxRanked:
	case !fits || !isShort(coefficient, scale):
		return appendNumberKey(key, f, c.Number(row))
	}
	return append(binary.BigEndian.AppendUint64(key, rank(f)), same)
}

// appendUTF16Key moves the lead bytes of U+E000 to U+FFFF after those of the
// characters that UTF-16 writes as surrogates.
func appendUTF16Key(key, text []byte) []byte {
	start := len(key)
	key = sortkey.AppendText(key, text)
	text = key[start:]
	for i, c := range text {
		switch {
		case c < 0xee || c > 0xf4:
		case c < 0xf0:
			text[i] += 5
		default:
			text[i] -= 2
		}
	}
	return key
}
