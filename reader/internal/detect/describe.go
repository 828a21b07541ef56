package detect

import (
	"cmp"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/internal/times"
	"github.com/rowfold/rowfold/reader/internal/format"
)

// maxDescribed is the most fields in a Description.
const maxDescribed = 1000

// Describe looks at the rows in an input's head. Where a query would refuse the
// input as in doubt, it takes the likelier reading and has a note of that.
func Describe(in Preview, hints source.Options) (d source.Description, err error) {
	const samples = 3
	reading, err := Read(in, hints, source.Needs{Explore: true})
	if err != nil {
		return d, err
	}
	layout := reading.Layout
	d.Notes, d.KeyValue, d.Whole = reading.Notes, reading.KeyValue, in.Whole
	d.Table, d.SharedByPrograms = layout.IsTable(), layout.Format == format.App && len(layout.Wrappers) > 0
	d.OwnNames = layout.Format != format.JSONL && layout.Format != format.Logfmt && !layout.Header
	fields, more, err := layout.Fields(in.Head[layout.Start:], maxDescribed)
	if layout.Format == format.Lines {
		fields = append(fields, field.Named("_line"))
	}
	d.Fields, d.More = make([]source.FieldInfo, len(fields)), more
	census := make([]struct {
		holds     content.Set
		durations int
		seen      map[string]bool
	}, len(fields))
	for i, f := range fields {
		d.Fields[i].Name, census[i].seen = f.String(), map[string]bool{}
	}
	d.Rows = Sample(in, layout, fields, func(i int, cell []byte) bool {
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
			reading.Columns = append(reading.Columns, content.Column{Name: info.Name, Seen: c.holds, Mark: cmp.Or(hints.Mark, c.holds.Mark())})
		case c.durations == len(c.seen) && c.holds.Has(content.Text):
			info.Type = "duration"
		default:
			info.Type = "text"
		}
	}
	d.Unread, d.Notes = countUnread(in, reading, d.Notes)
	d.Reading = reading.String()
	assignRoles(&d, layout)
	return d, err
}
