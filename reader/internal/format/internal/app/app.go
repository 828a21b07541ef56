// Package app splits the logs of applications, whose records start with a time, a level or both:
//
//	2026-03-01 08:00:02,000 ERROR [pool-1] app.Db - failed
//	E0301 08:00:02.000000       1 sync.go:88] failed
//	WARNING:shop.db:slow
//
// Any other line is more of the record above, as a stack trace is.
package app

import (
	"bytes"
	"errors"
	"math/bits"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/logtext"
	"github.com/rowfold/rowfold/internal/typed"
	"github.com/rowfold/rowfold/reader/internal/format/internal/lines"
)

// Names are the fields.
var Names = []string{"time", "level", "msg"}

// Their places.
const (
	timeField = iota
	levelField
	msgField
)

var errQuoted = errors.New("the line has a time and a level after other text, so it may be a record or quote one: " +
	"give --multiline if it belongs to the record above, or a --pattern that reads it")

// Options say how to read one log.
type Options struct {
	Years logtext.Years
	Style Style

	// NeedsDates leaves out a time with no date, because a wrapper has a better one.
	NeedsDates bool

	// JudgeStranger says what is wrong with a line that is not indented, and starts no record.
	JudgeStranger func(line []byte) error
}

// Splitter cuts these logs.
type Splitter struct {
	lines.Lines
	options Options
	places  []int
	parser  parser
	fast    fastPath
	speller speller

	gaps    logtext.Bitmap // made when it is first needed
	headers []header       // by row
	respell bool           // some time of the batch needs it
}

// New returns a splitter for some fields, by their places in Names.
func New(places []int, o Options, k kernel.Kernel) *Splitter {
	s := &Splitter{options: o, places: places, parser: parser{Style: o.Style}, speller: speller{years: o.Years}}
	s.Init(k)
	return s
}

// Split cuts all of a batch.
func (s *Splitter) Split(b *batch.Batch) int {
	s.Begin(b)
	s.headers, s.gaps, s.respell = batch.Sized(s.headers, b.Rows()), s.gaps[:0], false
	for row := 0; row < len(s.headers); row++ {
		switch {
		case s.HasNULs:
		case s.fast.isLater:
			if len(s.gaps) == 0 {
				s.gaps.Mark(s.Kernel, b.Text, 0, ' ')
			}
			row += s.fast.takeLater(b.Text, s.gaps, b.Starts[row:], s.headers[row:])
		default:
			row += s.fast.take(b.Text, b.Starts[row:], s.headers[row:])
		}
		if row < len(s.headers) {
			s.headers[row] = header{}
			s.Redo(b, row, s)
		}
	}
	for i, place := range s.places {
		switch c := &b.Columns[i]; place {
		case timeField:
			s.giveTimes(b, c)
		case levelField:
			s.giveLevels(c)
		case msgField:
			s.giveMessages(b, c)
		}
	}
	if s.options.Style.LevelBelow {
		s.takeLevelsBelow(b)
	}
	s.Finish(b)
	for i, place := range s.places {
		b.Columns[i].Found = place >= 0
	}
	return len(b.Text)
}

// ParseLine is the general parser.
func (s *Splitter) ParseLine(_ *batch.Batch, row int, line []byte) error {
	h, ok := s.parser.parse(line)
	if !ok {
		var err error
		if h, err = s.parseStranger(line); err != nil {
			return err
		}
	}
	if h.time.end == 0 && s.options.Style.LevelBelow {
		return lines.ErrContinuation
	}
	if h.time.clock == h.time.start && s.options.NeedsDates {
		h.time = stamp{}
	}
	if style := &s.options.Style; !style.NameFirst && !style.Unlevelled || h.levelWord(line).isCapitals() { // or else the next word has a say
		s.fast.learn(line, h)
	}
	s.headers[row], s.respell = h, s.respell || h.time.respell
	return nil
}

// parseStranger reads a line that does not start as the log's records do. It is a record
// all the same if a time follows some context, such as a thread or a client's address.
func (s *Splitter) parseStranger(line []byte) (header, error) {
	if h, ok := s.parseAfterProgress(line); ok {
		return h, nil
	}
	if line[0] <= ' ' {
		return header{}, lines.ErrContinuation
	}
	err := s.options.JudgeStranger(line)
	if !errors.Is(err, lines.ErrContinuation) && !errors.Is(err, lines.ErrOtherLine) || !hasClock(line) {
		return header{}, err
	}
	h, ok := s.parser.parsePrefixed(line)
	switch {
	case !ok || h.time.kind == epoch:
		return h, err
	case h.isQuoted(line):
		if h.end > h.time.end && errors.Is(err, lines.ErrContinuation) { // a level follows the time
			err = errQuoted
		}
		return h, err
	case h.level != 0, line[0] == '[', bytes.HasSuffix(line[:h.time.start], []byte(" [")):
		return h, nil
	}
	return h, err
}

// parseAfterProgress finds a record behind a progress bar, which redraws itself after a carriage return and ends no line.
func (s *Splitter) parseAfterProgress(line []byte) (h header, ok bool) {
	const widestBar = 1000 // bytes
	text := bytes.TrimRight(line, "\r")
	if bytes.IndexByte(text, '\r') < 0 { // each line of a stack trace comes here, and only a forward search uses vectors
		return h, false
	}
	at := bytes.LastIndexByte(text, '\r') + 1
	for end := min(len(line), at+widestBar); at < end; at = logtext.Index(line, at, ']') + 1 { // tqdm's and its like end so
		if h, ok = s.parser.parseStart(line[at:]); ok && (h.level != 0 || h.time.kind != noDate) { // a bar may show a clock
			h.shift(uint32(at))
			return h, true
		}
	}
	return header{}, false
}

// hasClock is a quick test for minutes between two colons.
func hasClock(line []byte) bool {
	for at := logtext.Index(line, 0, ':'); at+3 < len(line); at = logtext.Index(line, at+1, ':') {
		if line[at+3] == ':' {
			return true
		}
	}
	return false
}

func (s *Splitter) giveTimes(b *batch.Batch, c *batch.Column) {
	if s.respell {
		c.Rewrite(func(dst []byte, row int) []byte {
			t, line := s.headers[row].time, b.Text[b.Starts[row]:]
			if !t.respell {
				return append(dst, line[t.start:t.end]...)
			}
			if dst = s.speller.append(dst, line, t); s.speller.err != nil {
				b.Refuse(row, s.speller.err)
			}
			return dst
		})
		return
	}
	headers, starts, lens := s.headers[:len(b.Starts)], c.Starts[:len(b.Starts)], c.Lens[:len(b.Starts)]
	for row, start := range b.Starts {
		t := &headers[row].time
		starts[row], lens[row] = start+t.start, t.end-t.start
	}
}

// levelText holds the word for each level at eight times its number, and is padded as a batch is.
var levelText, levelSizes = func() (text []byte, sizes [8]uint32) {
	text = bytes.Repeat([]byte(" "), 2*batch.Pad+8*len(sizes))[batch.Pad:][:8*len(sizes)]
	for level := typed.Trace; level <= typed.Fatal; level++ {
		sizes[level] = uint32(copy(text[8*level:], level.String()))
	}
	return text, sizes
}()

func (s *Splitter) giveLevels(c *batch.Column) {
	c.Text = levelText
	starts, lens := c.Starts[:len(s.headers)], c.Lens[:len(s.headers)]
	for row := range s.headers {
		level := s.headers[row].level % 8
		starts[row], lens[row] = 8*uint32(level), levelSizes[level]
	}
}

func (s *Splitter) giveMessages(b *batch.Batch, c *batch.Column) {
	text, ends, headers := b.Text, b.Ends[:len(b.Starts)], s.headers[:len(b.Starts)]
	for row, start := range b.Starts {
		h, end := &headers[row], ends[row]
		if h.end == 0 {
			continue
		}
		for text[end-1] == '\r' || text[end-1] == ' ' {
			end--
		}
		// Most messages follow one space or two, as their level is long or short, which no branch could foresee.
		next := logtext.Word(text, start+h.end)
		spaces := uint32(bits.TrailingZeros64(next^' '*0x0101010101010101|1<<56)) / 8
		at := start + h.end + spaces
		if spaces == 0 || at >= end || endsHeader[byte(next>>(8*spaces%64))] || h.mayBeInBrackets(text[start]) {
			at = start + uint32(messageStart(text[start:end], h))
		}
		c.SetSpan(row, at, end)
	}
}

// endsHeader has the bytes that messageStart may pass over after a space.
var endsHeader = [256]bool{' ': true, '\t': true, '\r': true, '-': true, ':': true, '|': true, ']': true}
