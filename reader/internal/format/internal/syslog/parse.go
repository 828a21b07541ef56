package syslog

import (
	"bytes"
	"errors"
	"slices"
	"time"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/logtext"
	"github.com/rowfold/rowfold/internal/token"
	"github.com/rowfold/rowfold/internal/typed"
	"github.com/rowfold/rowfold/reader/internal/format/internal/lines"
)

var (
	errNotSyslog = errors.New("the line does not start with a time, as those of syslog do; if such lines belong to the record above, give --multiline")
	errPriority  = errors.New("the line's priority is not a number from <0> to <191>")
	errShort     = errors.New("the line lacks some of RFC 5424's time, host, program, pid, msgid and structured data")
	errData      = errors.New("the line's structured data is not - or [elements] that close")
)

// A parser finds the fields of lines. Facility and severity are both the priority's number.
type parser struct {
	edges   [2 * fieldCount]int
	repeats int // of the last line's message, if rsyslog counted them
}

func (p *parser) set(field, start, end int) { p.edges[2*field], p.edges[2*field+1] = start, end }

func (p *parser) cell(line []byte, field int) []byte {
	return line[p.edges[2*field]:p.edges[2*field+1]]
}

func (p *parser) cut(line []byte) ([]int, error) {
	clear(p.edges[:])
	if err := p.cutFields(line); err != nil {
		return nil, err
	}
	p.trimMessage(line)
	return p.edges[:], p.cutRepeats(line)
}

func (p *parser) trimMessage(line []byte) {
	p.edges[2*msgField+1] = p.edges[2*msgField] + len(logtext.TrimSpaces(p.cell(line, msgField)))
}

// afterSpace passes over the space after a tag, which rsyslog keeps as the start of the message.
func afterSpace(line []byte, at int) int {
	if at < len(line) && line[at] == ' ' {
		return at + 1
	}
	return at
}

func (p *parser) cutFields(line []byte) error {
	at := 0
	if len(line) > 0 && line[0] == '<' {
		end := logtext.DigitsEnd(line, 1)
		if end == 1 || end > 4 || end == len(line) || line[end] != '>' || number(line[1:end]) >= 8*len(facilities) {
			return errPriority
		}
		p.set(facilityField, 1, end)
		p.set(severityField, 1, end)
		if at = end + 1; bytes.HasPrefix(line[at:], []byte("1 ")) {
			return p.cut5424(line, at+len("1 "))
		}
	}
	if start, end, next := findTime(line[at:]); end > 0 && at+next < len(line) && line[at+next] == ' ' {
		p.set(timeField, at+start, at+end)
		p.cut3164(line, at+next+1)
		return nil
	}
	switch {
	case bytes.HasPrefix(line, []byte("-- ")) && bytes.HasSuffix(line, []byte(" --")): // journalctl's, as at a reboot
		return lines.ErrOtherLine
	case len(line) > 0 && logtext.IsSpace(line[0]): // journalctl indents the later lines of a message
		return lines.ErrContinuation
	}
	return errNotSyslog
}

// findTime returns where the time that line starts with is, if it does, and where all of it ends.
// Beside syslog's own, it knows those of journalctl's short forms.
func findTime(line []byte) (start, end, next int) {
	const weekday, date, clock = len("Sun "), len("Sun 2026-03-01 "), len("Sun 2026-03-01 08:00:00 ")
	if end = max(stampEnd(line), logtext.TimestampEnd(line)); end > 0 || len(line) < len("[1.000000]") {
		return 0, end, end
	}
	if len(line) > clock && line[weekday-1] == ' ' && logtext.Month.Starts(line[weekday:]) && logtext.Clock.Starts(line[date:]) && line[clock-1] == ' ' {
		end = logtext.WordEnd(line, clock) // of the zone
		return weekday, end, end
	}
	if line[0] == '[' { // seconds since the boot, and perhaps since the line above
		start = len(line) - len(bytes.TrimLeft(line[1:], " "))
	}
	point := logtext.DigitsEnd(line, start)
	if end = logtext.DigitsEnd(line, point+1); point == start || end != point+len(".000000") || line[point] != '.' {
		return 0, 0, 0
	}
	if start == 0 {
		return 0, end, end
	}
	return start, end, logtext.Index(line, end, ']') + 1
}

func number(digits []byte) (n int) {
	for _, c := range digits {
		n = 10*n + int(c-'0')
	}
	return n
}

// monthOf returns the month whose name text starts with, or 0.
func monthOf(text []byte) time.Month {
	const (
		names  = "JanFebMarAprMayJunJulAugSepOctNovDec"
		byHash = "\x00\x07\x04\x06\x00\x0b\x00\x02\x0c\x00\x00\x00\x00\x00\x00\x01\x00\x00\x00\x03\x00\x09\x00\x0a\x00\x00\x05\x00\x08\x00\x00\x00"
	)
	month := int(byHash[(text[1]+text[2])%32])
	if month == 0 || string(text[:3]) != names[3*month-3:3*month] {
		return 0
	}
	return time.Month(month)
}

// stampEnd returns the length of the time such as "Mar  1 08:00:00" that line starts with,
// or 0. Its day need not be padded, a year may follow that, and a fraction may end it.
func stampEnd(line []byte) int {
	if len(line) < len("Mar 1 08:00:00") || line[3] != ' ' || monthOf(line) == 0 {
		return 0
	}
	day := len("Mar ")
	if line[day] == ' ' {
		day++
	}
	dayEnd := logtext.DigitsEnd(line, day)
	clock := dayEnd + 1
	if dayEnd == day || dayEnd > day+2 || clock+8 > len(line) || line[dayEnd] != ' ' {
		return 0
	}
	if line[clock+4] == ' ' && logtext.DigitsEnd(line, clock) == clock+4 {
		clock += len("2026 ")
	}
	end := clock + 8
	if end > len(line) || !logtext.Clock.Starts(line[clock:]) {
		return 0
	}
	if end < len(line) && line[end] == '.' {
		end = logtext.DigitsEnd(line, end+1)
	}
	return end
}

// cut3164 reads "host program[pid]: msg", in which all but the message may be left out.
func (p *parser) cut3164(line []byte, at int) {
	end := logtext.WordEnd(line, at)
	if end > at && (line[end-1] != ':' || bytes.HasSuffix(line[at:end], []byte("::"))) {
		p.set(hostField, at, end)
		at = min(end+1, len(line))
		for at < len(line) && line[at] == ' ' {
			at++
		}
		end = logtext.WordEnd(line, at)
	}
	if tagEnd := p.cutTag(line, at, end); tagEnd > at {
		at = min(tagEnd+1, len(line))
	}
	p.set(msgField, at, len(line))
}

// maxTag bounds the search for a program whose name has spaces.
const maxTag = 48

// cutTag reads the tag whose first word is line[start:end], and returns the place
// before the message, or start if there is no tag.
func (p *parser) cutTag(line []byte, start, end int) int {
	if end-start < 2 {
		return start
	}
	last := end - 1
	if line[last] == ':' {
		if last--; line[last] != ']' && bytes.IndexByte(line[start:last], ':') < 0 {
			p.set(programField, start, last+1)
			return end
		}
	}
	if line[last] == ']' && p.cutProcess(line, start, last) {
		return end
	}
	// The name may have spaces, as on macOS, or no space may follow its colon.
	reach := line[:min(start+maxTag, len(line))]
	colon := logtext.Index(reach, start, ':')
	switch {
	case colon == len(reach) || colon == start:
		return start
	case line[colon-1] == ']' && p.cutProcess(line, start, colon-1):
	case colon < end && !token.IsDigit(line[start]) && !bytes.HasPrefix(line[colon:], []byte("://")) && logtext.IsNameByte(line[start]):
		p.set(programField, start, colon)
	default:
		return start
	}
	if colon+1 < len(line) && line[colon+1] == ' ' {
		return colon + 1
	}
	return colon
}

// cutProcess reads "program[pid]", given its closing bracket.
func (p *parser) cutProcess(line []byte, start, closing int) bool {
	opening := closing - 1
	for opening > start && token.IsDigit(line[opening]) {
		opening--
	}
	if opening <= start || line[opening] != '[' {
		return false
	}
	p.set(programField, start, opening)
	p.set(pidField, opening+1, closing)
	return true
}

func (p *parser) cut5424(line []byte, at int) error {
	for _, field := range [...]int{timeField, hostField, programField, pidField, msgidField} {
		end := logtext.WordEnd(line, at)
		if end == at || end+1 >= len(line) {
			return errShort
		}
		if end > at+1 || line[at] != '-' {
			p.set(field, at, end)
		}
		at = end + 1
	}
	if stamp := p.cell(line, timeField); logtext.TimestampEnd(stamp) != len(stamp) {
		return errNotSyslog
	}
	end := at + 1
	if line[at] != '-' {
		end = dataEnd(line, at)
		p.set(dataField, at, end)
	}
	if end == at || end < len(line) && line[end] != ' ' {
		return errData
	}
	at = min(end+1, len(line))
	if bytes.HasPrefix(line[at:], []byte(batch.ByteOrderMark)) {
		at += len(batch.ByteOrderMark)
	}
	p.set(msgField, afterSpace(line, at), len(line))
	return nil
}

// dataEnd returns where the whole elements of structured data end.
func dataEnd(line []byte, end int) int {
	for end < len(line) && line[end] == '[' {
		at := end
		for ; at < len(line) && line[at] != ']'; at++ {
			if line[at] == '"' {
				at = logtext.IndexQuote(line, at+1)
			}
		}
		if at >= len(line) {
			break
		}
		end = at + 1
	}
	return end
}

// isLevel says whether a word is what an application's own log has after its time, where syslog has a host.
func isLevel(word []byte) bool {
	_, ok := typed.ParseLevel(word)
	return ok && string(word) != "log" || string(word) == "stdout" || string(word) == "stderr"
}

// Judge says whether a line proves the format: it has a priority, or a host and a program.
func Judge(line []byte) (fits, proves bool) {
	var p parser
	if p.cutFields(line) != nil {
		return false, false
	}
	host, program := p.cell(line, hostField), p.cell(line, programField)
	hasPID, isISO := len(p.cell(line, pidField)) > 0, token.IsDigit(line[0])
	isHost := token.LeadingDigits(host) < len(host) && !isLevel(host) &&
		!slices.ContainsFunc(host, func(c byte) bool { return !logtext.IsNameByte(c) && c != ':' })
	isTag := len(program) > 0 && !bytes.ContainsAny(program, `="{,`) && line[p.edges[2*msgField]-1] == ' ' &&
		(hasPID || !isISO || !isLevel(program))
	if stampEnd(line) == 0 && logtext.TimestampEnd(line) == 0 { // dmesg and others have journalctl's rarer times too
		isTag = isTag && (hasPID || string(program) == "kernel")
	}
	proves = line[0] == '<' || isTag && (isHost || len(host) == 0 && hasPID)
	return proves, proves
}
