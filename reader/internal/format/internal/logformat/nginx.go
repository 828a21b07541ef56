package logformat

import (
	"errors"
	"strings"
)

func isNginx(text string) bool { return strings.Contains(text, "$") && !strings.Contains(text, "%{") }

// readNginx reads literal text with $name and ${name} in it.
func (b *builder) readNginx(text string) error {
	for {
		before, after, found := strings.Cut(text, "$")
		b.literal(before)
		if !found {
			return nil
		}
		after, braced := strings.CutPrefix(after, "{")
		text = strings.TrimLeftFunc(after, isNameRune)
		name := after[:len(after)-len(text)]
		if !b.vendorsNames { // HAProxy has both TR and Tr
			name = strings.ToLower(name)
		}
		if braced {
			if text, found = strings.CutPrefix(text, "}"); !found {
				return errors.New("a ${ is not closed by } after its name")
			}
		}
		switch {
		case name == "":
			return errors.New("a $ has no name after it")
		case (name == "args" || name == "query_string") && b.follows("is_args", 0):
			b.Variables[len(b.Variables)-1].Name = "query"
		default:
			b.variable(name)
		}
	}
}

func isNameRune(r rune) bool {
	return r == '_' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
}
