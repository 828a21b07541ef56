package render

import (
	"bytes"
	"strings"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/merge/internal/chart"
	"github.com/rowfold/rowfold/merge/internal/places"
)

// Styles use the terminal's own palette, so they suit a light or a dark one.
const (
	bold  = "\x1b[1m"
	faint = "\x1b[2m"
	cyan  = "\x1b[36m"
	red   = "\x1b[31m"
	reset = "\x1b[0m"
)

const gap = 2 // between columns

// An alignedTable is a table with its columns measured.
type alignedTable struct {
	table   Table
	options Options
	rules   []places.Rule
	columns []alignedColumn
	bars    *bars // nil for none
}

func alignedBoard(out *output, b Board, o Options) {
	out.underHeadings(b, o, asText(alignedLayout), func(title string, level int) string {
		title = Escape(title)
		if level == 1 {
			return styled(title, bold, o) + "\n" + styled(strings.Repeat("═", displayWidth([]byte(title))), faint, o)
		}
		return styled(title, bold+cyan, o)
	})
}

func styled(text, style string, o Options) string {
	if !o.Color {
		return text
	}
	return style + text + reset
}

func alignedLayout(t Table, o Options) layout {
	a := &alignedTable{table: t, options: o, rules: chart.Rules(t, o.Precision)}
	a.measure()
	a.fit()
	return layout{head: a.addHead, row: a.addRow}
}

func (a *alignedTable) addHead(b *buffer) {
	line := a.startLine(b)
	for i, column := range a.table.Columns() {
		text := b.cell(aggregate.Value{Kind: aggregate.Text, Text: column.Name}, places.Rule{})
		width, indent := displayWidth(text), 0
		if a.columns[i].numeric() {
			indent = a.columns[i].width - width
		}
		line.place(a.columns[i].start+indent, text, width, bold)
	}
	b.add("\n")

	line = a.startLine(b)
	for _, column := range a.columns {
		line.place(column.start, bytes.Repeat([]byte("─"), column.width), column.width, faint)
	}
	b.add("\n")
}

func (a *alignedTable) addRow(b *buffer, r row) {
	line := a.startLine(b)
	for i := range a.columns {
		column := &a.columns[i]
		text := b.cell(r.value(i), a.rules[i])
		indent := 0
		if column.numeric() {
			indent = column.width - column.fraction - wholeWidth(text)
		}
		line.place(column.start+indent, text, displayWidth(text), "")
	}
	if a.bars != nil && !a.isTotal(r) {
		a.bars.draw(&line, r.value(a.bars.column).Float64())
	}
	b.add("\n")
}

// isTotal says whether a row is the one of totals, whose bar would dwarf the others.
func (a *alignedTable) isTotal(r row) bool { return r.number == chart.Groups(a.table) }

// cell returns a value as the table shows it. The result lasts until the next use of scratch.
func (b *buffer) cell(v aggregate.Value, rule places.Rule) []byte {
	b.out, b.scratch = b.scratch[:0], b.out
	if v.Kind == aggregate.Text {
		// Spaces at the end would pass for padding, and make two keys look alike.
		trimmed := strings.TrimRight(v.Text, " ")
		b.addVisible(trimmed)
		b.repeat(`\x20`, len(v.Text)-len(trimmed))
	} else {
		b.out = rule.Append(b.out, v)
	}
	b.out, b.scratch = b.scratch, b.out
	return b.scratch
}

// A line places text at terminal columns. It pads only before text, so no line ends in spaces.
type line struct {
	*buffer
	at          int // the cursor's column
	color, wrap bool
}

func (a *alignedTable) startLine(b *buffer) line {
	return line{buffer: b, color: a.options.Color, wrap: a.options.Width > 0}
}

func (l *line) place(start int, text []byte, width int, style string) {
	if len(text) == 0 {
		return
	}
	// A key too long for its column is never cut. What follows it moves down or along.
	if l.at > 0 && l.at+gap > start {
		if l.wrap {
			l.add("\n")
			l.at = 0
		} else {
			start = l.at + gap
		}
	}
	l.pad(start - l.at)
	l.at = start + width
	if !l.color || style == "" {
		l.out = append(l.out, text...)
		return
	}
	l.add(style)
	l.out = append(l.out, text...)
	l.add(reset)
}
