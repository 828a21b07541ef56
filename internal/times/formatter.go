package times

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/itchyny/timefmt-go"
)

// A Formatter writes times in one strftime format.
type Formatter struct {
	pieces []piece
	zone   zone
	step   int64 // seconds of wall time that give the same text; 0 if fractions show
	recent [1024]formatted
}

// A piece is a format for timefmt, then so many digits of the fraction, which it would write wrongly.
type piece struct {
	format string
	digits int
}

type formatted struct {
	steps, offset int64
	text          []byte
}

// NewFormatter returns a Formatter that shows the wall clock of location.
func NewFormatter(format string, location *time.Location) (*Formatter, error) {
	directives, letters, ending, err := scanFormat(format)
	if err != nil {
		return nil, err
	}
	f := &Formatter{zone: newZone(location), step: day}
	var open string
	for _, d := range directives {
		open += d.before
		if d.name != "f" {
			open += "%" + d.flags + d.name
			continue
		}
		digits, _ := strconv.Atoi(cmp.Or(strings.TrimLeft(d.flags, "-_^#0"), "6"))
		if digits < 1 || digits > 9 {
			return nil, fmt.Errorf("the time format %q asks for a fraction of other than 1 to 9 digits", format)
		}
		f.pieces, open = append(f.pieces, piece{open, digits}), ""
	}
	f.pieces = append(f.pieces, piece{open + ending, 0})
	switch {
	case strings.Contains(letters, "f"):
		f.step = 0
	case strings.ContainsAny(letters, "SsTXcr+Z"): // a zone's name can change while its offset stays
		f.step = 1
	case strings.ContainsAny(letters, "MR"):
		f.step = minute
	case strings.ContainsAny(letters, "HkIlpP"):
		f.step = hour
	}
	return f, nil
}

// Append appends t to dst.
func (f *Formatter) Append(dst []byte, t Instant) []byte {
	if f.step == 0 {
		return f.appendAnew(dst, t)
	}
	offset := f.zone.period(t.Sec).offset
	steps := floorDiv(t.Sec+offset, f.step)
	slot := &f.recent[uint64(steps)%uint64(len(f.recent))]
	if slot.steps != steps || slot.offset != offset || slot.text == nil {
		*slot = formatted{steps, offset, f.appendAnew(slot.text[:0], t)}
	}
	return append(dst, slot.text...)
}

func (f *Formatter) appendAnew(dst []byte, t Instant) []byte {
	wall := time.Unix(t.Sec, 0).In(f.zone.location)
	for _, piece := range f.pieces {
		dst = timefmt.AppendFormat(dst, wall, piece.format)
		for i, unit := 0, int32(1e8); i < piece.digits; i, unit = i+1, unit/10 {
			dst = append(dst, byte('0'+t.Nanos/unit%10))
		}
	}
	return dst
}
