package value

import (
	"bytes"
	"fmt"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/internal/token"
)

// CheckClocks returns an error if the order of two times of day rests on reading such as 10:00 as hours, where it
// may well be minutes and seconds. That is so if the other has three parts, and either is as a stopwatch shows it.
func CheckClocks(a, b *Value) error {
	short, long := a, b
	if len(short.Text) > len(long.Text) {
		short, long = long, short
	}
	isStopwatch := len(long.Text) > 1 && long.Text[1] == ':' || short.Number.Cmp(day) > 0 || long.Number.Cmp(day) > 0
	if !isStopwatch || clockParts(short.Text) != 2 || clockParts(long.Text) != 3 ||
		short.Number.Cmp(long.Number) == short.Number.Cmp(long.Number.Mul(sixty)) {
		return nil
	}
	return fmt.Errorf("beside %s, %s may be hours or minutes: give it three parts, as '%[3]s:00' or '0:%[3]s'", token.Quote(long.Text), token.Quote(short.Text), short.Text)
}

var day, sixty = decimal.New(24*60*60, 0), decimal.New(60, 0)

// clockParts counts the numbers in a time of day, or gives 0 if AM or PM leaves no doubt of them.
func clockParts(text []byte) int {
	if isLetter(text[len(text)-1]) {
		return 0
	}
	return 1 + bytes.Count(text, []byte(":"))
}
