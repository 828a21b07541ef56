package syslog

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/logtext"
	"github.com/rowfold/rowfold/reader/internal/format/internal/lines"
)

// maxRepeats is the most rows that one line may stand for.
const maxRepeats = 100_000

var (
	errRepeats      = fmt.Errorf("the line says that a message was repeated more than the limit of %d times", maxRepeats)
	errRepeatsAbove = errors.New("the line stands for copies of the record above: give --multiline to count them")
	errRepeatsOther = errors.New("the line repeats a message, but the line above is not from the same host and program")
)

// IsRepeat says whether a bad row stands for copies of the record above.
func IsRepeat(bad batch.BadRow) bool { return bad.Cause == errRepeatsAbove.Error() }

// cutRepeats narrows rsyslog's "message repeated 5 times: [ text]" to its text.
// It counts the older "last message repeated 5 times" too, which is no row of its own.
func (p *parser) cutRepeats(line []byte) error {
	const before, after = "message repeated ", " times: ["
	p.repeats = 0
	msg, isOlder := bytes.CutPrefix(p.cell(line, msgField), []byte("last "))
	if !bytes.HasPrefix(msg, []byte(before)) {
		return nil
	}
	end := logtext.DigitsEnd(msg, len(before))
	fits := bytes.HasPrefix(msg[end:], []byte(after)) && msg[len(msg)-1] == ']'
	if isOlder {
		unit := string(bytes.TrimSuffix(msg[end:], []byte(" ---"))) // as macOS ends it
		fits = unit == " times" || unit == " time"
	}
	if !fits {
		return nil
	}
	if p.repeats = number(msg[len(before):end]); end-len(before) > 9 || p.repeats > maxRepeats {
		return errRepeats
	}
	if isOlder {
		return errRepeatsAbove
	}
	p.set(msgField, afterSpace(line, p.edges[2*msgField]+end+len(after)), p.edges[2*msgField+1]-1)
	p.trimMessage(line)
	return nil
}

// lookBack finds the record that a notice repeats.
type lookBack struct{ notice, record parser }

// takeRepeats makes each such notice a part of the row above it, and repeats that row.
func (l *lookBack) takeRepeats(b *batch.Batch) {
	var lastFault uint32 // where the latest line ends that is no part of a record
	for i := range b.Bad {
		bad := &b.Bad[i]
		below, _ := slices.BinarySearch(b.Starts, bad.Start)
		switch {
		case !IsRepeat(*bad):
			if bad.Cause != lines.ErrContinuation.Error() {
				lastFault = bad.End
			}
		case below == 0: // its record was rotated away
			bad.Cause = lines.ErrOtherLine.Error()
		case lastFault <= b.Starts[below-1] && l.repeats(b.Text[bad.Start:bad.End], b.Text[b.Starts[below-1]:b.Ends[below-1]]):
			b.Repeats = append(b.Repeats, batch.Repeat{Start: b.Starts[below-1], More: l.notice.repeats})
			bad.Cause = lines.ErrContinuation.Error()
		default:
			bad.Cause, bad.Apart = errRepeatsOther.Error(), true
		}
	}
	slices.SortFunc(b.Repeats, func(x, y batch.Repeat) int { return cmp.Compare(x.Start, y.Start) })
}

// repeats says whether a notice is from a record's writer, as far as it tells.
func (l *lookBack) repeats(notice, record []byte) bool {
	_, _ = l.notice.cut(bytes.TrimRight(notice, "\r")) // both have been cut before
	_, _ = l.record.cut(bytes.TrimRight(record, "\r"))
	host, program := l.notice.cell(notice, hostField), l.notice.cell(notice, programField)
	return (string(host) == "---" || bytes.Equal(host, l.record.cell(record, hostField))) &&
		(len(program) == 0 || bytes.HasSuffix(program, []byte("syslogd")) || bytes.Equal(program, l.record.cell(record, programField)))
}
