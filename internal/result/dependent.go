package result

import (
	"regexp"
	"time"

	"github.com/rowfold/rowfold/internal/syntax"
	"github.com/rowfold/rowfold/internal/times"
)

// dependsOn says whether a key is made only from the value that another puts in buckets or
// bins, so that some combinations of the two may be impossible.
func dependsOn(key *syntax.Expr, filled Item) bool {
	value := filled.Expr.Args[0]
	for value.Op == syntax.Call && (value.Text == "time" || value.Text == "ms") {
		value = value.Args[0]
	}
	usesValue, usesOther := uses(key, value.String())
	return usesValue && !usesOther && (!isBucket(filled) || !recursInEachBucket(key, filled.Expr.Args[1].Text))
}

// uses says whether e contains an expression, and whether it reads any field outside it.
func uses(e *syntax.Expr, part string) (usesPart, usesOther bool) {
	if e.String() == part {
		return true, false
	}
	usesOther = e.Op == syntax.Field
	for _, arg := range e.Args {
		inArg, other := uses(arg, part)
		usesPart, usesOther = usesPart || inArg, usesOther || other
	}
	return usesPart, usesOther
}

// recursInEachBucket says whether a key is a part of the time that takes all its values
// in every bucket of this width, as the hour does in a day.
func recursInEachBucket(key *syntax.Expr, width string) bool {
	buckets, err := times.NewBucket(width, time.UTC)
	if err != nil || key.Op != syntax.Call || key.Text != "strftime" {
		return false
	}
	const minute, hour, day = 60, 60 * 60, 24 * 60 * 60
	start := buckets.Start(0)
	for _, directive := range regexp.MustCompile(`%[-_0-9:]*(.)`).FindAllStringSubmatch(key.Args[1].Text, -1) {
		var period int64
		switch directive[1] {
		case "%":
		case "S":
			period = minute
		case "M":
			period = hour
		case "H", "I", "k", "l", "p", "R", "T":
			period = day
		case "a", "A", "u", "w":
			period = 7 * day
		case "m", "b", "B", "d", "e":
			period = 365 * day
		default:
			return false
		}
		if period > buckets.Next(start)-start {
			return false
		}
	}
	return true
}
