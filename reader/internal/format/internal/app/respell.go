package app

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/rowfold/rowfold/internal/logtext"
	"github.com/rowfold/rowfold/internal/times"
	"github.com/rowfold/rowfold/internal/token"
)

// A speller writes the times that only logs have, such as klog's, so that package times reads them.
type speller struct {
	years logtext.Years

	written, date []byte // the last date, before and after
	err           error  // why its year cannot be right

	zoneName string // the last, such as Europe/Paris
	zone     *times.Parser
}

func (s *speller) append(dst, line []byte, t stamp) []byte {
	start := len(dst)
	if written := line[t.start:t.clock]; !bytes.Equal(written, s.written) {
		s.written, s.date = append(s.written[:0], written...), s.appendDate(s.date[:0], written, t.kind)
	}
	dst = appendClock(append(dst, s.date...), line[t.clock:t.end])
	if space := bytes.LastIndexByte(dst[start:], ' '); space > 0 && t.kind != noDate && bytes.IndexByte(dst[start+space:], '/') > 0 {
		return s.applyZone(dst, start, start+space)
	}
	return dst
}

// appendClock puts colons in 080000, and writes 8:0:0:25 as 08:00:00.025.
func appendClock(dst, clock []byte) []byte {
	if token.LeadingDigits(clock) == len("080000") {
		return append(append(dst, clock[0], clock[1], ':', clock[2], clock[3], ':'), clock[4:]...)
	}
	for _, zeros := range [...]string{"00", ":00", ":00", ".000"} {
		if zeros[0] != '0' {
			if len(clock) == 0 || clock[0] != ':' {
				break
			}
			clock = clock[1:]
		}
		digits := token.LeadingDigits(clock)
		dst, clock = append(append(dst, zeros[:len(zeros)-digits]...), clock[:digits]...), clock[digits:]
	}
	return append(dst, clock...)
}

// appendDate keeps an impossible day, for whoever reads it as a time to refuse.
func (s *speller) appendDate(dst, written []byte, kind dateKind) []byte {
	date := bareDate(written)
	s.err = nil
	digits := strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return r
		}
		return -1
	}, string(date))
	n, _ := strconv.Atoi(digits)
	switch {
	case kind == yearless, kind == klogDate:
		month := max(time.Month(n/100), monthIn(date))
		var year int
		year, s.err = s.years.Of(month, n%100)
		return fmt.Appendf(dst, "%04d-%02d-%02dT", year, month, n%100)
	case kind != oddDate:
		return append(dst, written...)
	case token.LeadingDigits(date) == len("20260301"):
		return fmt.Appendf(dst, "%s-%s-%sT", date[:4], date[4:6], date[6:])
	case string(appendAsZeros(nil, date)) == "0000-000": // a day of the year
		if t, err := time.Parse("2006-002", string(date)); err == nil {
			return t.AppendFormat(dst, "2006-01-02T")
		}
	}
	return append(append(dst, date...), ' ')
}

// monthIn returns the month that a date names, or 0.
func monthIn(date []byte) time.Month {
	for name := range bytes.FieldsFuncSeq(date, func(r rune) bool { return !unicode.IsLetter(r) }) {
		if t, err := time.Parse("Jan", string(name[:min(len(name), 3)])); err == nil {
			return t.Month()
		}
	}
	return 0
}

// applyZone turns dst[start:end], and the name of a zone after it, into a time in UTC.
// It leaves what it cannot read, which is then refused.
func (s *speller) applyZone(dst []byte, start, end int) []byte {
	if name := dst[end+1:]; string(name) != s.zoneName {
		s.zoneName, s.zone = string(name), nil
		if location, err := time.LoadLocation(s.zoneName); err == nil {
			s.zone = times.NewParser(location)
		}
	}
	if s.zone == nil {
		return dst
	}
	t, err := s.zone.Parse(dst[start:end])
	if err != nil {
		return dst
	}
	return time.Unix(t.Sec, int64(t.Nanos)).UTC().AppendFormat(dst[:start], time.RFC3339Nano)
}
