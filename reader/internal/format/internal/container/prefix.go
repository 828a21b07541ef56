package container

import (
	"bytes"
	"errors"

	"github.com/rowfold/rowfold/internal/logtext"
	"github.com/rowfold/rowfold/internal/typed"
	"github.com/rowfold/rowfold/reader/internal/format/internal/layer"
	"github.com/rowfold/rowfold/reader/internal/format/internal/lines"
)

// Source describes the prefixes by which compose and kubectl tell containers apart:
//
//	web-1  | the line
//	0|api  | the line, as pm2 writes it
//	[pod/web-5d9c7b/app] the line
var Source = layer.Envelope{
	Names: []string{"_source"}, Owned: []string{"_source"}, Sources: []string{"_source"},
	Payload: "_line", Advice: advice,
}

// Timestamps describes what --timestamps makes docker, compose and kubectl put before each line.
// Many programs start their own lines so, and so the time stays in _line.
var Timestamps = layer.Envelope{Names: []string{"time"}, Payload: "\x00rest", KeepsLine: true, Advice: advice}

var (
	errNotCompose   = errors.New(`the line lacks compose's prefix, such as "web-1 | "` + advice)
	errNotKubectl   = errors.New(`the line lacks kubectl's prefix, such as "[pod/web/app] "` + advice)
	errNoTimestamps = errors.New("the line does not start with a time and a space, as those above it do" + advice)
)

// A Prefix finds the value that comes before a line, and where the line itself starts.
type Prefix func(line []byte) (start, end, rest int, err error)

// Cutter returns a cutter of two fields: the prefix's value, and the rest of the line.
// If the prefix is optional, a line that lacks it is all the second.
func (prefix Prefix) Cutter(isOptional bool) lines.Cutter {
	var edges [4]int
	return func(line []byte) (_ []int, err error) {
		if edges[0], edges[1], edges[2], err = prefix(line); isOptional {
			err = nil
		}
		edges[3] = len(line)
		return edges[:], err
	}
}

// Compose reads the prefix of docker compose, or that of pm2, which has a number and a bar before the name.
func Compose(line []byte) (start, end, rest int, err error) {
	end = nameEnd(line, 0)
	if end > 0 && end+1 < len(line) && line[end] == '|' && logtext.IsNameByte(line[end+1]) && logtext.DigitsEnd(line, 0) == end {
		end = nameEnd(line, end+1)
	}
	bar := end
	for bar < len(line) && line[bar] == ' ' {
		bar++
	}
	if end == 0 || bar == end || bar == len(line) || line[bar] != '|' || bar+1 < len(line) && line[bar+1] != ' ' {
		if isComposeMessage(line, line[end:]) {
			return 0, 0, 0, lines.ErrOtherLine
		}
		return 0, 0, 0, errNotCompose
	}
	return 0, end, min(bar+2, len(line)), nil
}

func isComposeMessage(line, afterName []byte) bool {
	return bytes.HasPrefix(line, []byte("Attaching to ")) || bytes.HasPrefix(line, []byte("Gracefully stopping")) ||
		bytes.HasPrefix(afterName, []byte(" exited with code ")) ||
		bytes.HasPrefix(line, []byte("[TAILING] ")) || bytes.HasSuffix(line, []byte(" lines:")) && bytes.Contains(line, []byte(".log last ")) // pm2's
}

// JudgeCompose says whether a line has the prefix. As a row of a table may too, only a
// replica's number and then a sentence prove it.
func JudgeCompose(line []byte) (fits, proves bool) {
	start, end, rest, err := Compose(line)
	name, text := line[start:end], line[rest:]
	if _, isLevel := typed.ParseLevel(name); err != nil || isLevel {
		return false, false
	}
	if bytes.IndexByte(name, '|') >= 0 { // pm2's prefix, or two cells of a table
		return bytes.IndexByte(text, '|') < 0, false
	}
	service := bytes.TrimRight(name, "0123456789")
	isReplica := len(service) < len(name) && (bytes.HasSuffix(service, []byte("-")) || bytes.HasSuffix(service, []byte("_")))
	return true, isReplica && bytes.Count(text, []byte(" ")) >= 2 && bytes.IndexByte(text, '|') < 0
}

// nameEnd passes over the bytes that a container's name may have, and a swarm task's.
func nameEnd(line []byte, at int) int {
	for at < len(line) && (logtext.IsNameByte(line[at]) || line[at] == '@') {
		at++
	}
	return at
}

// Kubectl reads the prefix of kubectl logs --prefix.
func Kubectl(line []byte) (start, end, rest int, err error) {
	end = logtext.WordEnd(line, 0) - 1
	if !bytes.HasPrefix(line, []byte("[pod/")) || line[end] != ']' {
		return 0, 0, 0, errNotKubectl
	}
	return 1, end, min(end+2, len(line)), nil
}

// JudgeKubectl says whether a line has the prefix, which proves it.
func JudgeKubectl(line []byte) (fits, proves bool) {
	_, _, _, err := Kubectl(line)
	return err == nil, err == nil
}

// Timestamp reads a time in RFC 3339 that a space follows.
func Timestamp(line []byte) (start, end, rest int, err error) {
	end = logtext.TimestampEnd(line)
	if end == 0 || end < len(line) && line[end] != ' ' {
		return 0, 0, 0, errNoTimestamps
	}
	return 0, end, min(end+1, len(line)), nil
}

// JudgeTimestamp says whether a line starts with a time. So many logs do that it proves nothing.
func JudgeTimestamp(line []byte) (fits, proves bool) {
	_, _, _, err := Timestamp(line)
	return err == nil, false
}
