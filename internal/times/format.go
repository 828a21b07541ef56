package times

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/itchyny/timefmt-go"

	"github.com/rowfold/rowfold/internal/token"
)

// scanFormat checks a strftime format. It returns the letters of its
// directives, and the format without their padding flags and widths.
func scanFormat(format string) (letters, unpadded string, err error) {
	const known = "YyCgGmBbhAawuVUWedjkHlIPpMSsfZztn%c+vrFDxTXR"
	for rest := format; ; {
		literal, directive, found := strings.Cut(rest, "%")
		if unpadded += literal; !found {
			break
		}
		directive = strings.TrimLeft(directive, "-_^#0123456789")
		rest = strings.TrimLeft(directive, ":")
		colons := len(directive) - len(rest)
		if rest == "" || !strings.Contains(known, rest[:1]) || colons > 0 && rest[0] != 'z' || colons > 3 {
			return "", "", fmt.Errorf("the time format %q has an unknown directive, %q", format, fmt.Sprintf("%%%.*s", colons+1, directive))
		}
		letters += rest[:1]
		unpadded += "%" + directive[:colons+1]
		rest = rest[1:]
	}
	if letters == "" {
		return "", "", fmt.Errorf("the time format %q has no directive: write it as for strftime, such as '%%Y-%%m-%%d %%H:%%M:%%S'", format)
	}
	return letters, unpadded, nil
}

// A FormatParser reads times in one strptime format.
type FormatParser struct {
	format string
	zone   zone

	hasOffset, hasZoneName, hasDay, hasYearDay bool

	last     []byte // the last text that was read, if any
	lastTime Instant
}

// NewFormatParser returns a FormatParser that takes times with no offset to be in location.
func NewFormatParser(format string, location *time.Location) (*FormatParser, error) {
	letters, format, err := scanFormat(strings.TrimSpace(format))
	if err != nil {
		return nil, err
	}
	return &FormatParser{
		format:      format,
		zone:        newZone(location),
		hasOffset:   strings.ContainsAny(letters, "zs"),
		hasZoneName: strings.ContainsAny(letters, "Z+"),
		hasDay:      strings.ContainsAny(letters, "dec+vFDx"),
		hasYearDay:  strings.Contains(letters, "j"),
	}, nil
}

// Parse reads text, less any spaces around it.
func (p *FormatParser) Parse(text []byte) (Instant, error) {
	text = bytes.TrimSpace(text)
	if len(text) > 0 && bytes.Equal(text, p.last) {
		return p.lastTime, nil
	}
	t, err := timefmt.ParseInLocation(string(text), p.format, time.UTC)
	if err != nil {
		return Instant{}, fmt.Errorf("%s does not fit the time format %q: %.60w", token.Quote(text), p.format, errors.Unwrap(err))
	}
	if t.Year() < 1 || t.Year() > 9999 || p.overran(text, t) {
		return Instant{}, refuseImpossible(text)
	}
	sec, ok := p.place(t)
	if !ok {
		name, _ := t.Zone()
		return Instant{}, refuseAbbreviation(text, name)
	}
	p.last, p.lastTime = append(p.last[:0], text...), Instant{sec, int32(t.Nanosecond())}
	return p.lastTime, nil
}

// overran says whether t comes from a day past the end of its month or year:
// timefmt reads 30 February as early March. It finds the day as typed by reading
// text again with a long month and year after it, which override the first.
func (p *FormatParser) overran(text []byte, t time.Time) bool {
	if t.Day() > 4 || !p.hasDay && !p.hasYearDay {
		return false
	}
	typed, err := timefmt.ParseInLocation(string(text)+"|2004 01 00", p.format+"|%Y %m %S", time.UTC)
	dayOf := time.Time.YearDay
	if p.hasDay {
		dayOf = time.Time.Day
	}
	beforeLeapSecond := t.Add(-time.Second)
	return err != nil || dayOf(typed) != dayOf(t) && dayOf(typed) != dayOf(beforeLeapSecond)
}

// place returns the Unix time of t, which was read in UTC for want of an offset.
func (p *FormatParser) place(t time.Time) (sec int64, ok bool) {
	if p.hasOffset {
		return t.Unix(), true
	}
	name, offset := t.Zone()
	wall := t.Unix() + int64(offset)
	if !p.hasZoneName {
		return p.zone.instant(wall), true
	}
	if offset, ok := parseOffset(name); ok || isUTC([]byte(name)) {
		return wall - offset, true
	}
	return p.zone.abbreviated(wall, name)
}

// A Formatter writes times in one strftime format.
type Formatter struct {
	format string
	zone   zone
	step   int64 // seconds of wall time that give the same text; 0 if fractions show
	recent [1024]formatted
}

type formatted struct {
	steps, offset int64
	text          []byte
}

// NewFormatter returns a Formatter that shows the wall clock of location.
func NewFormatter(format string, location *time.Location) (*Formatter, error) {
	letters, _, err := scanFormat(format)
	if err != nil {
		return nil, err
	}
	f := &Formatter{format: format, zone: newZone(location), step: day}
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
	return timefmt.AppendFormat(dst, time.Unix(t.Sec, int64(t.Nanos)).In(f.zone.location), f.format)
}
