package ingest

import (
	"bytes"
	"context"
	"io"
	"slices"
	"time"

	"github.com/rowfold/rowfold/internal/batch"
)

// A Pipe is a stream that is read a stretch at a time, each as an Input of its own
// that starts where the last one stopped. Only one may be open at once.
type Pipe struct {
	name    string
	blocks  *blockPool
	stream  *stream
	head    []byte
	skipped int // lines

	filled chan []byte // closed at the end, when err is set
	spare  chan []byte
	err    error

	chunk    []byte // the last from filled
	used     int    // of chunk
	ended    bool   // filled is closed and empty
	deadline time.Time
}

const (
	chunkSize   = 256 << 10
	chunksAhead = 64
)

// Follow starts to read a source that has no size, until it or ctx ends. Whenever
// there is news, it calls wake from another goroutine.
func (s *Source) Follow(ctx context.Context, o Options, wake func()) *Pipe {
	p := &Pipe{
		name: s.Name, skipped: o.SkipLines, blocks: s.blocks, stream: &stream{last: &Range{counted: true}, longest: lineLimit(o.Memory)},
		filled: make(chan []byte, chunksAhead), spare: make(chan []byte, chunksAhead),
	}
	if s.Name == "-" {
		p.name = stdinName
	}
	o.SkipLines = 0 // the head that counts is the Pipe's own
	go func() {
		p.err = p.pump(ctx, s, o, wake)
		close(p.filled)
		wake()
	}()
	return p
}

// pump unpacks and decodes the source into chunks.
func (p *Pipe) pump(ctx context.Context, s *Source, o Options, wake func()) error {
	in := &Input{Name: s.Name, blocks: s.blocks, stream: new(stream), firstLine: true}
	if err := s.begin(in, o); err != nil {
		return err
	}
	defer in.Close()
	in.beginStream()
	for {
		var chunk []byte
		select {
		case chunk = <-p.spare:
		default:
			chunk = make([]byte, chunkSize)
		}
		n, err := in.stream.Read(chunk[:chunkSize])
		select {
		case p.filled <- chunk[:n]:
			wake()
		case <-ctx.Done():
			return nil
		}
		if isEOF(err) {
			return nil
		} else if err != nil {
			return in.explain(err)
		}
	}
}

// take returns up to so many bytes that have arrived, valid until the next call.
// If there are none, it waits for some for so long.
func (p *Pipe) take(most int, wait time.Duration) []byte {
	for p.used == len(p.chunk) && !p.ended {
		select {
		case chunk, open := <-p.filled:
			if p.chunk != nil && len(p.spare) < cap(p.spare) {
				p.spare <- p.chunk
			}
			p.chunk, p.used, p.ended = chunk, 0, !open
		case <-time.After(wait):
			return nil
		}
	}
	text := p.chunk[p.used:min(p.used+most, len(p.chunk))]
	p.used += len(text)
	return text
}

// Ended says whether the last Input that was opened runs to the end of the stream.
func (p *Pipe) Ended() bool { return p.ended && !p.stream.growing }

// Open returns what has arrived, and what follows it at once for up to a while. It
// returns nil if there is no news since the last call, unless what that left is wanted again.
func (p *Pipe) Open(while time.Duration, again bool) (*Input, error) {
	s, news := p.stream, false
	for !p.headIsFull() || !news {
		text := p.take(chunkSize, time.Millisecond)
		if len(text) == 0 {
			break
		}
		if !p.headIsFull() {
			p.head = append(p.head, text...)
		}
		s.ahead, s.used, news = slices.Concat(s.ahead[s.used:], text), 0, true
	}
	switch {
	case p.ended && p.err != nil && !news:
		return nil, p.err
	case !news && (p.Ended() || !p.ended && !again):
		return nil, nil
	}
	s.claimed.Store(false)
	s.rest, s.err, s.growing = stretch{p}, nil, !p.ended || p.err != nil
	p.deadline = time.Now().Add(while)
	p.blocks.join()
	in := &Input{Name: p.name, Streamed: true, Size: -1, growing: s.growing, stream: s, blocks: p.blocks}
	in.text = preview{seen: p.head, rest: s.rest}
	if !p.headIsFull() {
		in.text, p.deadline = preview{seen: p.head[:in.keep(p.head)]}, time.Time{}
	}
	return in, nil
}

func (p *Pipe) headIsFull() bool {
	return len(p.head) > headSize && (len(p.head) > batch.MaxRecord || bytes.Count(p.head, newline) >= p.skipped+headLines)
}

// A stretch reads a Pipe until its deadline, or a gap in the text.
type stretch struct{ *Pipe }

func (s stretch) Read(p []byte) (int, error) {
	const gap = 10 * time.Millisecond
	if time.Now().After(s.deadline) {
		return 0, io.EOF
	}
	if text := s.take(len(p), gap); len(text) > 0 {
		return copy(p, text), nil
	}
	return 0, io.EOF
}
