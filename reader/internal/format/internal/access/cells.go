package access

import (
	"bytes"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/logtext"
	"github.com/rowfold/rowfold/reader/internal/format/internal/logformat"
)

// refine turns a column of whole variables, as the server wrote them, into cells.
func (s *Splitter) refine(c *batch.Column, field logformat.Field) {
	part := field.Part
	if s.format.Variables[field.Variable].IsSize {
		zeroDashes(c)
		return
	}
	switch v := &s.format.Variables[field.Variable]; {
	case v.MayBeQuoted():
		narrow(c, insideQuotes)
	case v.Padded:
		narrow(c, beforePadding)
	}
	if part >= logformat.Method {
		s.cutRequests(c, part)
	}
	if endsAtQuery(part) {
		s.cutQueries(c)
	}
	if cut := partCutters[part]; cut != nil {
		narrow(c, cut)
	}
	for _, mark := range s.format.Variables[field.Variable].Missing {
		blank(c, mark)
	}
	switch {
	case part == logformat.Sum && s.hasSpace(c):
		c.Rewrite(func(dst []byte, row int) []byte { return logformat.AppendSum(dst, c.Cell(row)) })
	case s.format.Escaped && s.HasBackslash(c):
		c.Rewrite(func(dst []byte, row int) []byte { return logtext.Unescape(dst, c.Cell(row)) })
	}
}

// blank makes the cells that hold a mark missing.
func blank(c *batch.Column, mark string) {
	if !c.MayHaveLength(len(mark)) {
		return
	}
	text, lens, size := c.Text, c.Lens[:len(c.Starts)], uint32(len(mark))
	for row, start := range c.Starts {
		if lens[row] == size && text[start] == mark[0] && (size == 1 || string(text[start:start+size]) == mark) {
			lens[row] = 0
		}
	}
}

// zeroDashes reads the dash that Apache writes for an empty body as 0. Nearly
// any batch has that digit somewhere, and then the column needs no copy.
func zeroDashes(c *batch.Column) {
	if !c.MayHaveLength(1) {
		return
	}
	isDash := func(row int) bool { return c.Lens[row] == 1 && c.Text[c.Starts[row]] == '-' }
	zero := bytes.IndexByte(c.Text, '0')
	if zero < 0 {
		c.Rewrite(func(dst []byte, row int) []byte {
			if isDash(row) {
				return append(dst, '0')
			}
			return append(dst, c.Cell(row)...)
		})
		return
	}
	for row := range c.Starts {
		if isDash(row) {
			c.Starts[row] = uint32(zero)
		}
	}
}

// cutRequests narrows request lines to one part. The URL runs from the method to
// the protocol, spaces and all. Junk, such as a TLS handshake, has no parts.
func (s *Splitter) cutRequests(c *batch.Column, part logformat.Part) {
	text, spaces := c.Text, *s.stops[' ']
	for row := 0; row < len(c.Starts); row++ {
		if part != logformat.Method && part != logformat.Protocol {
			if row += cutUsualURLs(text, spaces, c.Starts[row:], c.Lens[row:]); row == len(c.Starts) {
				break
			}
		}
		start, end := c.Starts[row], c.Starts[row]+c.Lens[row]
		methodEnd, urlEnd := spaces.Next(start), end-protocolSize
		if !isUsualRequest(text, methodEnd, end) {
			urlEnd = start + uint32(protocolAt(text[start:end]))
			if methodEnd >= end || urlEnd == end && (text[start] < 'A' || text[start] > 'Z') {
				c.Lens[row] = 0
				continue
			}
		}
		switch part {
		case logformat.Method:
			end = methodEnd
		case logformat.Protocol:
			start = min(urlEnd+1, end)
		default:
			start, end = min(methodEnd+1, urlEnd), urlEnd
		}
		c.SetSpan(row, start, end)
	}
}

// cutUsualURLs is the hot loop of cutRequests. It makes no calls, so as to stay in
// registers, and returns how many rows it took before an unusual one.
func cutUsualURLs(text []byte, spaces logtext.Bitmap, starts, lens []uint32) int {
	lens = lens[:len(starts)]
	for row, start := range starts {
		methodEnd, end := spaces.Next(start), start+lens[row]
		if !isUsualRequest(text, methodEnd, end) {
			return row
		}
		starts[row], lens[row] = methodEnd+1, end-protocolSize-methodEnd-1
	}
	return len(starts)
}

const protocolSize = uint32(len(" HTTP/1.1"))

// isUsualRequest says whether a request line has a URL, and then a protocol of the usual size.
func isUsualRequest(text []byte, methodEnd, end uint32) bool {
	return methodEnd+protocolSize < end && isUsualProtocol(logtext.Word(text, end-protocolSize)) && byte(logtext.Word(text, end-1)) != ' '
}

// isUsualProtocol compares eight bytes with " HTTP/1." or the like for 0, 2 and 3.
func isUsualProtocol(word uint64) bool {
	const usual = ' ' | 'H'<<8 | 'T'<<16 | 'T'<<24 | 'P'<<32 | '/'<<40 | '0'<<48 | '.'<<56
	return word&^(3<<48) == usual
}

// protocolAt returns the space before a request line's protocol, or its length if it has none.
func protocolAt(request []byte) int {
	if i := bytes.LastIndexByte(request, ' '); i >= 0 && bytes.HasPrefix(request[i+1:], []byte("HTTP/")) {
		return i
	}
	return len(request)
}

func endsAtQuery(part logformat.Part) bool {
	return part == logformat.Path || part == logformat.AbsolutePath || part == logformat.URLPath
}

func (s *Splitter) cutQueries(c *batch.Column) {
	queries, lens := s.queries, c.Lens[:len(c.Starts)]
	for row, start := range c.Starts {
		lens[row] = queries.NextBefore(start, start+lens[row]) - start
	}
}

func (s *Splitter) hasSpace(c *batch.Column) bool {
	spaces := *s.stops[' ']
	for row, start := range c.Starts {
		if spaces.Next(start) < start+c.Lens[row] {
			return true
		}
	}
	return false
}
