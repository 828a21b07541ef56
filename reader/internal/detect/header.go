package detect

import (
	"bytes"
	"slices"
	"strings"

	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/reader/internal/format"
)

// candidate returns the first full row of the usual width: one that does not owe
// its width to a spreadsheet's padding. A note beside a few rows of data makes the others no titles.
func (t *table) candidate() row {
	counts, most := make([]int, len(t.fitting)), 0
	for i, r := range t.fitting {
		counts[i] = r.filled()
	}
	usual := slices.Sorted(slices.Values(counts))[len(counts)/2]
	isValue := func(cell []byte) bool { return content.Of(cell).Has(content.Numbers|content.Times) && !isYear(cell) }
	for i, r := range t.fitting {
		if counts[i] > most && (counts[i] <= usual || usual == 1 || !slices.ContainsFunc(r.cells, isValue)) {
			most = counts[i]
		}
	}
	first := 0
	for counts[first] < most && counts[first] <= max(t.width/2, 1) && len(t.fitting[first].cells[t.width-1]) == 0 {
		first++
	}
	return t.fitting[first]
}

// asked counts the query's fields that a row would name. The names that a table
// of keys and numbers has anyway prove nothing.
func (d *detector) asked(r row) (n int) {
	for _, f := range d.needs.Fields {
		name := f.Flat()
		if name != "" && (name != "key" && name != "value" || !isPair(r)) &&
			slices.ContainsFunc(r.cells, func(cell []byte) bool { return strings.EqualFold(string(cell), name) }) {
			n++
		}
	}
	return n
}

// namedRow returns the place of the row that has most of the query's names, or -1.
// Below the candidate, that must be words above numbers or times.
func (d *detector) namedRow(t *table) int {
	if len(t.fitting) == 0 || len(d.needs.Fields) == 0 {
		return -1
	}
	candidate, best, most := t.candidate(), -1, 0
	for i, r := range t.rows {
		isBelow := r.start > candidate.start
		if isBelow && t.fits(r) && r.holds().Has(content.Numbers|content.Times) {
			break
		}
		if n := d.asked(r); n > most && (!isBelow || t.fits(r) && t.below(r).judge(r) == isNames) {
			best, most = i, n
		}
	}
	return best
}

// findHeader returns the header, or nil if there is none.
func (d *detector) findHeader(t *table) (*row, error) {
	if len(t.fitting) == 0 {
		t.setWidth(max(len(t.rows[0].cells), 1))
	}
	if len(t.fitting) == 0 || d.hints.NoHeader {
		return nil, nil
	}
	top := t.candidate()
	below := t.below(top)
	repeats := func(names []string) bool {
		return len(names) > 0 && !slices.ContainsFunc(top.cells, func(cell []byte) bool {
			return len(cell) > 0 && !slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, string(cell)) })
		})
	}
	if named := d.namedRow(t); named >= 0 && (d.hints.Columns == nil || below.judge(top) == isNames) {
		return &t.rows[named], nil
	}
	if d.hints.Header || repeats(d.hints.Columns) {
		return &top, nil
	}

	verdict, line := below.judge(top), t.line(top)
	if t.layout.Format == format.Pairs && isPair(top) && !isYear(top.cells[1]) && (d.hints.Format != "" || !below.mayBeColumnNumbers(top)) {
		verdict = isData // even if most values below it are bad
	}
	if verdict != isNames && len(t.comments) > 0 && t.layout.Format != format.Pairs && d.hints.Columns == nil {
		// Plotting tools and NumPy write their header as a comment.
		if last := t.comments[len(t.comments)-1]; t.width > 1 && t.fits(last) && (d.asked(last) > 0 || t.below(last).judge(last) == isNames) {
			if d.asked(last) == 0 && !d.needs.Explore {
				d.note("took the comment %.60q as a header", t.line(last))
			}
			last.cells[0] = bytes.TrimLeft(last.cells[0], "# ")
			return &last, nil
		}
	}
	switch {
	case verdict == isData, verdict == either && d.hints.Columns != nil:
		if first := t.rows[0]; first.start < top.start && t.fits(first) && first.filled() == 1 && !below.recurs(first) &&
			!slices.ContainsFunc(below.rows, func(r row) bool { return r.filled() == 1 }) {
			return nil, d.refuse(first.start, "%.60q may be a title or a row: give --skip-lines to leave it out, or --no-header to count it", t.line(first))
		}
		return nil, nil
	case d.hints.Columns != nil:
		return &top, d.refuse(top.start, "%.60q looks like other names than those of --columns: give --header to replace them, or --no-header if it is a row", line)
	case repeats(d.precedent().Names()), slices.ContainsFunc(d.needs.Fields, isNamedColumn) && !d.mayLackFields(t):
		// In the second case the query fails either way, and the names make the better message.
	case len(below.rows) > 0 && below.rows[0].isRule():
	case verdict == either:
		return &top, d.refuse(top.start, "%.60q may be a header or a row: give --header or --no-header", line)
	case len(below.rows) > 1 && t.width > 1 && !below.rows[0].holds().Has(content.Numbers|content.Times) && t.isSecondHeader(below.rows[0]):
		return &top, d.refuse(top.start, "%.60q and the line below it both look like a header: give --header if the first is, or --skip-lines to leave it out", line)
	}
	if !d.needs.Explore && !repeats(d.precedent().Names()) {
		d.note("took the line %.60q as a header; give --no-header if it is a row", line)
	}
	return &top, nil
}

// refuseRowAsNames refuses an aligned table whose first line has a number, as a row of uniq -c does, unless the query names a cell of it.
func (d *detector) refuseRowAsNames() error {
	l := &d.reading.Layout
	if l.Format != format.Columns {
		return nil
	}
	names := row{cells: bytes.Fields([]byte(l.Declaration))}
	isNumber := func(name []byte) bool { return content.Of(name).Has(content.Numbers) && !isYear(name) }
	if !slices.ContainsFunc(names.cells, isNumber) || d.asked(names) > 0 {
		return nil
	}
	return d.refuse(l.Start, "--format columns needs a header, and %.60q may be a row: if it is, cut the lines with --pattern; "+
		"if not, name one of its columns in the query", strings.TrimSpace(l.Declaration))
}

// isSecondHeader says whether the row under the first may be the header, and the first a title.
func (t *table) isSecondHeader(r row) bool {
	below := t.below(r)
	return below.judge(r) == isNames && !below.isLabelledLike(r)
}

// isNamedColumn says whether only a header can give a table this field.
func isNamedColumn(f field.Field) bool { return len(f.Path) > 0 && !f.IsLine() }

// mayLackFields says whether the query can run on a table that has none of its names in a header.
func (d *detector) mayLackFields(t *table) bool {
	return d.needs.AllowAbsent || t.width == 2 && slices.ContainsFunc(d.needs.Fields, func(f field.Field) bool {
		return f.Flat() == "key" || f.Flat() == "value"
	})
}
