package logformat

import (
	"bytes"
	"errors"
	"fmt"
	"net/netip"
	"strings"

	"github.com/rowfold/rowfold/internal/logtext"
)

var errNotCombined = errors.New("the line is not in the common or combined access log format: for another, give --log-format")

// A Span is a place in a line.
type Span struct{ Start, End int }

// Match appends the place of each variable in a line to spans. Where the line
// is cut short, those from the cut on are left out.
//
// A run of spaces is padding. Only if the line does not fit so are there empty
// variables between them.
func (f *Format) Match(spans []Span, line []byte) ([]Span, error) {
	if f.IsConcatenated(line) {
		return nil, errConcatenated
	}
	padded, err := f.match(spans, line, true)
	if err != nil {
		if other, ok := f.matchVariant(spans[:0], line); ok {
			return other, nil
		}
	}
	if len(padded) == len(f.Variables) || !bytes.Contains(line, []byte("  ")) {
		return padded, err
	}
	if exact, exactErr := f.match(nil, line, false); exactErr == nil && len(exact) > len(padded) {
		return append(spans, exact...), nil
	}
	return padded, err
}

// skipLiteral returns where the text before variable i ends, if it is at a position.
func (f *Format) skipLiteral(i int, line []byte, at int, padded bool) (end int, ok bool) {
	literal := f.Literal(i)
	skipSpaces := func() {
		for padded && at < len(line) && line[at] == ' ' {
			at++
		}
	}
	if i == 0 && !strings.HasPrefix(literal, " ") {
		skipSpaces()
	}
	for j := range len(literal) {
		if at == len(line) || line[at] != literal[j] {
			return 0, false
		}
		at++
		beforeOptional := j+1 == len(literal) && i < len(f.Variables) && f.Variables[i].optional
		if literal[j] == ' ' && !beforeOptional {
			skipSpaces()
		}
	}
	return at, true
}

func (f *Format) match(spans []Span, line []byte, padded bool) ([]Span, error) {
	for i, at := 0, 0; ; i++ {
		start, ok := f.skipLiteral(i, line, at, padded)
		if !ok {
			return f.stopAt(spans, line, at)
		}
		if i == len(f.Variables) {
			if f.Spaced && start < len(line) && line[start] != ' ' {
				return nil, errConcatenated
			}
			return spans, f.checkClient(spans, line)
		}
		at = f.End(i, line, start)
		v := &f.Variables[i]
		switch {
		case at == len(line) && v.Kind == Request && v.Stop == '"' && i >= f.Required:
			return append(spans, Span{start, at}), nil // see CutRequest
		case at == len(line) && v.Stop != ' ' && f.Literal(i+1) != "" && v.Kind != Number:
			// What should close the value is lost, and so may some of the value be.
			return f.stopAt(spans, line, at)
		case v.Kind == Number && !f.isNumber(line[start:at]):
			if start == len(line) || f.Lenient {
				return f.stopAt(spans, line, start)
			}
			return nil, fmt.Errorf("the line does not fit the log format: %s is %.40q, which is not a number", v.Name, line[start:at])
		}
		spans = append(spans, Span{start, at})
	}
}

// CutRequest returns how much of a request line that has lost its end gives a field
// its whole value, which may be none. HAProxy cuts a long line, most often within the query.
func CutRequest(request []byte, part Part) int {
	urlEnd := logtext.WordEnd(request, min(logtext.WordEnd(request, 0)+1, len(request)))
	hasQuery := bytes.IndexByte(request, '?') >= 0
	if part == Method || part > Method && part != Protocol && (urlEnd < len(request) || part != URL && hasQuery) {
		return urlEnd
	}
	return 0
}

// stopAt judges a line that fits only up to a position.
func (f *Format) stopAt(spans []Span, line []byte, at int) ([]Span, error) {
	lead := f.Literal(len(spans))
	rest := line[at:]
	isCut := len(rest) <= len(lead) && string(rest) == lead[:len(rest)]
	switch {
	case len(spans) >= f.Required && (isCut || f.Lenient):
		return spans, f.checkClient(spans, line)
	case f.Lenient:
		return nil, errNotCombined
	case isCut:
		return nil, fmt.Errorf("the line does not fit the log format: it ends short of %s", f.Variables[len(spans)].Name)
	}
	return nil, fmt.Errorf("the line does not fit the log format: it has %.20q at byte %d, where %q should be", rest, at+1, lead)
}

// checkClient keeps a line with a prefix, such as syslog's or grep's, from passing
// for the default format with an odd client or with spaces in its user.
func (f *Format) checkClient(spans []Span, line []byte) error {
	if !f.Lenient {
		return nil
	}
	value := func(i int) []byte { return line[spans[i].Start:spans[i].End] }
	client, ident, user := value(0), value(1), value(2)
	if !IsClient(client) || bytes.IndexByte(user, ' ') >= 0 && (string(ident) != "-" || bytes.Contains(user, []byte(" -")) || user[0] == '-') {
		return errNotCombined
	}
	return nil
}

// IsClient says whether a word is an address, with or without a port, or a host's name.
func IsClient(word []byte) bool {
	if bytes.IndexByte(word, ':') < 0 {
		return !bytes.ContainsAny(word, "|,;=[]\"\t ")
	}
	_, errAddress := netip.ParseAddr(string(word))
	if errAddress == nil || string(word) == "unix:" {
		return true
	}
	_, errPort := netip.ParseAddrPort(string(word))
	return errPort == nil
}

// The bytes that a Number is made of run from the dash to nine. Whether they
// make a number is for whoever reads it to say.
const (
	FirstNumberByte = '-'
	LastNumberByte  = '9'
)

func (f *Format) isNumber(value []byte) bool {
	for _, c := range value {
		if c < FirstNumberByte || c > LastNumberByte {
			return false
		}
	}
	return len(value) > 0 || f.MayBeEmpty
}

// End returns where variable i ends in a line, given where it starts.
func (f *Format) End(i int, line []byte, start int) int {
	v, next := &f.Variables[i], f.Literal(i+1)
	isLast := i+1 == len(f.Variables)
	switch {
	case v.end != nil:
		return v.end(line, start)
	case v.quotable:
		return quotableEnd(line, start)
	case next == "" && !isLast: // as in $host$request_uri
		end := f.End(i+1, line, start)
		return f.index(line[:end], start, v.Stop)
	case v.Kind == Address && v.Stop == ':' && !isLast: // as in $remote_addr:$remote_port
		end := f.index(line, start, ' ')
		if colon := bytes.LastIndexByte(line[start:end], ':'); colon >= 0 && f.Variables[i+1].Stop != ':' {
			return start + colon
		}
	case v.Kind == Request && v.Stop == ' ':
		return bareRequestEnd(line, start)
	case (v.Kind == List || v.Kind == Times) && !v.Plain:
		return listEnd(line, start, v.Stop)
	}
	end := f.index(line, start, v.Stop)
	for n := 0; n < v.inner && end < len(line); n++ {
		end = f.index(line, end+1, v.Stop)
	}
	// Text may hold the byte that ends it, unless the server would have escaped that.
	if v.Kind == Request || v.Kind == Phrase && (v.Stop != '"' || !f.Escaped) {
		for at := end; at < len(line); at = f.index(line, at+1, v.Stop) {
			if _, ok := f.skipLiteral(i+1, line, at, true); ok {
				return at
			}
		}
	}
	return end
}

// index returns the first stop from a position on, or len(line).
func (f *Format) index(line []byte, at int, stop byte) int {
	if stop == '"' && f.Escaped {
		return logtext.IndexQuote(line, at)
	}
	return logtext.Index(line, at, stop)
}

// quotableEnd finds the end of a word, or of text in quotes that may hold more of them.
func quotableEnd(line []byte, start int) int {
	if start == len(line) || line[start] != '"' {
		return logtext.WordEnd(line, start)
	}
	for at := start + 1; ; at++ {
		at = logtext.Index(line, at, '"')
		if at+1 >= len(line) {
			return len(line)
		}
		if line[at+1] == ' ' && startsValue(line[at+2:]) {
			return at + 1
		}
	}
}

// startsValue tells what follows a closing quote from more words that a later quote closes.
func startsValue(rest []byte) bool {
	quote := bytes.IndexByte(rest, '"')
	return quote <= 0 || rest[quote-1] == ' ' && (quote+1 == len(rest) || rest[quote+1] != ' ')
}

// listEnd passes over what nginx writes between the servers that it tried.
func listEnd(line []byte, start int, stop byte) int {
	for at := start; at < len(line); at++ {
		switch c := line[at]; {
		case c != ' ' && c != ',' && c != stop:
		case c == ' ' && bytes.HasPrefix(line[at:], []byte(" : ")):
			at += 2
		case c == ',' && bytes.HasPrefix(line[at:], []byte(", ")) && (stop != ',' || startsListItem(line[at+2:])):
			at++
		case c == stop:
			return at
		}
	}
	return len(line)
}

func startsListItem(text []byte) bool {
	return len(text) > 0 && FirstNumberByte <= text[0] && text[0] <= LastNumberByte
}

// bareRequestEnd finds the end of a request line that has no quotes: after its
// protocol or, failing that, after one word.
func bareRequestEnd(line []byte, start int) int {
	if i := bytes.Index(line[start:], []byte(" HTTP/")); i >= 0 {
		start += i + 1
	}
	return logtext.WordEnd(line, start)
}
