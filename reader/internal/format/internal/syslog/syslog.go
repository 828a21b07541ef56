// Package syslog splits the lines of RFC 3164 and RFC 5424, and those that rsyslog
// and journalctl write.
package syslog

import (
	"bytes"
	"fmt"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/logtext"
	"github.com/rowfold/rowfold/internal/token"
	"github.com/rowfold/rowfold/reader/internal/format/internal/layer"
	"github.com/rowfold/rowfold/reader/internal/format/internal/lines"
)

// The places of the fields in Envelope.Names.
const (
	timeField = iota
	hostField
	programField
	pidField
	msgField
	facilityField
	severityField
	msgidField
	dataField
	fieldCount
)

// Envelope describes syslog as a wrapper round another log.
var Envelope = layer.Envelope{
	Names:   []string{"time", "host", "program", "pid", "msg", "facility", "severity", "msgid", "structured_data"},
	Owned:   []string{"host", "program", "pid", "msg"},
	Sources: []string{"host", "program", "pid"}, Payload: "msg", KeepsLine: true,
	Advice: "; if other programs write to this log too, pick one as in --where \"program = 'app'\", or give --format syslog for syslog's own fields",
}

var (
	facilities = [...]string{
		"kern", "user", "mail", "daemon", "auth", "syslog", "lpr", "news", "uucp", "cron", "authpriv", "ftp", "ntp", "audit", "alert", "clock",
		"local0", "local1", "local2", "local3", "local4", "local5", "local6", "local7",
	}
	severities = [...]string{"emerg", "alert", "crit", "err", "warning", "notice", "info", "debug"}
)

// Splitter cuts syslog.
type Splitter struct {
	*lines.Fixed
	places []int
	years  logtext.Years

	gaps     logtext.Bitmap // spaces, newlines and other controls
	knownDay uint64         // the first seven bytes of the last usual stamp
	found    []usualLine

	// The last date with no year, as it was written and as it is given.
	day, date []byte
	errYear   error

	above *lookBack // nil unless each batch starts at a record, so that a line can refer to the one above
}

// New returns a splitter for some fields, by their places in Envelope.Names.
func New(places []int, years logtext.Years, joinsLines bool, k kernel.Kernel) *Splitter {
	p := new(parser)
	s := &Splitter{Fixed: lines.NewFixed(p.cut, places, k), places: places, years: years}
	s.Parsed = func(b *batch.Batch, row int) {
		if p.repeats > 1 {
			b.Repeats = append(b.Repeats, batch.Repeat{Start: b.Starts[row], More: p.repeats - 1})
		}
	}
	if joinsLines {
		s.above = new(lookBack)
	}
	s.FastPath = s.takeUsual
	s.Marker.Want(&s.gaps, 0, ' ')
	return s
}

// Split cuts all of a batch.
func (s *Splitter) Split(b *batch.Batch) int {
	used := s.Fixed.Split(b)
	if s.above != nil {
		s.above.takeRepeats(b)
	}
	for i, place := range s.places {
		switch c := &b.Columns[i]; place {
		case timeField:
			c.Rewrite(func(dst []byte, row int) []byte {
				dst, err := s.appendTime(dst, c.Cell(row))
				if err != nil {
					b.Refuse(row, err)
				}
				return dst
			})
		case facilityField:
			namePriorities(c, func(n int) string { return facilities[n/8] })
		case severityField:
			namePriorities(c, func(n int) string { return severities[n%8] })
		}
	}
	return used
}

func namePriorities(c *batch.Column, name func(priority int) string) {
	c.Rewrite(func(dst []byte, row int) []byte {
		if c.Lens[row] == 0 {
			return dst
		}
		return append(dst, name(number(c.Cell(row)))...)
	})
}

// appendTime writes a time such as "Mar  1 08:00:00" as ISO 8601 does, with no offset.
func (s *Splitter) appendTime(dst, stamp []byte) ([]byte, error) {
	if len(stamp) == 0 || token.IsDigit(stamp[0]) { // it has its year, or counts seconds
		return append(dst, stamp...), nil
	}
	clock := logtext.Index(stamp, 0, ':') - len("08")
	if day := stamp[:clock]; !bytes.Equal(day, s.day) {
		s.day, s.date = append(s.day[:0], day...), s.appendDate(s.date[:0], day)
	}
	return append(append(dst, s.date...), stamp[clock:]...), s.errYear
}

// appendDate keeps an impossible day, for whoever reads it as a time to refuse.
func (s *Splitter) appendDate(dst, text []byte) []byte {
	words := bytes.Fields(text)
	month, day := monthOf(text), number(words[1])
	var year int
	if year, s.errYear = s.years.Of(month, day); len(words) > 2 {
		year, s.errYear = number(words[2]), nil
	}
	return fmt.Appendf(dst, "%04d-%02d-%02dT", year, month, day)
}
