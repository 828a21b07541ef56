package render

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/rowfold/rowfold/merge/internal/chart"
)

const (
	defaultCompactWidth = 100
	minCompactWidth     = 40
	maxCompactWidth     = 160 // beyond this, the eye loses the line from a key to its bar
	panelGap            = 4
)

// compactBoard writes a board to be taken in at a glance: the headline figures, and then
// a panel for each other query. Two neighbouring lists share the width if each fits in half.
func compactBoard(out *output, b Board, o Options) {
	width := min(max(cmp.Or(o.Width, defaultCompactWidth), minCompactWidth), maxCompactWidth)
	half := (width - panelGap) / 2
	head := newPanel(o, width)
	if b.Title != "" {
		head.addLine(styledText{Escape(b.Title), bold})
	}
	var sections []compactSection
	for _, s := range b.Sections {
		sections = append(sections, compactSection{chart.NewResult(s.Table, s.options(o).Precision), Escape(cmp.Or(s.Title, s.Name))})
	}
	rest := slices.DeleteFunc(slices.Clone(sections), compactSection.isHeadline)
	head.addFigures(slices.DeleteFunc(sections, func(s compactSection) bool { return !s.isHeadline() }))

	var blocks []string
	if len(head.lines) > 0 {
		blocks = append(blocks, head.String())
	}
	for i := 0; i < len(rest); i++ {
		p := newPanel(o, width)
		switch s := rest[i]; {
		case s.isOverTime():
			p.addTimeCharts(s)
		case i+1 < len(rest) && !rest[i+1].isOverTime() && max(newList(s).width(), newList(rest[i+1]).width()) <= half:
			right := newPanel(o, half)
			p.width, i = half, i+1
			p.addList(newList(s))
			right.addList(newList(rest[i]))
			p.addBeside(right)
		default:
			p.addList(newList(s))
		}
		blocks = append(blocks, p.String())
	}
	out.print(strings.Join(blocks, "\n"))
}

// A compactSection is a result and its title, which is escaped.
type compactSection struct {
	chart.Result
	title string
}

func (s compactSection) isHeadline() bool { return len(s.Keys) == 0 && s.Groups > 0 }

// A styledText is escaped text in one style.
type styledText struct{ text, style string }

func blank(width int) styledText { return styledText{text: strings.Repeat(" ", max(width, 0))} }

func widthOf(parts ...styledText) (width int) {
	for _, part := range parts {
		width += displayWidth([]byte(part.text))
	}
	return width
}

// cut returns text that takes at most width columns, and ends in … if some is gone.
func (s styledText) cut(width int) styledText {
	if widthOf(s) <= width {
		return s
	}
	if width < 1 {
		return styledText{}
	}
	rest := s.text
	for state := -1; ; {
		_, after, taken, next := uniseg.FirstGraphemeClusterInString(rest, state)
		if width -= taken; width < 1 || after == "" {
			return styledText{s.text[:len(s.text)-len(rest)] + "…", s.style}
		}
		rest, state = after, next
	}
}

// A panel is lines of styled text, none wider than it.
type panel struct {
	options Options
	width   int
	lines   [][]styledText
}

func newPanel(o Options, width int) *panel { return &panel{options: o, width: width} }

func (p *panel) addLine(parts ...styledText) {
	room, line := p.width, make([]styledText, len(parts))
	for i, part := range parts {
		line[i] = part.cut(room)
		room -= widthOf(line[i])
	}
	p.lines = append(p.lines, line)
}

// addWrapped adds items on as few lines as hold them whole.
func (p *panel) addWrapped(items [][]styledText) {
	const between = 3
	var line []styledText
	for _, item := range items {
		switch {
		case line == nil:
		case widthOf(line...)+between+widthOf(item...) > p.width:
			p.addLine(line...)
			line = nil
		default:
			line = append(line, blank(between))
		}
		line = append(line, item...)
	}
	p.addLine(line...)
}

// addFigures adds the results with no keys.
func (p *panel) addFigures(sections []compactSection) {
	var results []chart.Titled
	for _, s := range sections {
		results = append(results, chart.Titled{Result: s.Result, Title: s.title})
	}
	var items [][]styledText
	for _, f := range chart.Figures(results) {
		items = append(items, []styledText{{Escape(f.Name) + " ", faint}, {Escape(f.Label), bold}})
	}
	if len(items) > 0 {
		p.addWrapped(items)
	}
}

func (p *panel) addBeside(right *panel) {
	for i, line := range right.lines {
		if i == len(p.lines) {
			p.addLine()
		}
		p.lines[i] = slices.Concat(p.lines[i], []styledText{blank(p.width + panelGap - widthOf(p.lines[i]...))}, line)
	}
}

func (p *panel) String() string {
	var all strings.Builder
	for _, line := range p.lines {
		var text strings.Builder
		for _, part := range line {
			if part.style == "" || strings.TrimSpace(part.text) == "" {
				text.WriteString(part.text)
			} else {
				text.WriteString(styled(part.text, part.style, p.options))
			}
		}
		all.WriteString(strings.TrimRight(text.String(), " ") + "\n")
	}
	return all.String()
}
