package cli

import (
	"slices"
	"strconv"
	"strings"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/reader"
)

// SuggestedCommand returns a command that queries an input, which is described,
// with any flags that it is to be read with.
func SuggestedCommand(d reader.Description, file string, flags ...string) string {
	words := append([]string{"rowfold"}, flags...)
	if q := suggest(d); !d.KeyValue {
		for _, key := range q.By {
			words = append(words, "--by", key)
		}
		words = append(words, "--stat", q.Stats[0])
	}
	if file == "<stdin>" {
		file = "-"
	} else if strings.HasPrefix(file, "-") {
		file = "./" + file
	}
	return ShellWords(append(words, file))
}

// suggest returns a query that is likely to say something about the input: by
// the text that repeats most usefully, of the number that varies most.
func suggest(d reader.Description) aggregate.Query {
	switch {
	case d.Log == source.WebLog:
		return aggregate.Query{By: []string{"route(path)"}, Stats: []string{"count,mean(status >= 500) as errors"}}
	case d.Log == source.AppLog && partsOf(d)["time"] != "" && d.Message != "":
		return aggregate.Query{By: []string{"template(" + d.Message + ")"}, Stats: []string{"count,min(" + d.Time + "),max(" + d.Time + ")"}}
	}
	var key, measure, clock *reader.FieldInfo
	keyRank := func(f *reader.FieldInfo) int {
		if f.Distinct < 2 || f.Distinct > max(f.Present/2, 2) {
			return 0
		}
		return f.Present - f.Distinct
	}
	for i := range d.Fields {
		switch f := &d.Fields[i]; {
		case f.Type == "text" && (key == nil || keyRank(f) > keyRank(key)):
			key = f
		case (f.Type == "number" || f.Type == "duration") && !looksLikeID(*f) && !needsMark(*f) && (measure == nil || f.Distinct > measure.Distinct):
			measure = f
		case f.Type == "time" && clock == nil && holdsTimes(*f):
			clock = f
		}
	}
	q := aggregate.Query{Stats: []string{"count"}}
	if clock != nil && (key == nil || keyRank(key) == 0) {
		q.By = []string{"bucket(" + clock.Name + ",'1h')"}
	} else if key != nil {
		q.By = []string{key.Name}
	}
	if measure != nil {
		value := measure.Name
		if measure.Type == "duration" {
			value = "ms(" + value + ")"
		}
		q.Stats[0] += ",mean(" + value + "),p99(" + value + ")"
	}
	return q
}

func looksLikeID(f reader.FieldInfo) bool {
	name := strings.ToLower(f.Name)
	return strings.HasSuffix(name, "id") || slices.Contains([]string{"ts", "time", "timestamp", "port"}, name) || isSerial(f)
}

// isSerial says whether a field's values never repeat, and start by counting up in ones.
func isSerial(f reader.FieldInfo) bool {
	if f.Distinct < f.Present || len(f.Samples) < 3 {
		return false
	}
	first, _ := strconv.Atoi(f.Samples[0])
	for i, sample := range f.Samples {
		if sample != strconv.Itoa(first+i) {
			return false
		}
	}
	return true
}

// needsMark says whether a field's first values may be refused until a flag gives their decimal mark.
func needsMark(f reader.FieldInfo) bool {
	var seen content.Set
	for _, sample := range f.Samples {
		seen |= content.Of([]byte(sample))
	}
	return seen.Has(content.EitherMark) && seen.Mark() == 0
}
