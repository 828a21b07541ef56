package detect

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize/english"

	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/token"
	"github.com/rowfold/rowfold/reader/internal/format"
)

// takeTable completes the reading of a table whose delimiter is known.
func (d *detector) takeTable(t *table) error {
	layout := &d.reading.Layout
	*layout = t.layout
	if layout.Start = len(d.text); len(t.rows) == 0 {
		d.notePassedOver(t, layout.Start)
		return nil
	}
	header, err := d.findHeader(t)
	if err != nil {
		return err
	}
	top, data := row{start: -1}, t.rows[0]
	if header != nil {
		top, data = *header, *header
		layout.Header, layout.Start = true, min(header.end+1, len(d.text))
		d.takeNames(t, *header)
	} else {
		layout.Start = data.start
	}
	d.notePassedOver(t, data.start)

	below := t.below(top)
	if header != nil {
		layout.Units = below.cutUnits(top)
	}
	twoColumns := t.width == 2 || t.width == 3 && !slices.ContainsFunc(t.fitting, func(r row) bool { return r.start >= top.start && len(r.cells[2]) > 0 })
	d.reading.KeyValue = layout.Format == format.Pairs || twoColumns && below.kind(1) == content.Numbers
	switch {
	case d.hints.Columns != nil && (header == nil || d.hints.Header):
		layout.Header, layout.Names = true, d.hints.Columns
	case header == nil:
		for i := range t.width {
			layout.Names = append(layout.Names, "$"+strconv.Itoa(i+1))
		}
		if d.reading.KeyValue {
			copy(layout.Names, []string{"key", "value"})
		}
	}
	layout.Trailing = below.endsWithDelimiters(len(layout.Names))
	if layout.Format == format.Pairs && !suitsPairs(layout) {
		layout.Format = format.CSV
	}
	if layout.Header && !d.hints.NoHeader && header == nil {
		layout.HeaderCells = layout.Names
	}
	for column := range t.width {
		if below.kind(column).Has(content.Numbers|content.Times) && content.Of(below.rows[0].cells[column]) != content.Text {
			layout.Typed = append(layout.Typed, column)
		}
	}
	return nil
}

// endsWithDelimiters says whether most rows have an empty cell past so many, which then all must.
func (b body) endsWithDelimiters(width int) bool {
	longer := 0
	for _, r := range b.rows {
		if len(r.cells) == width+1 {
			longer++
		}
	}
	return 2*longer > len(b.rows)
}

// suitsPairs says whether the splitter for pairs can read a table. It knows just two cells,
// and takes any line that ends in a digit for a row.
func suitsPairs(l *format.Layout) bool {
	endsInDigit := func(name string) bool { return name != "" && token.IsDigit(name[len(name)-1]) }
	return !l.Trailing && l.Units == nil &&
		(!l.Header || len(l.Names) == 2 && len(l.HeaderCells) <= 2 && !slices.ContainsFunc(slices.Concat(l.Names, l.HeaderCells), endsInDigit))
}

// hasUnnamedColumn says whether the empty cell that ends a header heads a column. If few rows fill it, and
// with what the column before it holds, then those have a delimiter too many instead.
func (t *table) hasUnnamedColumn(header row) bool {
	last := len(header.cells) - 1
	rest, extra := body{width: last, nulls: t.nulls}, [][]byte{}
	for _, r := range t.rows {
		switch {
		case r.start <= header.start || len(r.cells) < last || len(r.cells) > last+1:
		case len(r.cells) > last && len(r.cells[last]) > 0:
			extra = append(extra, r.cells[last])
		default:
			rest.rows = append(rest.rows, r)
		}
	}
	before := rest.kind(last - 1)
	isPastPadding := len(extra) > 0 && before == 0 && len(header.cells[last-1]) == 0 // one delimiter too many shifts no value so far
	return len(extra) > len(rest.rows) || isPastPadding ||
		len(extra) > 0 && before != 0 && !slices.ContainsFunc(extra, func(cell []byte) bool { return rest.of(cell).Has(before) })
}

// takeNames makes the table as wide as its header, less an empty last cell that heads no column.
func (d *detector) takeNames(t *table, header row) {
	width := len(header.cells)
	isAsked := slices.ContainsFunc(d.needs.Fields, func(f field.Field) bool { return f.Position == width })
	if width > 1 && len(header.cells[width-1]) == 0 && !isAsked && !t.hasUnnamedColumn(header) {
		width--
	}
	t.setWidth(width)
	cells := header.texts()
	d.reading.Layout.Names, d.reading.Layout.HeaderCells = slices.Clip(cells[:width]), cells
}

// addTitle has a line passed over if it comes again, unless it has a number and so may be a row.
func (d *detector) addTitle(cells [][]byte) {
	const most = 100
	layout := &d.reading.Layout
	if len(cells) == 0 || len(layout.Titles) == most || (row{cells: cells}).holds().Has(content.Numbers) {
		return
	}
	layout.Titles = append(layout.Titles, row{cells: cells}.texts())
}

// notePassedOver tells of the titles and comments before an offset.
func (d *detector) notePassedOver(t *table, offset int) {
	above := slices.DeleteFunc(slices.Concat(t.comments, t.rows), func(r row) bool { return r.start >= offset })
	if t.start > d.start { // Excel's sep=;
		cells, _ := t.layout.Cells(nil, t.text, d.start)
		d.addTitle(cells)
	}
	if len(above) == 0 {
		return
	}
	lines := 0
	for _, r := range above {
		d.addTitle(r.cells)
		lines += 1 + bytes.Count(t.line(r), []byte("\n"))
	}
	d.note("passed over %s of titles or comments above the table, from %.60q", english.Plural(lines, "line", ""), t.line(above[0]))
}
