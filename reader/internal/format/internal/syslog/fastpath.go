package syslog

import (
	"math/bits"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/logtext"
)

const stampSize = len("Mar  1 08:00:00")

// How the notices of a repeated message start.
const (
	repeatedWord = 'm' | 'e'<<8 | 's'<<16 | 's'<<24 | 'a'<<32 | 'g'<<40 | 'e'<<48 | ' '<<56
	lastWord     = 'l' | 'a'<<8 | 's'<<16 | 't'<<24 | ' '<<32 | 'm'<<40 | 'e'<<48 | 's'<<56
)

// takeUsual is the fast path, for lines with no priority that go on as "host program[pid]: msg"
// or "host program: msg". It appends the other rows to odd.
func (s *Splitter) takeUsual(b *batch.Batch, odd []uint32) []uint32 {
	text, gaps, ends := b.Text, s.gaps, b.Ends[:len(b.Starts)]
	s.found = batch.Sized(s.found, len(ends))
	found := s.found[:len(ends)]
	for row, start := range b.Starts {
		host := start + uint32(stampSize) + 1
		if host > ends[row] || logtext.Word(text, start)<<8 != s.knownDay || !logtext.Clock.Starts(text[host-9:]) || text[host-1] != ' ' {
			host = start + s.afterTime(text[start:ends[row]])
		}
		hostEnd := gaps.Next(host)
		if host == start || hostEnd == host || text[hostEnd] != ' ' || text[hostEnd-1] == ':' {
			found[row], odd = usualLine{}, append(odd, uint32(row))
			continue
		}
		program := hostEnd + 1
		tagEnd := gaps.Next(program)
		programEnd, pidEnd := tagEnd-1, tagEnd-1
		fits := text[tagEnd] == ' ' && text[tagEnd-1] == ':'
		if text[tagEnd-2] == ']' {
			pidEnd--
			programEnd = pidEnd - 1 - digitsBefore(text, pidEnd)
			fits = fits && text[programEnd] == '['
		} else {
			fits = fits && logtext.Index(text, int(program), ':') == int(programEnd)
		}
		if msg := logtext.Word(text, tagEnd+1); !fits || programEnd <= program || text[ends[row]-1] <= ' ' || msg == repeatedWord || msg == lastWord {
			found[row], odd = usualLine{}, append(odd, uint32(row))
			continue
		}
		found[row] = usualLine{host, program, programEnd, pidEnd, tagEnd + 1}
	}
	for i, place := range s.places {
		s.giveUsual(b, &b.Columns[i], place)
	}
	return odd
}

// A usualLine is where its fields are in a batch.
type usualLine struct{ host, program, programEnd, pidEnd, msg uint32 }

// afterTime returns where the host starts in a line, or 0. It remembers the day of a usual stamp.
func (s *Splitter) afterTime(line []byte) uint32 {
	end := logtext.TimestampEnd(line)
	if end == 0 && stampEnd(line) == stampSize && line[len("Mar  1")] == ' ' {
		end, s.knownDay = stampSize, logtext.Word(line, 0)<<8
	}
	if end == 0 || end == len(line) || line[end] != ' ' {
		return 0
	}
	return uint32(end + 1)
}

// digitsBefore counts up to eight digits that end at a position, which is at least 8.
func digitsBefore(text []byte, end uint32) uint32 {
	const ones = 0x0101010101010101
	values := logtext.Word(text, end-8) ^ '0'*ones
	return uint32(bits.LeadingZeros64((values&(0x7f*ones)+(0x7f-9)*ones|values)&(0x80*ones)) / 8)
}

// giveUsual fills a column. What it gives an odd row means nothing.
func (s *Splitter) giveUsual(b *batch.Batch, c *batch.Column, place int) {
	starts, lens := c.Starts[:len(s.found)], c.Lens[:len(s.found)]
	switch place {
	case timeField:
		for row := range s.found {
			starts[row], lens[row] = b.Starts[row], s.found[row].host-1-b.Starts[row]
		}
	case hostField:
		for row, l := range s.found {
			starts[row], lens[row] = l.host, l.program-1-l.host
		}
	case programField:
		for row, l := range s.found {
			starts[row], lens[row] = l.program, l.programEnd-l.program
		}
	case pidField:
		for row, l := range s.found {
			starts[row] = min(l.programEnd+1, l.pidEnd)
			lens[row] = l.pidEnd - starts[row]
		}
	case msgField:
		for row, l := range s.found {
			starts[row], lens[row] = l.msg, b.Ends[row]-l.msg
		}
	}
}
