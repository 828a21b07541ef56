package detect

import (
	"bytes"
	"errors"
	"slices"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/reader/internal/format"
)

// keepWrappers returns a layout whose format the flags give, without the wrappers that
// this format describes too. Text is what the outer wrappers carry.
func (d *detector) keepWrappers(l format.Layout, text []byte, outer []format.Format) (format.Layout, error) {
	if len(l.Wrappers) == 0 {
		return l, nil
	}
	w := l.Wrappers[0]
	inner, err := d.keepWrappers(l.Inner(), w.Unwrap(text, l.Choices[w]...), append(slices.Clip(outer), w))
	if err != nil {
		return l, err
	}
	bare := givenLayout(d.hints).WithHeader(text)
	bare.Choices = l.Choices // for the outer wrappers
	isWrapped, err := d.prefersWrapped(w, inner, bare, text)
	if isWrapped || w == format.Timestamps && followsSource(outer, text) {
		return inner.Inside(w), err
	}
	return bare, err
}

// prefersWrapped says whether a format that the flags give is that of what a wrapper
// carries, or of the whole line.
func (d *detector) prefersWrapped(w format.Format, inner, bare format.Layout, text []byte) (bool, error) {
	inside, outside := fitting(inner, w.Unwrap(text)), fitting(bare, text)
	named, _, _ := bare.Fields(text, maxNames)
	needsWrapper := slices.ContainsFunc(d.needs.Fields, func(f field.Field) bool {
		return (w.Has(f) || w == format.Docker && !f.IsLine()) && !isNamed(named, f)
	})
	switch {
	case w == format.Docker && bare.Format == format.JSONL: // which fits every line as it is
		return needsWrapper, nil
	case bare.Format == format.App: // which fits every line that starts with the wrapper's time
		return inside > 0 || outside == 0, nil
	case inside == 0 && outside > 0:
		if bare.Format == format.Pattern && w != format.Syslog && w != format.Timestamps {
			d.note("--pattern fits none of the first lines inside the %s wrapper, so it is matched against whole lines; "+
				"give --format pattern if that is meant, or else --format %[1]s", w)
		}
		return false, nil
	case w != format.Syslog && w != format.Timestamps, inside > outside, inside == outside && needsWrapper:
		// A container's prefix is no part of the log, so a loose pattern must not find its groups there.
		return true, nil
	case w == format.Timestamps:
		return false, nil
	case bare.Format != format.Pattern:
		return inside == outside, nil
	case !d.needs.Explore && disagree(inner.Inside(w), bare, d.needs.Fields, text):
		return false, errors.New("--pattern fits both the whole line and syslog's msg, with different groups: " +
			"give --format pattern for the line, or --format syslog for the message")
	}
	return false, nil
}

// fitting counts the lines of text that a layout reads as records with fields.
func fitting(layout format.Layout, text []byte) (n int) {
	scanSample(layout, nil, text, func(b *batch.Batch) { n += b.Rows() + b.Passed - fieldless(layout, b) })
	return n
}

// disagree says whether some line fits two layouts, and has other values of some fields in each.
func disagree(a, b format.Layout, fields []field.Field, text []byte) bool {
	others := cellsByOffset(b, fields, text)
	for offset, cells := range cellsByOffset(a, fields, text) {
		if other, ok := others[offset]; ok && !bytes.Equal(cells, other) {
			return true
		}
	}
	return false
}

func cellsByOffset(layout format.Layout, fields []field.Field, text []byte) map[int][]byte {
	rows := map[int][]byte{}
	scanSample(layout, fields, text, func(b *batch.Batch) {
		for row, start := range b.Starts {
			var cells []byte
			for i := range b.Columns {
				cells = append(append(cells, b.Columns[i].Cell(row)...), '\n')
			}
			rows[b.Offset+int(start)] = cells
		}
	})
	return rows
}
