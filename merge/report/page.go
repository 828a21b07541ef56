package report

import (
	"bytes"
	"fmt"
	"html"
	"math"
	"strconv"
	"strings"

	"github.com/rowfold/rowfold/merge/internal/chart"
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

// maxMessageLength is the most characters shown of a title, warning or death.
const maxMessageLength = 2000

// figure words a number that a chart has worked out, and so is in no cell.
func figure(f float64) string {
	if size := math.Abs(f); 100 <= size && size < 1e15 {
		return chart.WithCommas(strconv.FormatFloat(f, 'f', 0, 64))
	}
	return strconv.FormatFloat(f, 'g', 3, 64)
}
