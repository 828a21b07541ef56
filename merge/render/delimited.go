package render

import (
	"strings"
	"unicode/utf8"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/internal/content"
)

func csvLayout(t Table, o Options) layout { return delimitedLayout(t, o, ',') }
func tsvLayout(t Table, o Options) layout { return delimitedLayout(t, o, '\t') }

func delimitedLayout(t Table, o Options, delimiter byte) layout {
	cells := delimitedCells{delimiter: delimiter, raw: o.Raw, appendRune: utf8.AppendRune}
	if o.Terminal {
		cells.appendRune = appendVisible
	}
	rules := machineRules(t, o)
	return layout{
		head: func(b *buffer) {
			for i, column := range t.Columns() {
				if i > 0 {
					b.out = append(b.out, delimiter)
				}
				cells.addText(b, column.Name)
			}
			b.add("\n")
		},
		row: func(b *buffer, r row) {
			for i, rule := range rules {
				if i > 0 {
					b.out = append(b.out, delimiter)
				}
				switch text, isText := r.text(i); {
				case isText && hidesThousands(&r.page.Columns[i], r.at):
					_, value := r.page.Columns[i].Meaning(r.at)
					b.out = value.Append(b.out)
				case isText:
					cells.addText(b, text)
				case i == 0 && r.isAllMissing():
					b.add(`""`) // Readers pass over a blank line, or one of only delimiters.
				default:
					b.out = r.append(b.out, i, rule)
				}
			}
			b.add("\n")
		},
	}
}

// delimitedCells writes the text of CSV and TSV, which quote alike.
type delimitedCells struct {
	delimiter  byte
	raw        bool
	appendRune func([]byte, rune) []byte
}

func (d delimitedCells) addText(b *buffer, text string) {
	if isOrdinary(text) {
		b.add(text)
		return
	}
	quoted := d.needsQuotes(text)
	if quoted {
		b.add(`"`)
	}
	if !d.raw && b.isFormula(text) {
		b.add("'")
	}
	for more := true; more; {
		var part string
		part, text, more = strings.Cut(text, `"`)
		if d.raw {
			b.add(part)
		} else {
			b.addEscaped(part, `\x`, d.appendRune)
		}
		if more {
			b.add(`""`)
		}
	}
	if quoted {
		b.add(`"`)
	}
}

// isOrdinary says whether text is sure to need no quotes, escapes or guard, as most keys do.
func isOrdinary(text string) bool {
	for i := range len(text) {
		if c := text[i]; c <= ' ' || c > '~' || c == '"' || c == ',' {
			return false
		}
	}
	return text != "" && text[0] != '=' && text[0] != '@' && text[0] != '+' && text[0] != '-' && text[0] != '\''
}

// needsQuotes says whether a reader would split bare text, trim it, or take it for missing.
func (d delimitedCells) needsQuotes(text string) bool {
	if text == "" || text[0] <= ' ' || text[len(text)-1] <= ' ' || strings.HasPrefix(text, "\ufeff") {
		return true
	}
	for i := range len(text) {
		if c := text[i]; c == d.delimiter || c == '"' || c == '\n' || c == '\r' {
			return true
		}
	}
	return false
}

// isFormula says whether a spreadsheet might run text.
func (b *buffer) isFormula(text string) bool {
	switch first, _ := utf8.DecodeRuneInString(strings.TrimLeft(text, " ")); first {
	case '=', '@', '\t', '\r', '\n', '＝', '＠', '＋', '－':
		return true
	case '\'': // A reader would take this for the guard, and drop it.
		b.scratch = append(b.scratch[:0], text...)
		return content.IsGuarded(b.scratch)
	case '+', '-':
		return text != "-" && !b.isNumber(text, '.') && !b.isNumber(text, ',')
	}
	return false
}

// isNumber says whether text reads as a number with the given decimal mark.
func (b *buffer) isNumber(text string, mark byte) bool {
	b.scratch = append(b.scratch[:0], text...)
	_, err := decimal.Parse(b.scratch, mark)
	return err == nil
}
