package logformat

import (
	"bytes"
	"regexp"
	"slices"
	"sync"

	"github.com/rowfold/rowfold/internal/logtext"
)

// A variant is another kind of record that a server writes to the same log, such as
// one for a TCP connection. Its variables have the names of the main format's.
type variant struct {
	*Format
	places []int // of each variable in the main format, or -1
}

// addVariants compiles a vendor's variants, each with the variables that the user has added.
func (b *builder) addVariants(added string) error {
	for _, source := range b.vendor.variants {
		d := *b.vendor
		d.format, d.variants = source, nil
		other := builder{Format: Format{Spaced: true}}
		if err := other.readVendor(&d); err != nil {
			return err
		}
		if err := other.read(added); err != nil {
			return err
		}
		v := variant{Format: &other.Format}
		if d.oldest == "" { // a short variant must not match the start of a damaged line
			v.Required = len(v.Variables)
		}
		for i := range v.Variables {
			variable := &v.Variables[i]
			v.places = append(v.places, b.variableNamed(variable.Name))
			variable.end = spacedValues[variable.Name]
		}
		b.variants = append(b.variants, v)
	}
	return nil
}

// matchVariant is Match for a line that does not fit the main format. What it lacks has an empty span.
func (f *Format) matchVariant(spans []Span, line []byte) ([]Span, bool) {
	var room [32]Span
	for _, v := range f.variants {
		found, err := v.match(room[:0], line, true)
		if err != nil {
			continue
		}
		spans = append(spans, make([]Span, len(f.Variables))...)
		for i, span := range found {
			if place := v.places[i]; place >= 0 {
				spans[place] = span
			}
		}
		return spans, true
	}
	return nil, false
}

// spacedValues find the ends of HAProxy's two cookies, which have no quotes although a client
// may put spaces in them. That is rare, so only a variant allows for it.
var spacedValues = map[string]func(line []byte, start int) int{
	"captured_request_cookie": requestCookieEnd, "captured_response_cookie": cookiesEnd,
}

var afterCookies = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(` [A-Za-z-]{4} \d+/\d+/\d+/\d+/\+?\d+ `) })

func cookiesEnd(line []byte, start int) int {
	if at := afterCookies().FindIndex(line[start:]); at != nil {
		return start + at[0]
	}
	return len(line)
}

// requestCookieEnd parts the cookies. Each is a dash, or starts with the one name that is captured.
func requestCookieEnd(line []byte, start int) int {
	both := line[start:cookiesEnd(line, start)]
	name, _, _ := bytes.Cut(both, []byte("="))
	if bytes.HasSuffix(both, []byte(" -")) {
		return start + len(both) - len(" -")
	}
	if at := bytes.LastIndex(both, slices.Concat([]byte(" "), name, []byte("="))); at >= 0 {
		return start + at
	}
	return logtext.WordEnd(line, start)
}
