// Package ltsv reads labelled tab-separated values: label:value, with tabs between.
package ltsv

import (
	"bytes"
	"fmt"

	"github.com/rowfold/rowfold/internal/logtext"
	"github.com/rowfold/rowfold/internal/token"
	"github.com/rowfold/rowfold/reader/internal/format/internal/lines"
)

// Read appends the pairs of a line. A value has no escapes, and an empty cell is nothing,
// as are spaces at the end of the line.
func Read(pairs []lines.Pair, line []byte) ([]lines.Pair, error) {
	line = logtext.TrimSpaces(line)
	for at := 0; at < len(line); at++ {
		if line[at] == '\t' {
			continue
		}
		colon := at
		for colon < len(line) && (logtext.IsNameByte(line[colon]) || line[colon] >= 0x80 || line[colon] == '@') {
			colon++
		}
		end := logtext.Index(line, colon, '\t')
		if colon == at || colon == end || line[colon] != ':' {
			return nil, fmt.Errorf("%.40q is not label:value, as each cell of LTSV is", line[at:end])
		}
		pairs, at = append(pairs, lines.Pair{Name: line[at:colon], Start: colon + 1, End: end}), end
	}
	return pairs, nil
}

// Fits is stricter than Read: the cells of a table, such as URLs and times, have colons too.
func Fits(line []byte) bool {
	if bytes.IndexByte(line, '\t') < 0 || bytes.IndexByte(line, ':') < 0 {
		return false
	}
	pairs, err := Read(nil, line)
	seen := map[string]bool{}
	for _, p := range pairs {
		if token.IsDigit(p.Name[0]) || seen[string(p.Name)] || bytes.HasPrefix(line[p.Start:], []byte("//")) && bytes.HasPrefix(p.Name, []byte("http")) {
			return false
		}
		seen[string(p.Name)] = true
	}
	return err == nil && len(pairs) > 1
}

var ip, method, url, path, size, agent = []byte("ip"), []byte("method"), []byte("url"), []byte("path"), []byte("bytes"), []byte("agent")

// Aliases appends the names that all web logs share, if a line has the labels that
// LTSV recommends for a request.
func Aliases(dst, pairs []lines.Pair, line []byte) []lines.Pair {
	var target lines.Pair
	switch uri, request := lines.Find(pairs, "uri"), lines.Find(pairs, "req"); {
	case request != nil:
		space := logtext.WordEnd(line[:request.End], request.Start)
		target.Start = min(space+1, request.End)
		target.End = logtext.WordEnd(line[:request.End], target.Start)
		if space < request.End {
			dst = append(dst, lines.Pair{Name: method, Start: request.Start, End: space})
		}
	case uri != nil:
		target = *uri
	default:
		return dst
	}
	dst = append(dst, lines.Pair{Name: url, Start: target.Start, End: target.End},
		lines.Pair{Name: path, Start: target.Start, End: logtext.Index(line[:target.End], target.Start, '?')})
	rename := func(label string, name []byte) {
		if p := lines.Find(pairs, label); p != nil {
			dst = append(dst, lines.Pair{Name: name, Start: p.Start, End: p.End})
		}
	}
	rename("host", ip)
	rename("size", size)
	rename("ua", agent)
	return dst
}
