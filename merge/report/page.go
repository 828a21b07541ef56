package report

import (
	"bytes"
	"fmt"
	"html"
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/rowfold/rowfold/merge/render"
)

// markup is HTML of our own. A string constant converts to it by itself and a
// string variable does not, so input cannot become markup by oversight.
//
// html/template would do the same, but linking it slows the start of every
// run and every worker.
type markup string

// A page is an HTML document being written.
type page struct{ *bytes.Buffer }

// put writes format with each ? replaced by the next argument. Markup goes in
// as it is, a float64 as a coordinate, and all else as text that is safe in an
// element or a quoted attribute.
func (p page) put(format markup, args ...any) {
	rest := string(format)
	for _, arg := range args {
		var before string
		before, rest, _ = strings.Cut(rest, "?")
		p.WriteString(before)
		switch arg := arg.(type) {
		case markup:
			p.WriteString(string(arg))
		case float64:
			p.Write(strconv.AppendFloat(p.AvailableBuffer(), arg, 'f', 2, 64))
		default:
			p.WriteString(html.EscapeString(render.Escape(fmt.Sprint(arg))))
		}
	}
	p.WriteString(rest)
}

// note writes a line of small print, such as what a chart leaves out.
func (p page) note(format markup, args ...any) {
	p.put(`<p class="note">`+format+"</p>\n", args...)
}

// The most characters shown of a number in a chart, of a key, and of a title, warning or death.
const (
	maxFigureLength  = 24
	maxKeyLength     = 160
	maxMessageLength = 2000
)

// clip shortens text to limit characters, and says how much is gone.
func clip(text string, limit int) string {
	for i := range text {
		if limit--; limit < 0 {
			return text[:i] + "… (" + counted(len(text)-i, "more byte") + ")"
		}
	}
	return text
}

// withCommas groups the digits of the number that text starts with: -1,234,567.8901.
func withCommas(text string) string {
	digits := strings.TrimPrefix(text, "-")
	start, end := len(text)-len(digits), len(text)-len(strings.TrimLeft(digits, "0123456789"))
	for at := end - 3; at > start; at -= 3 {
		text = text[:at] + "," + text[at:]
	}
	return text
}

func grouped(n int) string { return withCommas(strconv.Itoa(n)) }

// counted returns "1 group" or "2,000 groups".
func counted(n int, noun string) string { return grouped(n) + " " + english.PluralWord(n, noun, "") }

// figure words a number that a chart has worked out, and so is in no cell.
func figure(f float64) string {
	if size := math.Abs(f); 100 <= size && size < 1e15 {
		return withCommas(strconv.FormatFloat(f, 'f', 0, 64))
	}
	return strconv.FormatFloat(f, 'g', 3, 64)
}
