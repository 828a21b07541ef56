package render

import "math"

const (
	minBarWidth = 10
	maxBarWidth = 40
)

// bars draws one column's values from a common zero: leftwards if negative.
type bars struct {
	column  int
	zero    int     // the terminal column where positive bars start
	largest float64 // the greatest size of a value
	cells   float64 // the length of that value's bar
}

// fit scales values from low to high, which include zero, to so many columns from start.
func (b *bars) fit(start, width int, low, high float64) {
	b.zero, b.largest = start, min(max(-low, high), math.MaxFloat64)
	if b.largest == 0 {
		return
	}
	if low < 0 && high > 0 {
		width-- // Each side takes whole cells.
	}
	b.cells = float64(width) / (b.share(low) + b.share(high))
	if low < 0 {
		b.zero += (b.eighths(low) + 7) / 8
	}
}

// share returns a value's size from 0 to 1. Working in shares avoids overflow.
func (b *bars) share(value float64) float64 { return min(math.Abs(value)/b.largest, 1) }

// eighths returns a bar's length in eighths of a cell. Only zero has no bar.
func (b *bars) eighths(value float64) int {
	return max(1, int(math.Round(b.share(value)*b.cells*8)))
}

// The ends of bars, by eighths. Common fonts have few blocks that fill from the right.
var (
	rightEnds = [8]string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}
	leftEnds  = [8]string{"", "▕", "▕", "▐", "▐", "▐", "▐", "█"}
)

// of appends a value's bar to dst, and says where it starts and how wide it is.
func (b *bars) of(dst []byte, value float64) (bar []byte, start, width int, style string) {
	if value == 0 || math.IsNaN(value) {
		return dst, 0, 0, ""
	}
	eighths := b.eighths(value)
	width = (eighths + 7) / 8
	if value < 0 {
		dst = append(dst, leftEnds[eighths%8]...)
	}
	for range eighths / 8 {
		dst = append(dst, "█"...)
	}
	if value < 0 {
		return dst, b.zero - width, width, red
	}
	return append(dst, rightEnds[eighths%8]...), b.zero, width, cyan
}

func (b *bars) draw(l *line, value float64) {
	bar, start, width, style := b.of(l.scratch[:0], value)
	l.place(start, bar, width, style)
	l.scratch = bar
}
