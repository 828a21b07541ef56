package logformat

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
)

// readApache reads literal text with directives such as %h, %>s and %400{Referer}i in it.
func (b *builder) readApache(text string) error {
	hasFinalStatus := strings.Contains(text, "%>s")
	for {
		before, after, found := strings.Cut(text, "%")
		b.literal(before)
		if !found {
			return nil
		}
		const modifiers = "<>!,0123456789"
		var argument string
		text = strings.TrimLeft(after, modifiers)
		if strings.HasPrefix(text, "{") {
			if argument, text, found = strings.Cut(text[1:], "}"); !found {
				return errors.New("a %{ is not closed by }")
			}
			text = strings.TrimLeft(text, modifiers)
		}
		size := 1
		if strings.HasPrefix(text, "^") {
			size = len("^ti")
		}
		if len(text) < size {
			return errors.New("it ends in the middle of a % directive")
		}
		letter := text[:size]
		text = text[size:]

		switch name := apacheName(letter, argument); {
		case letter == "%":
			b.literal("%")
		case letter == "t":
			b.apacheTime(argument)
		case letter == "s" && hasFinalStatus && after[0] != '>':
			b.variable("original_status")
		case name == "":
			return fmt.Errorf("%q is not one of Apache's directives", "%"+after[:len(after)-len(text)])
		default:
			b.variable(name)
		}
	}
}

// apacheTime adds a time: that of the request's start, unless the layout says
// end:. Several parts of one in a row, as in %{%T}t.%{msec_frac}t %{%z}t, are joined.
func (b *builder) apacheTime(layout string) {
	name, localName := "time", "time_local"
	if layout == "end" || strings.HasPrefix(layout, "end:") {
		name, localName = "end_time", "end_time"
	}
	layout = strings.TrimPrefix(strings.TrimPrefix(layout, "begin:"), "end:")
	if layout == "" || layout == "begin" || layout == "end" {
		b.literal("[")
		b.variable(localName)
		b.literal("]")
		return
	}
	sample := strings.NewReplacer("%T", "0:0:0", "%X", "0:0:0", "%R", "0:0", "%F", "0-0-0", "%D", "0/0/0").Replace(layout)
	isZone := layout == "%z" || layout == "%Z"
	if b.follows(name, 1) && (isZone || strings.HasSuffix(layout, "_frac") || strings.Contains(layout, "%")) {
		b.Variables[len(b.Variables)-1].sample += b.Tail + sample
		b.Tail = ""
		return
	}
	b.variable(name).sample = sample
}

// apacheName gives a directive the name that nginx has for it, where there is one.
func apacheName(letter, argument string) string {
	word := strings.Map(func(r rune) rune {
		if isNameRune(r) {
			return r
		}
		return '_'
	}, strings.ToLower(argument))

	switch letter + "{" + word + "}" {
	case "a{c}", "h{c}":
		return "peer_addr"
	case "p{remote}":
		return "remote_port"
	case "P{tid}", "P{hextid}":
		return "thread_id"
	case "T{ms}":
		return "duration_ms"
	case "T{us}":
		return "duration_us"
	}
	switch letter {
	case "i":
		return "http_" + word
	case "o":
		return "sent_http_" + word
	case "C":
		return "cookie_" + word
	case "^ti":
		return "trailer_" + word
	case "^to":
		return "sent_trailer_" + word
	case "e", "n", "x", "c":
		return cmp.Or(word, "unnamed")
	}
	for _, d := range apacheDirectives {
		if d.letter == letter {
			return d.name
		}
	}
	return ""
}

var apacheDirectives = [...]struct{ letter, name string }{
	{"a", "remote_addr"}, {"h", "remote_addr"}, {"A", "server_addr"}, {"l", "ident"}, {"u", "remote_user"},
	{"r", "request"}, {"m", "request_method"}, {"U", "uri"}, {"q", "query"}, {"H", "server_protocol"},
	{"s", "status"}, {"b", "body_bytes_sent"}, {"B", "body_bytes_sent"},
	{"I", "request_length"}, {"O", "bytes_sent"}, {"S", "bytes_transferred"},
	{"T", "request_time"}, {"D", "duration_us"}, {"^FB", "first_byte_us"},
	{"v", "server_name"}, {"V", "host"}, {"p", "server_port"}, {"P", "pid"},
	{"f", "request_filename"}, {"k", "keepalive_requests"}, {"L", "log_id"}, {"R", "handler"}, {"X", "connection_status"},
}
