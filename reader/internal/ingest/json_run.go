package ingest

import "golang.org/x/text/transform"

// Firehose writes JSON objects back to back, as {"a":1}{"a":2}. Each is given a line of its own.

// startsWithJSONRun says whether the first line is two or more JSON objects and nothing else. The last may be cut short.
func startsWithJSONRun(head []byte) bool {
	var nesting jsonNesting
	objects := 0
	for i, c := range head {
		switch {
		case c == '\n':
			return objects > 1
		case nesting.depth > 0:
			nesting.step(c)
		case c == '{' && (hasAt(head, i+1, `"`) || hasAt(head, i+1, ` "`) || hasAt(head, i+1, "}") || i+1 == len(head)):
			nesting.step(c)
			objects++
		case c != ' ' && c != '\r':
			return false
		}
	}
	return objects > 1
}

// A jsonNesting follows the braces of JSON. It checks nothing: the parser of rows does that.
type jsonNesting struct {
	depth             int
	inString, escaped bool
}

func (n *jsonNesting) step(c byte) {
	switch {
	case n.escaped:
		n.escaped = false
	case c == '"':
		n.inString = !n.inString
	case n.inString:
		n.escaped = c == '\\'
	case c == '{':
		n.depth++
	case c == '}':
		n.depth--
	}
}

// A jsonRunCutter puts a newline after each object, in place of any white space that follows it on its line.
type jsonRunCutter struct {
	jsonNesting
	afterObject bool
}

func (t *jsonRunCutter) Reset() { *t = jsonRunCutter{} }

func (t *jsonRunCutter) Transform(dst, src []byte, _ bool) (written, read int, err error) {
	for i, c := range src {
		if written+2 > len(dst) {
			return written, i, transform.ErrShortDst
		}
		if t.afterObject && (c == ' ' || c == '\r' || c == '\n') {
			t.afterObject = c != '\n'
			continue
		}
		dst[written], t.afterObject = c, false
		written++
		switch {
		case c == '\n': // an object that was cut short spoils only its own line
			t.Reset()
		case t.depth > 0 || c == '{':
			if t.step(c); t.depth == 0 {
				dst[written], t.afterObject = '\n', true
				written++
			}
		}
	}
	return written, len(src), nil
}
