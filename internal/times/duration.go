package times

import (
	"bytes"
	"fmt"
	"unicode"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/internal/token"
)

// Milliseconds reads a duration such as 12.5ms, 12 ms or 1m30.5s, exactly.
func Milliseconds(text []byte) (decimal.Decimal, error) {
	if d, ok := shortDuration(text); ok {
		return d, nil
	}
	return sumDuration(text)
}

// TryMilliseconds is Milliseconds for text that is likely to be something else. It wants a unit.
func TryMilliseconds(text []byte) (d decimal.Decimal, ok bool) {
	if d, ok = shortDuration(text); ok {
		return d, true
	}
	c := cursor{bytes.TrimSpace(text)}
	c.oneOf("+-")
	hasNumber := len(c.decimal()) > 0
	c.spaces()
	if factor, _ := durationUnit(c.unit()); !hasNumber || factor == 0 {
		return d, false
	}
	d, err := sumDuration(text)
	return d, err == nil
}

// shortDuration is the fast path, for one short number and its unit.
func shortDuration(text []byte) (decimal.Decimal, bool) {
	const maxDigits = 18
	c := cursor{text}
	whole, digits := c.number()
	coef, places := int64(whole), 0
	if len(c.rest) > 0 && c.rest[0] == '.' {
		for c.rest = c.rest[1:]; c.atDigit(); c.rest = c.rest[1:] {
			coef, places = coef*10+int64(c.rest[0]-'0'), places+1
		}
	}
	if factor, scale := durationUnit(c.rest); factor != 0 && digits > 0 && digits+places <= maxDigits {
		d := decimal.New(coef, places+scale)
		if factor > 1 {
			d = d.Mul(decimal.New(factor, 0))
		}
		return d, true
	}
	return decimal.Decimal{}, false
}

// durationUnit returns a unit as factor / 10^scale milliseconds. factor is 0 if there is no such unit.
func durationUnit(name []byte) (factor int64, scale int) {
	switch string(name) {
	case "ns":
		return 1, 6
	case "us", "\u00b5s", "\u03bcs":
		return 1, 3
	case "ms", "msec":
		return 1, 0
	case "s", "sec", "secs", "second", "seconds":
		return 1000, 0
	case "m", "min", "mins", "minute", "minutes":
		return minute * 1000, 0
	case "h", "hr", "hrs", "hour", "hours":
		return hour * 1000, 0
	case "d", "day", "days":
		return day * 1000, 0
	case "w", "week", "weeks":
		return 7 * day * 1000, 0
	}
	return 0, 0
}

// sumDuration reads a sign, then numbers with ever smaller units.
func sumDuration(text []byte) (decimal.Decimal, error) {
	c := cursor{bytes.TrimSpace(text)}
	if n, err := decimal.Parse(c.rest, '.'); err == nil {
		if n.Sign() != 0 {
			return decimal.Decimal{}, fmt.Errorf("%s has no unit, such as ms or s, so it is not a duration", token.Quote(text))
		}
		return n, nil
	}
	sign := c.oneOf("+-")
	var sum, previous decimal.Decimal
	for len(c.rest) > 0 || previous.Sign() == 0 {
		number := c.decimal()
		c.spaces()
		unit := decimal.New(durationUnit(c.unit()))
		c.spaces()
		if len(number) == 0 || unit.Sign() == 0 || previous.Sign() != 0 && unit.Cmp(previous) >= 0 {
			return decimal.Decimal{}, fmt.Errorf("%s is not a duration such as 12.5ms or 1m30s (units: ns us ms s m h d w)", token.Quote(text))
		}
		n, err := decimal.Parse(number, '.')
		if err != nil {
			return decimal.Decimal{}, fmt.Errorf("%s is not a duration: %w", token.Quote(text), err)
		}
		sum, previous = sum.Add(n.Mul(unit)), unit
	}
	if sign == '-' {
		return sum.Neg(), nil
	}
	return sum, nil
}

// decimal takes what may be an unsigned number, with a point and an exponent.
func (c *cursor) decimal() []byte {
	start := c.rest
	c.number()
	if c.oneOf(".") != 0 {
		c.number()
	}
	if len(c.rest) < len(start) && c.oneOf("eE") != 0 {
		c.oneOf("+-")
		c.number()
	}
	return start[:len(start)-len(c.rest)]
}

// unit takes the letters that come next, of any alphabet.
func (c *cursor) unit() []byte {
	start := c.rest
	c.rest = bytes.TrimLeftFunc(start, unicode.IsLetter)
	return start[:len(start)-len(c.rest)]
}
