package cli

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"sort"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/handle"
	"github.com/rowfold/rowfold/merge"
	"github.com/rowfold/rowfold/merge/render"
	"github.com/rowfold/rowfold/worker"
)

// A View shows a result that keeps changing: in place on a terminal, and otherwise again and again.
type View struct {
	*Output
	order         merge.Options
	every         time.Duration
	absentAllowed bool
	inPlace       bool
	atChange      bool // it is redrawn without waiting for the period to end

	periods time.Duration // how many have been shown
	resting time.Time     // until when a costly redraw is not repeated

	// The text is that of shown, for a screen of this size.
	shown     *aggregate.Partial
	size      screenSize
	text      bytes.Buffer
	published *aggregate.Partial
	watch     watch
}

// Follow returns a view that is shown once in each period. Zero is the default.
func (o *Output) Follow(order merge.Options, every time.Duration) *View {
	v := &View{Output: o, order: order, absentAllowed: order.AllowAbsent, every: cmp.Or(every, 2*time.Second)}
	v.order.AllowAbsent = true // a record with the field may be yet to come
	v.inPlace = IsTerminal(os.Stdout) && os.Getenv("TERM") != "dumb"
	if v.atChange = v.inPlace && every == 0; v.inPlace {
		o.console.watchForContinue()
	}
	return v
}

// Show is a worker.Live.Show.
func (v *View) Show(saved *aggregate.Partial, summary worker.Summary) error {
	v.console.noteOnce(&summary)
	periods := summary.Elapsed / v.every
	due := periods > v.periods
	v.periods = periods
	if due && saved != v.published {
		if err := v.publish(saved, summary); err != nil {
			return err
		}
	}
	if v.inPlace {
		return v.redraw(saved, summary, due)
	}
	if !due {
		return nil
	}
	if saved != v.shown {
		if err := v.render(saved, summary, screenSize{}); err != nil {
			return err
		}
	}
	_, err := os.Stdout.Write(v.text.Bytes())
	return err
}

func (v *View) redraw(saved *aggregate.Partial, summary worker.Summary, due bool) error {
	size := screenSize{80, 24}
	if width, height, err := term.GetSize(int(os.Stdout.Fd())); err == nil && width > 0 && height > 0 {
		size = screenSize{width, height}
	}
	start := time.Now()
	if size != v.size || saved != v.shown && (due || v.atChange && start.After(v.resting)) {
		if err := v.render(saved, summary, size); err != nil {
			return err
		}
		v.resting = start.Add(4 * time.Since(start))
	}
	return v.console.drawView(v.text.String(), size)
}

// publish rewrites the report and the metrics, and says what has changed under --fail-if.
func (v *View) publish(saved *aggregate.Partial, summary worker.Summary) error {
	v.published = saved
	if v.flags.Report+v.flags.Metrics+v.order.FailIf+saved.Plan().Recipe().Presentation == "" {
		return nil
	}
	a, err := v.finish(saved, v.order, &summary)
	if err != nil {
		return err
	}
	defer a.Close()
	for _, line := range v.watch.changes(a) {
		v.console.Warn("%s", line)
	}
	if err := v.files.Replace("--metrics", v.flags.Metrics, a.writeMetrics); err != nil {
		return err
	}
	return v.files.Replace("--report", v.flags.Report, func(w io.Writer) error { return a.writeReport(w, &summary) })
}

// render makes the text of a result, fitted to a screen unless its size is zero.
func (v *View) render(saved *aggregate.Partial, summary worker.Summary, size screenSize) error {
	if err := handle.Get(saved).Census().CheckFields(); err != nil && !v.absentAllowed {
		v.console.noteOnce(&worker.Summary{Notes: []string{"so far " + err.Error()}})
	}
	a, err := v.finish(saved, v.order, &summary)
	if err != nil {
		return err
	}
	defer a.Close()
	v.shown, v.size = saved, size
	v.text.Reset()
	if !v.inPlace {
		a.options.Continues = true
		_, err = render.WriteBoard(&v.text, a.Board, a.options)
		return cmp.Or(err, a.Err())
	}

	if v.flags.Output == nil { // the challenge's one long line would not fit
		a.options.Format = render.Aligned
	}
	// How many lines the rows take is found by trying, since a format adds some and wide rows are wrapped.
	draw := func(most int) (hidden int) {
		board, hidden := a.firstRows(most)
		v.text.Reset()
		_, errDraw := render.WriteBoard(&v.text, board, a.options)
		err = cmp.Or(err, errDraw)
		return hidden
	}
	overflows := func(most int) bool { draw(most); return bytes.Count(v.text.Bytes(), []byte("\n")) >= size.height }
	most := size.height
	if overflows(most) {
		most = max(sort.Search(most, overflows)-1, 1)
	}
	hidden := draw(most)
	lines := slices.Collect(bytes.Lines(v.text.Bytes()))
	v.text.Truncate(len(bytes.Join(lines[:min(len(lines), size.height-1)], nil))) // even one row may be too high
	v.text.WriteString(statusLine(&summary, hidden))
	return cmp.Or(err, a.Err())
}

// firstRows returns the board with at most so many rows in each section. It also returns how many are left out.
func (a *answer) firstRows(most int) (board render.Board, hidden int) {
	board = render.Board{Title: a.Title}
	for i, section := range a.Sections {
		if a.options.Only != "" && section.Name != a.options.Only {
			continue
		}
		result := a.results[i]
		part := rowsOf{Table: result, count: min(result.Len(), most)}
		isSeries := a.orders[i].Sort == "" && slices.IndexFunc(result.Columns(), isBucket) == 0
		if isSeries { // the latest times are the news
			part.first = result.Len() - part.count
		}
		if !isSeries || !a.options.Compact { // which draws any number of buckets in a few lines
			section.Table, hidden = part, hidden+result.Len()-part.count
		}
		board.Sections = append(board.Sections, section)
	}
	return board, hidden
}

func isBucket(c aggregate.Column) bool { return c.Key && c.Traits().Bucket }

// rowsOf is some of a table's rows.
type rowsOf struct {
	render.Table
	first, count int
}

func (r rowsOf) Len() int { return r.count }

func (r rowsOf) Cell(row, column int) aggregate.Value { return r.Table.Cell(r.first+row, column) }

func statusLine(s *worker.Summary, hidden int) string {
	parts := []string{Count(s.Rows.Read, "row") + " read"}
	if s.Rows.Skipped > 0 {
		parts = append(parts, fmt.Sprint(s.Rows.Skipped, " skipped"))
	}
	if s.Late > 0 {
		parts = append(parts, fmt.Sprint(s.Late, " too late"))
	}
	if hidden > 0 {
		parts = append(parts, Count(hidden, "group")+" not shown")
	}
	return strings.Join(parts, ", ") + ". Ctrl-C ends."
}
