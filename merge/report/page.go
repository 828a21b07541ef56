package report

import (
	"bufio"
	"fmt"
	"html"
	"strconv"
	"strings"

	"github.com/rowfold/rowfold/merge/render"
)

// markup is HTML of our own. A string constant converts to it by itself and a
// string variable does not, so input cannot become markup by oversight.
//
// html/template would do the same, but linking it slows the start of every
// run and every worker.
type markup string

// A page is an HTML document being written. Flush reports any error.
type page struct{ *bufio.Writer }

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

// The most characters shown of a key, and of a title, warning or death.
const (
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

// grouped returns n, which is not negative, as 1,234,567.
func grouped(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", grouped(n/1000), n%1000)
}

// counted returns "1 group" or "2,000 groups".
func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return grouped(n) + " " + noun
}
