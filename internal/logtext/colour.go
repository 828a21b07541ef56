package logtext

import "bytes"

// Escape is the byte that starts a terminal's colour code.
const Escape = '\x1b'

// ColourSize returns the length of the colour code that text starts with, after its Escape, or 0.
// Programs clear the line and reset the character set along with their colours, so those count too.
func ColourSize(text []byte) int {
	if bytes.HasPrefix(text, []byte("(B")) {
		return len("(B")
	}
	if len(text) == 0 || text[0] != '[' {
		return 0
	}
	end := 1
	for end < len(text) && '0' <= text[end] && text[end] <= ';' {
		end++
	}
	if end == len(text) || text[end] != 'm' && text[end] != 'K' {
		return 0
	}
	return end + 1
}

// AppendUncoloured appends text without its colour codes. Dst may be text[:0].
func AppendUncoloured(dst, text []byte) []byte {
	for {
		at := bytes.IndexByte(text, Escape)
		if at < 0 {
			return append(dst, text...)
		}
		if size := ColourSize(text[at+1:]); size > 0 {
			dst, text = append(dst, text[:at]...), text[at+1+size:]
		} else {
			dst, text = append(dst, text[:at+1]...), text[at+1:]
		}
	}
}
