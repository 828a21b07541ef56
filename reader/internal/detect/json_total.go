package detect

import (
	"bytes"
	"fmt"

	"github.com/rowfold/rowfold/reader/internal/format"
)

// IsJSONLines says whether its records are JSON objects, one to a line.
func (r *Reading) IsJSONLines() bool {
	return r.Layout.Format == format.JSONL && len(r.Layout.Wrappers) == 0
}

// TotalRecord refuses the last of some JSON lines if it is what --total writes: its first value is
// "Total", and that of the others is not. It returns where that line starts.
func (r *Reading) TotalRecord(lines []byte, skipped int) (offset int, refusal error) {
	lines = bytes.TrimRight(lines, "\r\n")
	offset = bytes.LastIndexByte(lines, '\n') + 1
	name, rest, _ := bytes.Cut(lines[offset:], []byte(`":`))
	const label = `"Total",`
	if offset == 0 || !bytes.HasPrefix(name, []byte(`{"`)) || !bytes.HasPrefix(rest, []byte(label)) {
		return 0, nil
	}
	if start := lines[offset : len(lines)-len(rest)+len(label)]; bytes.Contains(lines[:offset], start) || r.drops(lines[offset:]) {
		return 0, nil
	}
	return offset, fmt.Errorf(`this last record is labelled "Total", so it may sum up the others: `+
		"give --skip-last %d to leave it out, or --skip-last 0 to count it", skipped+1)
}
