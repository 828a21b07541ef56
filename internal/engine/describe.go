package engine

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/detect"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/format"
	"github.com/rowfold/rowfold/internal/times"
)

// A Description tells what the start of an input holds.
type Description struct {
	Reading detect.Reading
	Rows    int // how many were looked at
	Fields  []FieldInfo
	More    bool // it has more fields than those
}

// maxDescribed is the most fields in a Description.
const maxDescribed = 1000

// A FieldInfo describes one field.
type FieldInfo struct {
	Name     string // as a query spells it
	Type     string // text, number, time or duration; empty if no row has a value
	Present  int    // in how many rows it has a value
	Distinct int
	Samples  []string // its first few distinct values
}

// Describe looks at the rows in an input's head. Where a query would refuse the
// input as in doubt, it takes the likelier reading and has a note of that.
func Describe(in detect.Preview, hints detect.Hints) (d Description, err error) {
	const samples = 3
	if d.Reading, err = detect.Read(in, hints, detect.Needs{Explore: true}); err != nil {
		return d, err
	}
	layout := d.Reading.Layout
	fields, more, err := layout.Fields(in.Head[layout.Start:], maxDescribed)
	if layout.Format == format.Lines {
		fields = append(fields, field.Named("_line"))
	}
	d.Fields, d.More = make([]FieldInfo, len(fields)), more
	census := make([]struct {
		holds     content.Set
		durations int
		seen      map[string]bool
	}, len(fields))
	for i, f := range fields {
		d.Fields[i].Name, census[i].seen = f.String(), map[string]bool{}
	}
	d.Rows = detect.Sample(in, layout, fields, func(i int, cell []byte) bool {
		info, c := &d.Fields[i], &census[i]
		if info.Present++; c.seen[string(cell)] {
			return true
		}
		c.seen[string(cell)] = true
		c.holds |= content.Of(cell)
		if _, err := times.Milliseconds(cell); err == nil || decimal.IsMissing(cell) {
			c.durations++
		}
		if len(info.Samples) < samples {
			info.Samples = append(info.Samples, string(cell))
		}
		return true
	})
	for i, c := range census {
		info := &d.Fields[i]
		switch info.Distinct = len(c.seen); {
		case len(c.seen) == 0:
		case c.holds.Typed() && c.holds.OnlyTimes():
			info.Type = "time"
		case c.holds.Typed():
			info.Type = "number"
			d.Reading.Columns = append(d.Reading.Columns, content.Column{Name: info.Name, Seen: c.holds, Mark: cmp.Or(hints.Mark, c.holds.Mark())})
		case c.durations == len(c.seen) && c.holds.Has(content.Text):
			info.Type = "duration"
		default:
			info.Type = "text"
		}
	}
	return d, err
}

// Suggest returns a query that is likely to say something about the input: by
// the text that repeats most usefully, of the number that varies most.
func (d Description) Suggest() Query {
	var key, measure, clock *FieldInfo
	keyRank := func(f *FieldInfo) int {
		if f.Distinct < 2 || f.Distinct > max(f.Present/2, 2) {
			return 0
		}
		return f.Present - f.Distinct
	}
	for i := range d.Fields {
		switch f := &d.Fields[i]; {
		case f.Type == "text" && (key == nil || keyRank(f) > keyRank(key)):
			key = f
		case (f.Type == "number" || f.Type == "duration") && !looksLikeID(f.Name) && (measure == nil || f.Distinct > measure.Distinct):
			measure = f
		case f.Type == "time" && clock == nil:
			clock = f
		}
	}
	q := Query{Stats: []string{"count"}}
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

func looksLikeID(name string) bool {
	name = strings.ToLower(name)
	return strings.HasSuffix(name, "id") || slices.Contains([]string{"ts", "time", "timestamp", "port"}, name)
}
