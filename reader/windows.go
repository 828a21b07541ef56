package reader

import (
	"bytes"
	"slices"

	"github.com/rowfold/rowfold/reader/internal/detect"
)

// A table that is too large to add up is searched for totals in windows, which are the same for a file and a stream.

// readSample reads the windows of a mapped table. An object has only its head and the tail that is at hand, as each would be a request.
func (in *input) readSample(first, end int64, tail []byte) (sample detect.Windows, err error) {
	size := end - first
	if in.Remote() {
		head, _ := in.Head()
		head = head[min(first, int64(len(head))):]
		return detect.Windows{{Text: head[:min(int64(len(head)), size, detect.WindowSize)]}, {Offset: size - int64(len(tail)), Text: tail}}, nil
	}
	read := func(offset int64) {
		if w := (detect.Window{Offset: offset, Text: make([]byte, min(size-offset, detect.WindowSize))}); err == nil {
			_, err = in.ReadAt(w.Text, first+offset)
			sample = append(sample, w)
		}
	}
	last := max(size-detect.WindowSize, 0)
	for offset := int64(0); offset < last; offset = detect.NextWindow(offset) {
		read(offset)
	}
	read(last)
	return sample, err
}

// A streamSample copies the windows of a stream as they go by.
type streamSample struct {
	windows []streamWindow
	last    streamWindow // the last bytes so far
	next    int64        // where the next window starts
}

type streamWindow struct {
	detect.Window
	lastLine int64 // that its end is in. Lines are costly to count, so this is 0 unless it has a total
}

// add takes the rows at an offset from the first. lineAt gives the line of a place in them.
func (s *streamSample) add(offset int64, rows []byte, lineAt func(at int) (int64, error)) (err error) {
	extend := func(w *streamWindow, from, to int) {
		w.Text = append(w.Text, rows[from:to]...)
		if w.lastLine = 0; err == nil && w.HasTotal() {
			w.lastLine, err = lineAt(to)
		}
	}
	if n := len(s.windows) - 1; n >= 0 && len(s.windows[n].Text) < detect.WindowSize {
		extend(&s.windows[n], 0, min(len(rows), detect.WindowSize-len(s.windows[n].Text)))
	}
	end := offset + int64(len(rows))
	for ; s.next < end; s.next = detect.NextWindow(s.next) {
		w, from := streamWindow{Window: detect.Window{Offset: s.next}}, int(max(s.next-offset, 0))
		extend(&w, from, min(len(rows), from+detect.WindowSize))
		s.windows = append(s.windows, w)
	}
	from := max(len(rows)-detect.WindowSize, 0)
	s.last.Text = slices.Delete(s.last.Text, 0, max(len(s.last.Text)+len(rows)-from-detect.WindowSize, 0))
	extend(&s.last, from, len(rows))
	s.last.Offset = end - int64(len(s.last.Text))
	return err
}

func (s *streamSample) sample() (sample detect.Windows) {
	for _, w := range s.windows {
		if w.Offset < s.last.Offset {
			sample = append(sample, w.Window)
		}
	}
	return append(sample, s.last.Window)
}

// lineOf returns the line of a row that is in a window with a total.
func (s *streamSample) lineOf(offset int64) (line int64, ok bool) {
	for _, w := range append(slices.Clip(s.windows), s.last) {
		if at := offset - w.Offset; w.lastLine > 0 && 0 <= at && at < int64(len(w.Text)) {
			return w.lastLine - int64(bytes.Count(w.Text[at:], []byte{'\n'})), true
		}
	}
	return 0, false
}
