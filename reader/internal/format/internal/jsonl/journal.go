package jsonl

import (
	"bytes"
	"strconv"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/logtext"
)

// isJournals says whether journalctl wrote a line. It writes a value that has
// control characters, such as a message in colour, as an array of its bytes.
func isJournals(line []byte) bool {
	return bytes.Contains(line, []byte(`"__CURSOR"`)) || bytes.Contains(line, []byte(`"__REALTIME_TIMESTAMP"`))
}

// decodeByteArrays turns those arrays into text.
func (s *Splitter) decodeByteArrays(b *batch.Batch, column int) {
	c, decoded := &b.Columns[column], &s.decoded[column]
	isArray := func(row int) bool {
		return c.Lens[row] > 0 && c.Text[c.Starts[row]] == '[' && !c.Quoted(row) && isJournals(b.Text[b.Starts[row]:b.Ends[row]])
	}
	row := 0
	for row < b.Rows() && !isArray(row) {
		row++
	}
	if row == b.Rows() {
		return
	}
	decoded.Resize(b.Rows())
	decoded.RewriteQuoted(func(dst []byte, row int) []byte {
		if isArray(row) {
			if text, ok := appendBytes(append(dst, '"'), c.Cell(row)); ok {
				return text
			}
		}
		return c.AppendQuoted(dst, row)
	})
	copy(c.Starts, decoded.Starts)
	copy(c.Lens, decoded.Lens)
	c.Text = decoded.Text
}

// appendBytes says whether an array holds only the numbers of bytes.
func appendBytes(dst, array []byte) (_ []byte, ok bool) {
	start := len(dst)
	for number := range bytes.SplitSeq(array[1:len(array)-1], []byte(",")) {
		c, err := strconv.ParseUint(string(bytes.TrimSpace(number)), 10, 8)
		if err != nil {
			return nil, false
		}
		dst = append(dst, byte(c))
	}
	return logtext.AppendUncoloured(dst[:start], dst[start:]), true
}
