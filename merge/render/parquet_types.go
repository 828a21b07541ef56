package render

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"time"
	"unicode/utf8"
	"unsafe"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/internal/typed"
	"github.com/rowfold/rowfold/merge/internal/pages"
	"github.com/rowfold/rowfold/merge/internal/places"
)

// decimalDigits is the size of the widest decimal that Parquet's usual readers take.
const decimalDigits = 38

var errTooPrecise = fmt.Errorf("a Parquet decimal has %d digits, so --precision cannot be more", decimalDigits)

// A parquetType is how a column is declared, and how a cell of it is written in the plain encoding.
type parquetType struct {
	schema format.SchemaElement
	kind   string // for messages
	add    func(b *buffer, page *typed.Page, row, column int) (fits bool)
}

// parquetTypeOf looks at no value, so that the files of one query can be read as one table.
// A statistic is rounded to its type. A key must fit exactly, or two groups could look like one.
func parquetTypeOf(column aggregate.Column, o Options) parquetType {
	switch {
	case !column.Key && column.Traits().Counts:
		return integerType()
	case column.Kind == aggregate.Text || column.Kind == aggregate.Missing:
		return textType(o.Raw)
	case column.Kind == aggregate.Time:
		return timestampType(column.Key)
	case column.Key || o.Precision == nil:
		return doubleType(column.Key)
	}
	return decimalType(places.Fixed(column, *o.Precision), *o.Precision)
}

func physical(t format.Type) format.SchemaElement { return format.SchemaElement{Type: thrift.New(t)} }

// annotated declares a type both in today's way and in the one that older readers know.
func annotated(t format.Type, logical format.LogicalTypeValue, converted deprecated.ConvertedType) format.SchemaElement {
	return format.SchemaElement{Type: thrift.New(t), LogicalType: format.LogicalType{Value: logical}, ConvertedType: thrift.New(converted)}
}

// textType writes any cell as it is printed, after its length. Raw text may not be UTF-8, so it is binary.
func textType(raw bool) parquetType {
	schema, addText := annotated(format.ByteArray, &format.StringType{}, deprecated.UTF8), (*buffer).addUTF8
	if raw {
		schema, addText = physical(format.ByteArray), (*buffer).add
	}
	return parquetType{schema, "string", func(b *buffer, page *typed.Page, row, column int) bool {
		const lengthSize = 4
		start := len(b.out)
		b.out = append(b.out, 0, 0, 0, 0)
		b.scratch = page.Columns[column].Format(b.scratch[:0], row, page.Zone)
		addText(b, unsafe.String(unsafe.SliceData(b.scratch), len(b.scratch)))
		binary.LittleEndian.PutUint32(b.out[start:], uint32(len(b.out)-start-lengthSize))
		return true
	}}
}

// addUTF8 adds text as it is, but for bytes that are not UTF-8.
func (b *buffer) addUTF8(text string) { b.addEscaped(text, `\x`, utf8.AppendRune) }

// wordType is a type of eight bytes.
func wordType(schema format.SchemaElement, name string, word func(c *typed.Column, row int) (uint64, bool)) parquetType {
	return parquetType{schema, name, func(b *buffer, page *typed.Page, row, column int) bool {
		w, fits := word(&page.Columns[column], row)
		b.out = binary.LittleEndian.AppendUint64(b.out, w)
		return fits
	}}
}

func integerType() parquetType {
	return wordType(physical(format.Int64), "64-bit integer", func(c *typed.Column, row int) (uint64, bool) {
		if c.Kind != typed.Number {
			return 0, false
		}
		n, fits := c.Number(row).Scaled(0)
		return uint64(n), fits
	})
}

func doubleType(exact bool) parquetType {
	return wordType(physical(format.Double), "double", func(c *typed.Column, row int) (uint64, bool) {
		if c.Kind == typed.Text || c.Kind == typed.Time {
			return 0, false
		}
		f := c.Float64(row)
		fits := !math.IsInf(f, 0) && (f != 0 || c.Number(row).Sign() == 0)
		if fits && exact && c.Kind == typed.Number {
			var text [32]byte
			back, err := decimal.Parse(strconv.AppendFloat(text[:0], f, 'g', -1, 64), '.')
			fits = err == nil && back.Cmp(c.Number(row)) == 0
		}
		return math.Float64bits(f), fits
	})
}

// timestampType counts microseconds, which reach every year and which every reader takes.
func timestampType(exact bool) parquetType {
	logical := &format.TimestampType{IsAdjustedToUTC: true, Unit: format.TimeUnit{Value: &format.MicroSeconds{}}}
	schema := annotated(format.Int64, logical, deprecated.TimestampMicros)
	return wordType(schema, "timestamp in microseconds", func(c *typed.Column, row int) (uint64, bool) {
		if c.Kind != typed.Time {
			return 0, false
		}
		when := c.Time(row, time.UTC)
		return uint64(when.UnixMicro()), !exact || when.Nanosecond()%1000 == 0
	})
}

// decimalType writes the very numbers that the other formats print by rule: in two's
// complement, with the most significant byte first.
func decimalType(rule places.Rule, scale int) parquetType {
	const size = 16
	schema := annotated(format.FixedLenByteArray, &format.DecimalType{Precision: decimalDigits, Scale: int32(scale)}, deprecated.Decimal)
	schema.Precision, schema.Scale, schema.TypeLength = thrift.New[int32](decimalDigits), thrift.New(int32(scale)), thrift.New[int32](size)
	unit, modulus := decimal.New(1, -scale), new(big.Int).Lsh(big.NewInt(1), 8*size)
	limit := new(big.Int).Exp(big.NewInt(10), big.NewInt(decimalDigits), nil)
	name := fmt.Sprintf("decimal(%d,%d)", decimalDigits, scale)
	return parquetType{schema, name, func(b *buffer, page *typed.Page, row, column int) bool {
		b.scratch = rule.Append(b.scratch[:0], pages.Value(page, row, column))
		number, err := decimal.Parse(b.scratch, '.')
		if err != nil {
			return false
		}
		if coefficient, short := number.Scaled(scale); short {
			b.out = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(b.out, uint64(coefficient>>63)), uint64(coefficient))
			return true
		}
		coefficient := number.Mul(unit).Rat().Num()
		fits := coefficient.CmpAbs(limit) < 0
		b.out = append(b.out, coefficient.Mod(coefficient, modulus).FillBytes(make([]byte, size))...)
		return fits
	}}
}
