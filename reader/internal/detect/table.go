package detect

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/reader/internal/format"
)

// delimiters are those that are found unasked. Of two that fit equally well,
// the first is the less likely to be mere text.
const delimiters = "\t;|,"

// Limits on a sample, past any comments. It has room for a long run of titles.
const (
	sampleRows  = 48
	sampleCells = 1024 // unless that is too few rows
)

// A table is the first rows of an input, as one delimiter cuts them.
type table struct {
	layout   format.Layout
	text     []byte
	start    int
	nulls    content.Nulls
	comments []row // the lines at the top that start with # and are no rows
	rows     []row // the rest, but for blank ones
	width    int   // the commonest number of cells
	fitting  []row // the rows of that width
}

type row struct {
	start, end int
	cells      [][]byte // nil if its quotes are wrong
	mayGuard   bool     // it has a ', which makes dashes a value
}

func (t *table) line(r row) []byte { return bytes.TrimSpace(t.text[r.start:r.end]) }

// filled counts the cells that are not empty.
func (r row) filled() (n int) {
	for _, cell := range r.cells {
		n += min(len(cell), 1)
	}
	return n
}

// holds returns what the row's cells show together.
func (r row) holds() (all content.Set) {
	for _, cell := range r.cells {
		all |= content.Of(cell)
	}
	return all
}

func (r row) equals(other row) bool { return slices.EqualFunc(r.cells, other.cells, bytes.EqualFold) }

func (r row) texts() []string {
	texts := make([]string, len(r.cells))
	for i, cell := range r.cells {
		texts[i] = string(cell)
	}
	return texts
}

func (r row) isRule() bool { return !r.mayGuard && format.IsRule(r.cells) }

// fits says whether a row has the table's width, or an empty cell more.
func (t *table) fits(r row) bool {
	return len(r.cells) == t.width || len(r.cells) == t.width+1 && len(r.cells[t.width]) == 0
}

func (d *detector) sample(f format.Format, delimiter byte, start int) *table {
	if delimiter == '\t' {
		f = cmp.Or(f, format.TSV)
	}
	t := &table{layout: format.Layout{Format: cmp.Or(f, format.CSV), Delimiter: delimiter}, text: d.text, start: start, nulls: d.needs.Nulls}
	cells := make([][]byte, 0, 2*sampleRows)
	for at, end := start, 0; at < len(t.text) && len(t.rows) < sampleRows && (len(cells) < sampleCells || len(t.rows) < sampleRows/4); at = end + 1 {
		text, hashed := t.text, len(t.rows) == 0 && t.text[at] == '#'
		if end = endOfLine(text, at); d.isComment(text[at:end]) {
			continue
		} else if hashed { // a quote in a comment opens nothing
			text = text[:end]
		}
		first := len(cells)
		cells, end = t.layout.Cells(cells, text, at)
		switch r := (row{at, end, slices.Clip(cells[first:]), bytes.IndexByte(text[at:end], '\'') >= 0}); {
		case len(r.cells) > 0 && r.filled() == 0:
		case hashed && t.isComment(r):
			t.comments, cells = append(t.comments, r), slices.Clip(cells)[len(cells):]
		default:
			t.rows = append(t.rows, r)
		}
	}
	t.setWidth(t.usualWidth())
	return t
}

// isComment judges a line at the top that starts with #, as #f00,1 and #name,city do too.
func (t *table) isComment(r row) bool {
	line := t.line(r)
	if t.layout.Format == format.Pairs {
		return !isPair(r)
	}
	return len(line) == 1 || line[1] == ' ' || line[1] == '#'
}

// usualWidth returns the commonest number of cells, or 1 if most rows lack the delimiter.
func (t *table) usualWidth() int {
	counts := map[int]int{}
	width, first := 1, 0
	for _, r := range t.rows {
		n := len(r.cells)
		counts[n]++
		if n > 1 && (width == 1 || counts[n] > counts[width] || counts[n] == counts[width] && counts[n] > 1 && n > width) {
			width = n
		}
	}
	// Lines of one cell above the table are titles, and those among its rows count against it.
	for first < len(t.rows) && len(t.rows[first].cells) != width {
		counts[len(t.rows[first].cells)]--
		first++
	}
	if counts[1] > counts[width] || counts[width] == 1 && first > 1 {
		return 1
	}
	return width
}

func (t *table) setWidth(width int) {
	t.width = width
	t.fitting = slices.DeleteFunc(slices.Clone(t.rows), func(r row) bool { return !t.fits(r) })
}

func isPair(r row) bool { return len(r.cells) == 2 && content.Of(r.cells[1]).Has(content.Numbers) }

// samplePairs returns a sample if the input is in the challenge's format: it was
// said to be, or most of its first lines are key;number with nothing to unquote or trim.
func (d *detector) samplePairs() *table {
	said := format.Format(d.hints.Format) == format.Pairs
	if delimiter, _ := d.declaredDelimiter(); !said && (d.hints.Format != "" || cmp.Or(d.hints.Delimiter, ';') != ';' ||
		delimiter != 0 || len(d.hints.Columns) > 2 || d.knows(content.QuotedKey) || bytes.IndexByte(d.text[d.start:], ';') < 0) {
		return nil
	}
	t := d.sample(format.Pairs, ';', d.start)
	t.setWidth(2)
	if said {
		return t
	}
	pairs, spaced, others := 0, 0, 0
	for i, r := range t.rows {
		key, value, _ := bytes.Cut(bytes.TrimRight(t.text[r.start:r.end], "\r"), []byte{';'})
		switch {
		case len(r.cells) == 2 && (len(value) != len(r.cells[1]) || len(bytes.TrimSpace(key)) != len(r.cells[0])):
			return nil
		case isPair(r):
			pairs, spaced = pairs+1, spaced+min(len(key)-len(r.cells[0]), 1)
		case len(r.cells) != 2 || i > 0 && content.Of(r.cells[1]).Has(content.Text|content.Times):
			others++
		}
	}
	if pairs == 0 || pairs < others || 2*spaced > pairs || t.hasQuotedKey() {
		return nil
	}
	// If the first line is no pair, it may be the header of a table with another delimiter or width.
	if first := t.rows[0]; len(first.cells) != 2 {
		if other := d.bestTable(); pairs == others && len(first.cells) > 2 || other.width > 1 && len(other.fitting) == len(other.rows) {
			return nil
		}
	}
	return t
}

// hasQuotedKey says whether some line of the head starts a record of CSV whose first cell is in quotes.
func (t *table) hasQuotedKey() bool {
	quoted := format.Layout{Format: format.CSV, Delimiter: ';', Names: make([]string, 2)}
	for at := t.start; ; at++ {
		n := bytes.Index(t.text[at:], quote)
		if n < 0 {
			return false
		}
		if at += n; at == t.start || t.text[at-1] == '\n' {
			if cells, _ := quoted.Cells(nil, t.text, at); isPair(row{cells: cells}) {
				return true
			}
		}
	}
}

// declaredDelimiter reads Excel's first line, sep=; and returns where the next starts.
func (d *detector) declaredDelimiter() (delimiter byte, next int) {
	const prefix = "sep="
	end := endOfLine(d.text, d.start)
	line := bytes.Trim(d.text[d.start:end], "\"\r")
	if len(line) != len(prefix)+1 || !bytes.EqualFold(line[:len(prefix)], []byte(prefix)) || Validate(source.Options{Delimiter: line[len(prefix)]}) != nil {
		return 0, d.start
	}
	return line[len(prefix)], min(end+1, len(d.text))
}

// bestTable tries each delimiter that occurs, unless one is given, and falls back on the comma.
func (d *detector) bestTable() *table {
	declared, start := d.declaredDelimiter()
	delimiter := cmp.Or(d.hints.Delimiter, declared)
	if format.Format(d.hints.Format) == format.TSV {
		delimiter = cmp.Or(delimiter, '\t')
	}
	best := d.sample(format.Format(d.hints.Format), cmp.Or(delimiter, ','), start)
	if delimiter != 0 || len(best.rows) == 0 {
		return best
	}
	if best.isColumnOfCommaNumbers(d.hints.Mark) {
		return d.sample(format.Format(d.hints.Format), ';', start)
	}
	seen := d.text[start:best.rows[len(best.rows)-1].end]
	for _, rival := range slices.Backward([]byte(strings.TrimSuffix(delimiters, ","))) {
		if bytes.IndexByte(seen, rival) >= 0 {
			if t := d.sample(format.Format(d.hints.Format), rival, start); t.width > 1 && t.score() >= best.score() {
				best = t
			}
		}
	}
	return best
}

// score says how much the sample looks like a table: its rows are of one width, have
// numbers, and have no other delimiter left in them. A row counts for each of its lines,
// since a wrong delimiter makes several rows of a quoted cell.
func (t *table) score() (score int) {
	if t.width == 1 {
		return 0
	}
	lines := func(start, end int) int { return 1 + bytes.Count(t.text[start:end], []byte("\n")) }
	for i, r := range t.fitting {
		holds, clean, points := r.holds(), t.isClean(r), 4
		if i == 0 && clean && r.filled() > 1 && !holds.Has(content.Numbers|content.Times) && len(t.fitting) > 1 {
			for _, each := range t.rows { // names hold a stray delimiter far less often than data does
				score += 4 * lines(each.start, each.end)
			}
		}
		if clean {
			points += 4
		}
		if holds.Has(content.Numbers) {
			points++
		}
		score += points * lines(r.start, r.end)
	}
	return score
}

// isClean says that no other delimiter is left in a row, but in numbers and in quotes, and
// that no cell is the half of a quoted one.
func (t *table) isClean(r row) bool {
	return !slices.ContainsFunc(r.cells, func(cell []byte) bool {
		isSuspect := bytes.ContainsAny(cell, delimiters) && !content.Of(cell).Has(content.Numbers) || bytes.HasPrefix(cell, quote)
		return isSuspect && !bytes.Contains(t.text[r.start:r.end], slices.Concat(bytes.ReplaceAll(cell, quote, []byte(`""`)), quote))
	})
}

var quote = []byte{'"'}

// isColumnOfCommaNumbers says whether the sample's commas all lie within the
// numbers of a lone column, such as 1,5 under the header "price".
func (t *table) isColumnOfCommaNumbers(mark byte) bool {
	isCut := func(r row) bool { return len(r.cells) > 1 }
	return (!isCut(t.rows[0]) || mark == ',') && slices.ContainsFunc(t.rows, isCut) &&
		!slices.ContainsFunc(t.rows, func(r row) bool { return isCut(r) && !content.Of(t.line(r)).Has(content.Numbers) })
}

// isTable tells a table from plain text: something says that it is one, or its
// rows nearly all have one width and are more than a column of words.
func (d *detector) isTable(t *table) bool {
	name := strings.ToLower(path.Base(d.Name))
	if wantsTable(d.hints) || d.hints.NoHeader || len(t.rows) == 0 || t.start > d.start ||
		strings.Contains(name, ".csv") || strings.Contains(name, ".tsv") || d.namedRow(t) >= 0 {
		return true
	}
	if len(t.fitting) == 0 {
		return false
	}
	last := t.fitting[len(t.fitting)-1]
	below := len(t.rows) - slices.IndexFunc(t.rows, t.fits)
	if t.below(t.fitting[0]).anyTyped() || len(t.fitting) == 1 && last.holds().Has(content.Numbers) {
		return 2*len(t.fitting) >= below
	}
	return t.width > 1 && 4*len(t.fitting) >= 3*below && 2*len(t.fitting) > len(t.rows)
}
