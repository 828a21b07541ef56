// Package container reads the envelopes that container runtimes and their tools put
// round each line that a program writes.
package container

import (
	"bytes"
	"errors"

	"github.com/rowfold/rowfold/internal/logtext"
	"github.com/rowfold/rowfold/reader/internal/format/internal/layer"
	"github.com/rowfold/rowfold/reader/internal/format/internal/lines"
)

const advice = "; give --skip-bad for a banner, or --multiline if such lines belong to the record above, as a stack trace does"

// continued is a field that no query can spell.
const continued = "\x00continued"

// CRI describes what containerd and CRI-O write for Kubernetes:
//
//	2026-03-01T08:00:00.123456789Z stdout F the line
var CRI = layer.Envelope{
	Names: []string{"time", "_stream"}, Owned: []string{"_stream"},
	Payload: "_line", Continued: continued, Stream: "_stream", PartSize: criPart, Advice: advice,
}

// criPart is the least size at which a runtime splits a line: a page, which is what a pipe
// may hand it. A shorter last part is what a program wrote with no newline before it ended.
const criPart = 4 << 10

// CRIFields are what a cutter from [NewCRI] finds.
var CRIFields = []string{"time", "_stream", continued, "_line"}

var errNotCRI = errors.New("the line is not in the CRI log format, which starts with a time, stdout or stderr, and F or P")

// NewCRI returns a cutter of CRI lines.
func NewCRI() lines.Cutter {
	var edges [8]int
	return func(line []byte) ([]int, error) {
		timeEnd := logtext.TimestampEnd(line)
		stream, tag := timeEnd+1, timeEnd+len(" stdout ")
		if timeEnd == 0 || tag >= len(line) || line[tag] != 'F' && line[tag] != 'P' {
			return nil, errNotCRI
		}
		if name := line[timeEnd:tag]; string(name) != " stdout " && string(name) != " stderr " {
			return nil, errNotCRI
		}
		tagEnd := tag + 1
		if tagEnd < len(line) && line[tagEnd] != ' ' {
			if line[tagEnd] != ':' { // further tags may follow a colon
				return nil, errNotCRI
			}
			tagEnd = logtext.WordEnd(line, tagEnd)
		}
		edges[0], edges[1], edges[2], edges[3], edges[4], edges[5] = 0, timeEnd, stream, tag-1, tag, tag
		if line[tag] == 'P' {
			edges[5]++
		}
		edges[6], edges[7] = min(tagEnd+1, len(line)), len(line)
		return edges[:], nil
	}
}

// JudgeCRI says whether a line fits the format, which proves it.
func JudgeCRI(line []byte) (fits, proves bool) {
	if logtext.TimestampEnd(line) == 0 {
		return false, false
	}
	_, err := NewCRI()(line)
	return err == nil, err == nil
}

// CRIHasNoParts says whether text surely has no split record. It seeks the tag
// first, since the bytes of a stream's name are too common to skip to.
func CRIHasNoParts(text []byte) bool {
	for {
		before, after, found := bytes.Cut(text, []byte("P"))
		if !found || bytes.HasSuffix(before, []byte("stdout ")) || bytes.HasSuffix(before, []byte("stderr ")) {
			return !found
		}
		text = after
	}
}
