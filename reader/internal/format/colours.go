package format

import (
	"bytes"
	"sort"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/logtext"
)

// rsyslogEscape is how rsyslog writes the byte that starts a colour code.
const rsyslogEscape = "#033"

// colours takes the colour codes out of a batch before it is split, so that no format
// need know of them, and afterwards puts its rows back at their places in the input.
type colours struct {
	inSyslog bool
	wereSeen bool // in the last batch

	original, plain []byte
	cuts            []cut
}

// A cut is where a code was in the plain text, and how much has been removed up to its end.
type cut struct{ at, removed uint32 }

// mayBeIn is a quick test, and quicker still for a batch that has been split.
func (c *colours) mayBeIn(b *batch.Batch) bool {
	return !b.NoControls && bytes.IndexByte(b.Text, logtext.Escape) >= 0 || c.inSyslog && bytes.Contains(b.Text, []byte(rsyslogEscape))
}

// remove gives b a text with no colour codes.
func (c *colours) remove(b *batch.Batch) {
	text := b.Text
	c.original, c.plain, c.cuts = text, append(c.plain[:0], padding[:]...), c.cuts[:0]
	// The limit is moved to the start of a line, where it divides the same records and lies in no code.
	limit := b.Limit + bytes.IndexByte(text[b.Limit-1:], '\n')
	c.appendPlain(0, limit)
	b.Limit = len(c.plain) - batch.Pad
	c.appendPlain(limit, len(text))
	c.plain = append(c.plain, padding[:]...)
	b.Text = c.plain[batch.Pad : len(c.plain)-batch.Pad]
	for i := range b.Columns {
		b.Columns[i].Text = b.Text
	}
}

func (c *colours) appendPlain(start, end int) {
	text := c.original[:end]
	for at := start; at < end; at++ {
		code := at + 1
		if text[at] != logtext.Escape {
			if text[at] != rsyslogEscape[0] || !c.inSyslog || !bytes.HasPrefix(text[at:], []byte(rsyslogEscape)) {
				continue
			}
			code = at + len(rsyslogEscape)
		}
		if size := logtext.ColourSize(text[code:]); size > 0 {
			c.plain, start = append(c.plain, text[start:at]...), code+size
			place := len(c.plain) - batch.Pad
			c.cuts, at = append(c.cuts, cut{uint32(place), uint32(start - place)}), start-1
		}
	}
	c.plain = append(c.plain, text[start:]...)
}

// restore undoes remove for all but the cells, and returns how much of the original text was used.
func (c *colours) restore(b *batch.Batch, used int) int {
	b.Text = c.original
	for row := range b.Rows() {
		b.Starts[row], b.Ends[row] = c.start(b.Starts[row]), c.end(b.Ends[row])
	}
	for i, bad := range b.Bad {
		b.Bad[i].Start, b.Bad[i].End = c.start(bad.Start), c.end(bad.End)
	}
	for i, repeat := range b.Repeats {
		b.Repeats[i].Start = c.start(repeat.Start)
	}
	return int(c.start(uint32(used)))
}

// start returns the original place of a position, before any codes that were there.
func (c *colours) start(at uint32) uint32 {
	if i := sort.Search(len(c.cuts), func(i int) bool { return c.cuts[i].at >= at }); i > 0 {
		return at + c.cuts[i-1].removed
	}
	return at
}

// end returns the original place of the byte at a position.
func (c *colours) end(at uint32) uint32 { return c.start(at+1) - 1 }
