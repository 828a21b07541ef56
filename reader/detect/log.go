package detect

import (
	"bytes"
	"slices"

	"github.com/rowfold/rowfold/reader/format"
)

// A log is judged, and its names are taken, from so many lines or so many bytes,
// whichever is less: every input is looked at.
const (
	sampleLines = 100
	sampleBytes = 32 << 10

	maxNames = 2000
)

// logSample returns the first lines that are not skipped.
func (d *detector) logSample() []byte {
	end := d.start
	for lines := 0; end < len(d.text) && lines < sampleLines && (end-d.start < sampleBytes || lines < 3); lines++ {
		end = min(endOfLine(d.text, end)+1, len(d.text))
	}
	return d.text[d.start:end]
}

// vote returns the format that most lines prove. Logs have banners and stack traces
// among their records, so a tenth of the lines will do; but they must outnumber
// those that could be rows of a table.
func (d *detector) vote() (winner format.Layout, ok bool) {
	type candidate struct {
		layout format.Layout
		votes  int
	}
	var candidates []candidate
	lines, tabular, firstVoted := 0, 0, false
	for line := range bytes.Lines(d.logSample()) {
		if line = bytes.TrimRight(line, "\r\n"); len(bytes.TrimSpace(line)) == 0 || d.isComment(line) {
			continue
		}
		layout, proved := format.Recognize(bytes.TrimLeft(line, "\x00"))
		firstVoted = firstVoted || proved && lines == 0
		lines++
		if !proved {
			if line[0] > ' ' && bytes.ContainsAny(line, delimiters) {
				tabular++
			}
			continue
		}
		i := slices.IndexFunc(candidates, func(c candidate) bool {
			return c.layout.Format == layout.Format && c.layout.LogFormat == layout.LogFormat
		})
		if i < 0 {
			i, candidates = len(candidates), append(candidates, candidate{layout: layout})
		}
		candidates[i].votes++
	}
	if len(candidates) == 0 {
		return winner, false
	}
	best := slices.MaxFunc(candidates, func(a, b candidate) int { return a.votes - b.votes })
	if best.votes <= tabular || 10*best.votes < lines {
		return winner, false
	}
	// Cells such as a=b can pass for a log, but not under a header that fits every row.
	if !firstVoted {
		if t := d.bestTable(); t.width > 1 && len(t.fitting) == len(t.rows) {
			return winner, false
		}
	}
	return best.layout, true
}

func (d *detector) takeLog(layout format.Layout) error {
	layout.Start = d.start
	if layout.Format == format.JSONL {
		if err := format.Refuse(bytes.TrimLeft(d.Head[d.start:], "\x00")); err != nil {
			return err
		}
	}
	fields, _, err := layout.Fields(d.logSample(), maxNames)
	for _, f := range fields {
		if layout.SelfNamed() {
			layout.Names = append(layout.Names, f.String())
		} else {
			layout.Names = append(layout.Names, f.Flat())
		}
	}
	d.reading.Layout = layout
	return err
}
