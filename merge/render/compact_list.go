package render

import (
	"math"
	"slices"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/merge/internal/chart"
)

const (
	maxListRows    = 1000
	maxBarredStats = 4 // with more, a bar is too far from its number
	minListBar     = 8
	maxListBar     = 30
	minListText    = 20 // the least that a column of text is cut to, which holds a time
	minListKey     = 36 // likewise for a key, which must tell its row from the others
)

// A list is a result's cells as text, below a line of headings.
type list struct {
	compactSection
	cells   [][]styledText
	widths  []int
	numeric []bool
	barred  bool // the first statistic is numbers, so it gets bars
}

func newList(s compactSection) list {
	l := list{compactSection: s, barred: len(s.Stats) <= maxBarredStats && len(s.Charted) > 0 && s.Charted[0] == s.Stats[0]}
	l.cells = make([][]styledText, 1+min(s.Len(), maxListRows))
	for column, c := range s.Columns() {
		heading := styledText{Escape(s.Name(column)), faint}
		if column == 0 && len(s.Keys) == 1 && s.title != "" {
			heading = styledText{s.title, bold + cyan} // which saves a line
		}
		l.cells[0] = append(l.cells[0], heading)
		width, numeric := widthOf(heading), !c.Key
		for row := range len(l.cells) - 1 {
			var cell styledText
			switch v := s.Cell(row, column); {
			case v.Kind != aggregate.Missing:
				cell.text, numeric = Escape(s.Label(row, column)), numeric && !math.IsNaN(v.Float64())
			case c.Key && row < s.Groups:
				cell = styledText{s.Label(row, column), faint}
			}
			l.cells[1+row], width = append(l.cells[1+row], cell), max(width, widthOf(cell))
		}
		l.widths, l.numeric = append(l.widths, width), append(l.numeric, numeric)
	}
	return l
}

// width is what the list takes with its present widths and the shortest bars.
func (l list) width() int { return l.span(len(l.widths), math.MaxInt) + l.barRoom() }

func (l list) barRoom() int {
	if l.barred {
		return gap + minListBar
	}
	return 0
}

// span is what the first so many columns take if their text is cut to limit. Numbers are never cut.
func (l list) span(columns, limit int) int {
	width := -gap
	for i := range columns {
		width += gap + l.within(i, limit)
	}
	return width
}

func (l list) within(column, limit int) int {
	switch {
	case l.numeric[column]:
		return l.widths[column]
	case l.Columns()[column].Key:
		limit = max(limit, minListKey)
	}
	return min(l.widths[column], limit)
}

// fit cuts the widest columns of text to fit the width. If that is not enough it gives up the
// bars, and then the last columns. It returns how many columns are left.
func (l *list) fit(width int) (columns int) {
	l.barred = l.barred && l.span(len(l.widths), minListText)+l.barRoom() <= width
	width -= l.barRoom()
	for columns = len(l.widths); columns > 1 && l.span(columns, minListText) > width; {
		columns--
	}
	limit := width
	for limit > minListText && l.span(columns, limit) > width {
		limit--
	}
	for i := range columns {
		l.widths[i] = l.within(i, limit)
	}
	return columns
}

// addRest puts the cells of a row that got no column on a line below it, each after its name.
func (p *panel) addRest(l list, cells []styledText, from int) {
	var parts []styledText
	for column := from; column < len(cells); column++ {
		if cells[column].text == "" {
			continue
		}
		item := []styledText{blank(2 * gap), {Escape(l.Name(column)) + " ", faint}, cells[column]}
		if needed := widthOf(item...); parts != nil && widthOf(parts...)+needed > p.width && (l.numeric[column] || p.width-widthOf(parts...) < minListKey) {
			p.addLine(parts...)
			parts = nil
		}
		parts = append(parts, item...)
	}
	if parts != nil {
		p.addLine(parts...)
	}
}

func (p *panel) addList(l list) {
	if l.title != "" && len(l.Keys) != 1 {
		p.addLine(styledText{l.title, bold + cyan})
	}
	columns := l.fit(p.width)
	var scale bars
	if l.barred {
		low, high := 0.0, 0.0
		for row := range min(l.Groups, maxListRows) {
			if n := l.Number(row, l.Charted[0]); !math.IsNaN(n) {
				low, high = min(low, n), max(high, n)
			}
		}
		scale.fit(0, min(p.width-l.width()+minListBar, maxListBar), low, high)
	}
	for i, cells := range l.cells {
		var parts []styledText
		for column, cell := range cells[:columns] {
			cell = cell.cut(l.widths[column])
			item := []styledText{cell, blank(l.widths[column] - widthOf(cell))}
			if l.numeric[column] {
				slices.Reverse(item)
			}
			if column > 0 {
				parts = append(parts, blank(gap))
			}
			parts = append(parts, item...)
		}
		if row := i - 1; l.barred && 0 <= row && row < l.Groups {
			bar, start, _, style := scale.of(nil, l.Number(row, l.Charted[0]))
			parts = append(parts, blank(gap+start), styledText{string(bar), style})
		}
		if p.addLine(parts...); i > 0 {
			p.addRest(l, cells, columns)
		}
	}
	switch more := l.Len() - maxListRows; {
	case more > 0:
		p.addLine(styledText{"and " + chart.Counted(more, "more row"), faint})
	case l.Len() == 0:
		p.addLine(styledText{"none", faint})
	}
}
