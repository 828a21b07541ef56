package render

import (
	"strings"

	"github.com/rowfold/rowfold/merge/internal/chart"
)

func markdownBoard(out *output, b Board, o Options) {
	out.underHeadings(b, o, asText(markdownLayout), func(title string, level int) string {
		// A heading would lose the # at its end.
		return strings.Repeat("#", level) + " " + strings.ReplaceAll(spelled(title, (*buffer).addMarkdown), "#", `\#`)
	})
}

func markdownLayout(t Table, o Options) layout {
	rules := chart.Rules(t, o.Precision)
	return layout{
		head: func(b *buffer) {
			for _, column := range t.Columns() {
				b.add("| ")
				b.addMarkdown(column.Name)
				b.add(" ")
			}
			b.add("|\n")
			for _, column := range t.Columns() {
				if column.Key {
					b.add("| --- ")
				} else {
					b.add("| ---: ")
				}
			}
			b.add("|\n")
		},
		row: func(b *buffer, r row) {
			for i, rule := range rules {
				b.add("| ")
				if text, isText := r.text(i); isText {
					b.addMarkdown(text)
				} else {
					b.out = r.append(b.out, i, rule)
				}
				b.add(" ")
			}
			b.add("|\n")
		},
	}
}

// addMarkdown adds text that renders as Escape would show it.
func (b *buffer) addMarkdown(text string) {
	start := len(b.out)
	b.addVisible(text)
	b.scratch = append(b.scratch[:0], b.out[start:]...)
	b.out = b.out[:start]
	for _, c := range b.scratch {
		switch {
		case isPlain(c):
			b.out = append(b.out, c)
		// Some renderers let HTML through even after a backslash. None expands an entity twice.
		case c == '<':
			b.add("&lt;")
		case c == '>':
			b.add("&gt;")
		case c == '&':
			b.add("&amp;")
		case strings.IndexByte("\\|`*_~[]$", c) >= 0:
			b.out = append(b.out, '\\', c)
		default:
			b.out = append(b.out, c)
		}
	}
}
