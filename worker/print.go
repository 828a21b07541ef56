package worker

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/partial"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/worker/internal/protocol"
)

// A printer writes to Job.Print. Only the input whose turn it is uses it.
//
// What is printed cannot be taken back, but a later row may refute how an earlier one was read:
// 1,5 shows that 1.250 was over a thousand. So printing pauses at the first range that rests on
// such a guess. A second attempt, which knows all the rows, goes on from there.
type printer struct {
	to  io.Writer
	top int // zero is no limit

	records int            // so far, counted only under top
	header  *source.Header // the last that was printed
	offered []byte         // the first header, which is printed even if no record is
	size    int64          // of what this attempt has printed
	written int64          // by any attempt

	informed bool // this is the second attempt
	paused   bool
	guessed  bool // records were printed on a guess, since the input cannot be read again
}

// errEnough ends a run that has printed as many records as were asked for.
var errEnough = errors.New("enough records have been printed")

// newPrinter returns nil for a job that prints nothing.
func newPrinter(job *Job) *printer {
	if job.Print == nil {
		return nil
	}
	return &printer{to: job.Print, top: job.Order.Top}
}

// startAgain readies the printer for a second attempt, which starts with what the first printed.
func (p *printer) startAgain() {
	*p = printer{to: p.to, top: p.top, written: p.written, informed: true}
}

func (p *printer) write(text []byte) error {
	repeated := min(p.written-p.size, int64(len(text)))
	p.size += int64(len(text))
	if p.written = max(p.written, p.size); repeated == int64(len(text)) {
		return nil
	}
	_, err := p.to.Write(text[repeated:])
	return err
}

// printRecords prints those of a reply, under their header unless the last was like it.
func (p *printer) printRecords(in *input, reply *protocol.Reply) error {
	text, header := reply.Printed, in.facts.Header
	if len(text) == 0 {
		return nil
	}
	if header != nil && (p.header == nil || p.header.Delimiter != header.Delimiter || !slices.Equal(p.header.Names, header.Names)) {
		if err := p.write(headerText(in)); err != nil {
			return err
		}
		p.header = header
	}
	wanted := p.top - p.records
	if p.records += len(reply.Ends); p.top == 0 || len(reply.Ends) < wanted {
		return p.write(text)
	}
	if err := p.write(text[:reply.Ends[wanted-1]]); err != nil {
		return err
	}
	return errEnough
}

// headerText returns a table's header as it is written, without any title above it.
func headerText(in *input) []byte {
	head, _ := in.Head()
	top := bytes.TrimSuffix(bytes.TrimPrefix(head[:min(in.facts.Start, len(head))], []byte("\ufeff")), []byte("\n"))
	if in.facts.Header == nil || len(top) == 0 {
		return nil
	}
	start := len(top) + 1
	lines := 1
	for _, name := range in.facts.Header.Names {
		lines += bytes.Count([]byte(name), []byte("\n"))
	}
	for ; start > 0 && lines > 0; lines-- {
		start = bytes.LastIndexByte(top[:start-1], '\n') + 1
	}
	return slices.Concat(top[start:], []byte("\n"))
}

// print passes on the records of a part that has just been proved.
func (r *run) print(p *part) error {
	out := r.printer
	if out == nil {
		return nil
	}
	if s := p.shift; !s.merged && len(s.groups) > 0 { // its one task has the evidence for how the rows were read
		if err := r.merge(s.groups, s.tasks[0].parts); err != nil {
			return err
		}
		s.merged = true
	}
	census := r.groups.Census()
	refuted := partial.Conclude(census, r.inputNames(), true)
	guessed := slices.ContainsFunc(census.Evidence(), content.Set.Provisional)
	switch canPause := !out.informed && !out.guessed && !r.isPass() && !r.share.Unsized && r.Rejects == nil; {
	case canPause && (out.paused || guessed || refuted != nil):
		out.paused = true
		return nil
	case refuted != nil:
		return refuted
	}
	out.guessed = out.guessed || guessed
	err := out.printRecords(p.input, p.reply)
	if errors.Is(err, errEnough) {
		r.mutex.Lock()
		defer r.mutex.Unlock()
		r.summarise(p.input)
	}
	return err
}

// offerHeader is called for each input, in order.
func (r *run) offerHeader(in *input) {
	if r.printer != nil && r.printer.offered == nil {
		r.printer.offered = headerText(in)
	}
}

// endPrinting is called once all the rows are known to bear out how they were read.
func (r *run) endPrinting() error {
	switch out := r.printer; {
	case out == nil:
		return nil
	case out.paused:
		return &partial.ReadingError{Cause: "the rows must be read again to be printed", Known: r.groups.Census().Evidence()}
	case out.size == 0 && !r.isPass():
		return out.write(out.offered)
	}
	return nil
}
