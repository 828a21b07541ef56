package access

import (
	"bytes"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/logtext"
	"github.com/rowfold/rowfold/reader/internal/format/internal/logformat"
)

// narrow cuts each cell of a column down to the part that cut finds.
func narrow(c *batch.Column, cut func(cell []byte) (start, end int)) {
	for row := range c.Starts {
		start, end := cut(c.Cell(row))
		c.Starts[row], c.Lens[row] = c.Starts[row]+uint32(start), uint32(end-start)
	}
}

// partCutters find the parts that need no bitmap.
var partCutters = map[logformat.Part]func([]byte) (start, end int){
	logformat.Host: host, logformat.Port: port, logformat.FirstItem: firstItem, logformat.AbsolutePath: afterAuthority,
}

func host(address []byte) (start, end int) {
	if end = bytes.LastIndexByte(address, ':'); end < 0 {
		return 0, len(address)
	}
	if end > 1 && address[0] == '[' && address[end-1] == ']' {
		return 1, end - 1
	}
	return 0, end
}

func port(address []byte) (start, end int) {
	if colon := bytes.LastIndexByte(address, ':'); colon >= 0 {
		return colon + 1, len(address)
	}
	return 0, 0
}

func firstItem(list []byte) (start, end int) { return 0, logtext.Index(list, 0, ',') }

// afterAuthority leaves out the https://example.com:443 of a URL that has one.
func afterAuthority(url []byte) (start, end int) {
	if slash := logtext.Index(url, 0, '/'); slash > 0 && bytes.HasPrefix(url[slash-1:], []byte("://")) {
		if start = logtext.Index(url, slash+2, '/'); start == len(url) { // no path means the root
			return slash, slash + 1
		}
		return start, len(url)
	}
	return 0, len(url)
}

func insideQuotes(cell []byte) (start, end int) {
	if len(cell) > 1 && cell[0] == '"' {
		return 1, len(cell) - 1
	}
	return 0, len(cell)
}

func beforePadding(cell []byte) (start, end int) { return 0, len(logtext.TrimSpaces(cell)) }
