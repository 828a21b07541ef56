// Package ltsv reads labelled tab-separated values: label:value, with tabs between.
package ltsv

import (
	"bytes"
	"fmt"

	"github.com/rowfold/rowfold/internal/token"
	"github.com/rowfold/rowfold/reader/format/internal/lines"
	"github.com/rowfold/rowfold/reader/format/internal/logtext"
)

// Read appends the pairs of a line. A value has no escapes, and an empty cell is nothing.
func Read(pairs []lines.Pair, line []byte) ([]lines.Pair, error) {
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
