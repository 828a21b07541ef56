package container

import (
	"bytes"
	"slices"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/reader/internal/format/internal/jsonl"
	"github.com/rowfold/rowfold/reader/internal/format/internal/jsontape"
	"github.com/rowfold/rowfold/reader/internal/format/internal/layer"
)

// Docker describes the files of Docker's json-file driver. A log with no newline
// at its end is continued.
//
//	{"log":"the line\n","stream":"stdout","time":"2026-03-01T08:00:00.123456789Z"}
var Docker = layer.Envelope{
	Names: []string{"log", "stream", "time", "attrs", "_stream"}, Owned: []string{"log", "stream", "time", "_stream"},
	Payload: "log", Continued: continued, Stream: "stream", PartSize: dockerPart, Advice: advice,
}

// dockerPart is the size at which Docker splits a line.
const dockerPart = 16 << 10

// A DockerSplitter cuts Docker's own fields.
type DockerSplitter struct {
	json      *jsonl.Splitter
	continued int // its column, or -1
}

// NewDocker returns a splitter for these fields. The field that says whether a
// line is continued can be had only if the first is log, and stream comes after it.
func NewDocker(fields []field.Field, k kernel.Kernel) *DockerSplitter {
	s := &DockerSplitter{continued: -1}
	fields = slices.Clone(fields)
	for i, f := range fields {
		switch f.Flat() {
		case "_stream":
			fields[i] = field.Named("stream")
		case continued:
			s.continued, fields[i] = i, field.Field{}
		}
	}
	s.json = jsonl.New(fields, k)
	return s
}

// Split cuts all of a batch.
func (s *DockerSplitter) Split(b *batch.Batch) int {
	used := s.json.Split(b)
	if s.continued >= 0 {
		s.refuseOthers(b)
		logs, marks := &b.Columns[0], &b.Columns[s.continued]
		for row, size := range logs.Lens {
			if size > 0 && logs.Text[logs.Starts[row]+size-1] != '\n' {
				marks.Lens[row] = 1
			}
		}
	}
	return used
}

// refuseOthers makes a bad row of each object that has no stream, and so is not Docker's.
func (s *DockerSplitter) refuseOthers(b *batch.Batch) {
	streams := b.Columns[s.continued+1].Lens
	for row, size := range streams {
		if size == 0 {
			b.Columns[0].Lens[row] = 0 // which leaves it out as blank
			b.Bad = append(b.Bad, batch.BadRow{Start: b.Starts[row], End: b.Ends[row], Cause: notDocker})
		}
	}
}

const notDocker = `the line has no "stream", as those of Docker's log above it do: give --format jsonl to read plain JSON`

// JudgeDocker says whether a line has Docker's fields and no others. It proves the
// format only if Docker could have ended its log so: shippers write the same fields
// without the newline.
func JudgeDocker(line []byte) (fits, proves bool) {
	var tape jsontape.Tape
	if !bytes.HasPrefix(line, []byte("{")) || !bytes.Contains(line, []byte(`"stream"`)) || tape.Parse(line, 1) != nil {
		return false, false
	}
	var log []byte
	for _, child := range tape.Children(0) {
		switch v := tape.Values[child]; string(tape.Name(child)) {
		case "log":
			log = line[v.Start:v.End]
		case "stream", "time", "attrs":
		default:
			return false, false
		}
	}
	proves = bytes.HasSuffix(log, []byte(`\n`)) || len(log) >= dockerPart
	return proves, proves
}

// DockerHasNoParts says whether text surely has no split record.
func DockerHasNoParts(text []byte) bool {
	for line := range bytes.Lines(text) {
		end := bytes.Index(line, []byte(`\n","stream":"`))
		if end < 1 || line[end-1] == '\\' || !bytes.HasPrefix(line, []byte(`{"log":"`)) {
			return false
		}
	}
	return true
}
