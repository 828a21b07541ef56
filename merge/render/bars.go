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

// fit scales values from low to high, which include zero, to the room left on a line.
func (b *bars) fit(start, lineWidth int, low, high float64) {
	width := maxBarWidth
	if lineWidth > 0 {
		width = min(max(lineWidth-start, minBarWidth), maxBarWidth)
	}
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

func (b *bars) draw(l *line, value float64) {
	if value == 0 || math.IsNaN(value) {
		return
	}
	eighths := b.eighths(value)
	width := (eighths + 7) / 8
	bar := l.scratch[:0]
	if value < 0 {
		bar = append(bar, leftEnds[eighths%8]...)
	}
	for range eighths / 8 {
		bar = append(bar, "█"...)
	}
	if value < 0 {
		l.place(b.zero-width, bar, width, red)
	} else {
		bar = append(bar, rightEnds[eighths%8]...)
		l.place(b.zero, bar, width, cyan)
	}
	l.scratch = bar
}
