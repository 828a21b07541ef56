package render

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/big"
	"time"
	"unicode/utf8"
	"unsafe"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/internal/typed"
)

// The digits of Parquet's two usual sizes of decimal, of 8 and 16 bytes.
const narrowDigits, wideDigits = 18, 38

// A columnSurvey is what must be known of all a column's cells to choose its type.
type columnSurvey struct {
	text, exact, rounded, times bool // the kinds of cell that it has

	notUTF8 bool // only looked for if text is to be written raw
	whole   int  // the most digits before the point of an exact number
	scale   int  // and after it

	beyondFloat bool // a number is too large or too small for a float64
	nanoseconds bool // a time is no whole number of microseconds
	beyondNanos bool // a time is too far from 1970 to count in nanoseconds
}

func (s *columnSurvey) add(c *typed.Column, raw bool) {
	for row := range c.Len() {
		switch {
		case c.IsMissing(row):
		case c.Kind == typed.Text:
			s.text, s.notUTF8 = true, s.notUTF8 || raw && !utf8.Valid(c.Text(row))
		case c.Kind == typed.Time:
			when := c.Time(row, time.UTC)
			s.times = true
			s.nanoseconds = s.nanoseconds || when.Nanosecond()%1000 != 0
			s.beyondNanos = s.beyondNanos || !time.Unix(0, when.UnixNano()).Equal(when)
		case c.Kind == typed.Number:
			s.exact = true
			s.addDigits(c, row)
		default:
			s.rounded = true
			s.addRange(c, row)
		}
	}
}

func (s *columnSurvey) addDigits(c *typed.Column, row int) {
	coefficient, scale, short := c.Scaled(row)
	if !short {
		whole, fraction, _ := bytes.Cut(bytes.TrimLeft(c.Number(row).Append(nil), "-0"), []byte("."))
		s.whole, s.scale = max(s.whole, len(whole)), max(s.scale, len(fraction))
		s.addRange(c, row)
		return
	}
	// Zeros at the end of a fraction depend on how the input was cut, so they must not count.
	for scale > s.scale && coefficient%10 == 0 {
		coefficient, scale = coefficient/10, scale-1
	}
	s.scale = max(s.scale, scale)
	for size := math.Abs(float64(coefficient)); size >= math.Pow10(s.whole+scale); {
		s.whole++
	}
}

func (s *columnSurvey) addRange(c *typed.Column, row int) {
	if _, _, short := c.Scaled(row); !short {
		f := c.Float64(row)
		s.beyondFloat = s.beyondFloat || math.IsInf(f, 0) || f == 0 && c.Number(row).Sign() != 0
	}
}

// assume stands in for the cells of a column that has none.
func (s *columnSurvey) assume(kind aggregate.Kind) {
	switch kind {
	case aggregate.Number:
		s.exact = true
	case aggregate.Ratio, aggregate.Float:
		s.rounded = true
	case aggregate.Time:
		s.times = true
	default:
		s.text = true
	}
}

// A parquetType is how a column is declared, and how a cell of it is written in the plain encoding.
type parquetType struct {
	schema format.SchemaElement
	add    func(b *buffer, c *typed.Column, row int, zone *time.Location)
}

func (s columnSurvey) choose(column aggregate.Column, o Options) parquetType {
	if !s.text && !s.exact && !s.rounded && !s.times {
		s.assume(column.Kind)
	}
	// Files from the same query keep the same type, even if a day's sums happen to be whole.
	if !column.Key && !column.Traits().Counts {
		least := min(column.Decimals, wideDigits-s.whole)
		if o.Precision != nil {
			least = min(*o.Precision, wideDigits-s.whole)
		}
		s.scale = max(s.scale, least)
	}
	switch numbers := s.exact || s.rounded; {
	case s.notUTF8:
		return bytesType()
	case s.text, s.times && numbers, s.beyondFloat, s.nanoseconds && s.beyondNanos:
		return stringType()
	case s.times:
		return timestampType(s.nanoseconds)
	case s.rounded, s.whole+s.scale > wideDigits:
		return doubleType()
	case s.whole+s.scale > narrowDigits:
		return wideDecimalType(s.scale)
	}
	return narrowDecimalType(s.scale)
}

func physical(t format.Type) format.SchemaElement { return format.SchemaElement{Type: thrift.New(t)} }

// annotated declares a type both in today's way and in the one that older readers know.
func annotated(t format.Type, logical format.LogicalTypeValue, converted deprecated.ConvertedType) format.SchemaElement {
	return format.SchemaElement{Type: thrift.New(t), LogicalType: format.LogicalType{Value: logical}, ConvertedType: thrift.New(converted)}
}

// textType writes any cell as it is printed, after its length.
func textType(schema format.SchemaElement, addText func(*buffer, string)) parquetType {
	return parquetType{schema, func(b *buffer, c *typed.Column, row int, zone *time.Location) {
		const lengthSize = 4
		start := len(b.out)
		b.out = append(b.out, 0, 0, 0, 0)
		b.scratch = c.Format(b.scratch[:0], row, zone)
		addText(b, unsafe.String(unsafe.SliceData(b.scratch), len(b.scratch)))
		binary.LittleEndian.PutUint32(b.out[start:], uint32(len(b.out)-start-lengthSize))
	}}
}

func bytesType() parquetType { return textType(physical(format.ByteArray), (*buffer).add) }

func stringType() parquetType {
	return textType(annotated(format.ByteArray, &format.StringType{}, deprecated.UTF8), (*buffer).addUTF8)
}

// addUTF8 adds text as it is, but for bytes that are not UTF-8.
func (b *buffer) addUTF8(text string) { b.addEscaped(text, `\x`, utf8.AppendRune) }

func wordType(schema format.SchemaElement, word func(c *typed.Column, row int) uint64) parquetType {
	return parquetType{schema, func(b *buffer, c *typed.Column, row int, _ *time.Location) {
		b.out = binary.LittleEndian.AppendUint64(b.out, word(c, row))
	}}
}

func doubleType() parquetType {
	return wordType(physical(format.Double), func(c *typed.Column, row int) uint64 { return math.Float64bits(c.Float64(row)) })
}

func timestampType(nanoseconds bool) parquetType {
	logical := &format.TimestampType{IsAdjustedToUTC: true, Unit: format.TimeUnit{Value: &format.MicroSeconds{}}}
	schema, count := annotated(format.Int64, logical, deprecated.TimestampMicros), time.Time.UnixMicro
	if nanoseconds {
		logical.Unit.Value, count = &format.NanoSeconds{}, time.Time.UnixNano
		schema.ConvertedType.Reset() // older readers have no such type
	}
	return wordType(schema, func(c *typed.Column, row int) uint64 { return uint64(count(c.Time(row, time.UTC))) })
}

func decimalSchema(t format.Type, digits, scale int32) format.SchemaElement {
	schema := annotated(t, &format.DecimalType{Precision: digits, Scale: scale}, deprecated.Decimal)
	schema.Precision, schema.Scale = thrift.New(digits), thrift.New(scale)
	return schema
}

func narrowDecimalType(scale int) parquetType {
	schema := decimalSchema(format.Int64, narrowDigits, int32(scale))
	if scale == 0 {
		schema = physical(format.Int64)
	}
	return wordType(schema, func(c *typed.Column, row int) uint64 {
		coefficient, _ := c.Number(row).Scaled(scale) // the survey showed that it fits
		return uint64(coefficient)
	})
}

// wideDecimalType writes two's complement, with the most significant byte first.
func wideDecimalType(scale int) parquetType {
	const size = 16
	schema := decimalSchema(format.FixedLenByteArray, wideDigits, int32(scale))
	schema.TypeLength = thrift.New[int32](size)
	unit, modulus := decimal.New(1, -scale), new(big.Int).Lsh(big.NewInt(1), 8*size)
	return parquetType{schema, func(b *buffer, c *typed.Column, row int, _ *time.Location) {
		number := c.Number(row)
		if coefficient, fits := number.Scaled(scale); fits {
			b.out = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(b.out, uint64(coefficient>>63)), uint64(coefficient))
			return
		}
		coefficient := number.Mul(unit).Rat().Num()
		b.out = append(b.out, coefficient.Mod(coefficient, modulus).FillBytes(make([]byte, size))...)
	}}
}
