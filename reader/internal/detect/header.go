package detect

import (
	"bytes"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/times"
	"github.com/rowfold/rowfold/internal/token"
	"github.com/rowfold/rowfold/reader/internal/format"
)

// A body is the rows below one, to set it against.
type body struct {
	rows  []row
	width int
	nulls content.Nulls

	hasCopies bool // of the row above, which are left out
}

// below leaves out copies of the row itself, as joined files repeat their header.
func (t *table) below(top row) body {
	rows := slices.DeleteFunc(slices.Clone(t.fitting), func(r row) bool { return r.start <= top.start })
	others := slices.DeleteFunc(rows, top.equals)
	return body{rows: others, width: t.width, nulls: t.nulls, hasCopies: len(others) < len(rows)}
}

func (b body) of(cell []byte) content.Set {
	if b.nulls.Match(cell, 0) {
		return content.MissingWords
	}
	holds := content.Of(cell)
	if holds == content.Text && token.IsDigit(cell[0]) && isDurationOrAddress(cell) {
		return content.Times // a name stands out above these as it does above times
	}
	return holds
}

func isDurationOrAddress(cell []byte) bool {
	if _, err := times.Milliseconds(cell); err == nil {
		return true
	}
	_, err := netip.ParseAddr(string(cell))
	return err == nil
}

// kind returns what at least half of a column's values are, of numbers and times.
// Otherwise it is Text, or 0 if the column has no values.
func (b body) kind(column int) content.Set {
	const enough = 9
	var numbers, times, values int
	for _, r := range b.rows {
		holds := b.of(r.cells[column])
		numbers += int(holds & content.Numbers / content.Numbers)
		times += int(holds & content.Times / content.Times)
		if holds.Has(content.Numbers | content.Times | content.Text) {
			if values++; values == enough {
				break
			}
		}
	}
	switch {
	case values == 0:
		return 0
	case 2*(numbers+times) < values:
		return content.Text
	case numbers > times:
		return content.Numbers
	}
	return content.Times
}

func (b body) anyTyped() bool {
	for column := range b.width {
		if b.kind(column).Has(content.Numbers | content.Times) {
			return true
		}
	}
	return false
}

// recurs says whether a cell of text is in its column again.
func (b body) recurs(top row) bool {
	for column, cell := range top.cells[:min(len(top.cells), b.width)] {
		if b.of(cell) == content.Text && slices.ContainsFunc(b.rows, func(r row) bool { return bytes.Equal(r.cells[column], cell) }) {
			return true
		}
	}
	return false
}

// A verdict is what a row's shape says of it.
type verdict uint8

const (
	either verdict = iota
	isData
	isNames
)

// judge sets each cell of a row against the column below it.
func (b body) judge(top row) verdict {
	var words, values, unsure, missing int
	for column, cell := range top.cells[:min(len(top.cells), b.width)] {
		kind, holds := b.kind(column), b.of(cell)
		switch {
		case kind == content.Text:
		case !holds.Has(content.Numbers | content.Times | content.Text):
			missing += int(min(kind, 1))
		case kind == 0 && holds == content.Text:
		case holds == content.Text && mayBeDamagedNumber(cell):
			unsure++
		case holds == content.Text, kind == content.Numbers && holds == content.Times:
			words++
		case isYear(cell) && slices.ContainsFunc(b.rows, func(r row) bool { return b.of(r.cells[column]).Has(content.Numbers) && !isYear(r.cells[column]) }):
			unsure++
		default:
			values++
		}
	}
	switch {
	case words == 0 && (b.mayBeNumberedNames(top) || b.headsIndex(top) || b.mayBeColumnNumbers(top)):
		return either
	case words > 0 && values == 0 && (words != 1 || !b.recurs(top)):
		return isNames
	case words == 0 && (values > 0 || unsure == 0 && missing > 0 && len(top.cells[0]) > 0):
		return isData
	}
	return either
}

// mayBeNumberedNames says whether a row is any labels and then rising whole numbers, as the header of a pivot
// table is, and differs from the rows below it in one rare way or two common ones.
func (b body) mayBeNumberedNames(top row) bool {
	first := b.width
	for first > 1 && first <= len(top.cells) && isWhole(top.cells[first-1]) {
		first--
	}
	numbers := b.width - first
	if numbers == 0 || len(b.rows) == 0 || !rises(top.cells[first:b.width]) {
		return false
	}
	anyRises := slices.ContainsFunc(b.rows, func(r row) bool { return rises(r.cells[first:b.width]) })
	anyWhole, oddLength := false, false
	for column := first; column < b.width; column++ {
		anyWhole = anyWhole || slices.ContainsFunc(b.rows, func(r row) bool { return isWhole(r.cells[column]) })
		oddLength = oddLength || !slices.ContainsFunc(b.rows, func(r row) bool { return token.LeadingDigits(r.cells[column]) == len(top.cells[column]) })
	}
	if first == 1 && numbers > 1 && !anyWhole {
		return true
	}
	corner, names, signs := top.cells[0], top.cells[first:b.width], 0
	standsAlone := func(first int) bool {
		return stepOf(top.cells[first:b.width]) > 0 && !slices.ContainsFunc(b.rows, func(r row) bool { return stepOf(r.cells[first:b.width]) > 0 })
	}
	if numbers > 2 && b.kind(0) == content.Text && standsAlone(first) || first == 1 && numbers > 1 && string(corner) == "0" && standsAlone(0) {
		return true
	}
	counts := numbers > 1 && countsUp(names)
	areCodes := len(names[0]) > 2 && len(names[0]) == len(names[numbers-1]) // such as statuses or months
	for _, differs := range []bool{
		len(corner) == 0 && b.likeness(0, corner) == leftOut,
		len(corner) == 0 && string(names[0]) == "0", // pandas numbers the columns that have no names
		len(corner) > 0 && 'a' <= corner[0] && corner[0] <= 'z' && b.likeness(0, corner) == different,
		(areCodes || counts) && oddLength && len(corner) > 0,
		counts && !slices.ContainsFunc(b.rows, func(r row) bool { return slices.EqualFunc(r.cells[first:b.width], names, bytes.Equal) }),
		areCodes && numbers > 1 && len(names[0]) > 4 && bytes.HasPrefix(names[1], names[0][:3]),
		areCodes && numbers > 2 && !anyRises,
		numbers > 4 && !anyRises,
	} {
		if differs {
			signs++
		}
	}
	return signs > 1 && b.kind(0) == content.Text
}

// headsIndex says whether only the first cell of a row is blank, and the rows below are numbered there, as pandas numbers them.
func (b body) headsIndex(top row) bool {
	if len(top.cells[0]) > 0 || b.width < 2 || top.filled() != b.width-1 || len(b.rows) == 0 {
		return false
	}
	index := make([][]byte, len(b.rows))
	for i, r := range b.rows {
		index[i] = r.cells[0]
	}
	return len(index) > 1 && countsUp(index) || string(top.cells[1]) == "0" && countsUp(top.cells[1:b.width]) && b.kind(0) != content.Text && !slices.ContainsFunc(index, isBlank)
}

// countsUp says whether cells are 0, 1, 2 and so on, or 1, 2, 3.
func countsUp(cells [][]byte) bool {
	return (string(cells[0]) == "0" || string(cells[0]) == "1") && (len(cells) == 1 || stepOf(cells) == 1)
}

// stepOf returns by how much each of some whole numbers exceeds the one before, or 0 if that varies.
func stepOf(cells [][]byte) (step int) {
	last := 0
	for i, cell := range cells {
		n, err := strconv.Atoi(string(cell))
		if err != nil || i > 1 && n-last != step {
			return 0
		}
		step, last = n-last, n
	}
	return step
}

func isWhole(cell []byte) bool { return len(cell) > 0 && token.LeadingDigits(cell) == len(cell) }

// rises says whether cells are whole numbers, each greater than the one before.
func rises(cells [][]byte) bool {
	last := -1
	for _, cell := range cells {
		n, err := strconv.Atoi(string(cell))
		if err != nil || n <= last {
			return false
		}
		last = n
	}
	return true
}

// mayBeDamagedNumber says whether text is more like 1.5x, about 1.5 or #DIV/0! than like a name.
func mayBeDamagedNumber(cell []byte) bool {
	lastWord := cell[bytes.LastIndexByte(cell, ' ')+1:]
	return token.IsDigit(cell[0]) || len(cell) > 1 && (cell[0] == '-' || cell[0] == '#') || content.Of(lastWord).Has(content.Point)
}

func isYear(cell []byte) bool {
	return len(cell) == 4 && token.LeadingDigits(cell) == 4 && "1800" <= string(cell) && string(cell) <= "2100"
}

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
	return t.fitting[slices.IndexFunc(t.fitting, func(r row) bool {
		return r.filled() >= most || len(r.cells[t.width-1]) > 0 || r.filled() > max(t.width/2, 1)
	})]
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
