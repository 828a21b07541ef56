package result

import (
	"regexp"
	"time"

	"github.com/rowfold/rowfold/aggregate/internal/eval"
	"github.com/rowfold/rowfold/aggregate/internal/syntax"
)

// dependsOn says whether a key is made only from the value that another puts in buckets or
// bins, so that some combinations of the two may be impossible.
func dependsOn(key, filled *syntax.Expr) bool {
	usesValue, usesOther := uses(key, eval.Unconverted(filled.Args[0]).String())
	return usesValue && !usesOther && (!eval.IsBucket(filled) || !recursInEachBucket(key, filled))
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
// in every bucket, as the hour does in a day.
func recursInEachBucket(key, bucket *syntax.Expr) bool {
	buckets, err := eval.Buckets(bucket, time.UTC)
	format, ok := eval.WritesTimeAs(key)
	if err != nil || !ok {
		return false
	}
	const minute, hour, day = 60, 60 * 60, 24 * 60 * 60
	start := buckets.Start(0)
	for _, directive := range regexp.MustCompile(`%[-_0-9:]*(.)`).FindAllStringSubmatch(format, -1) {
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
