package logformat

import (
	"errors"
	"strings"
)

// unwrap returns the format string in what a user pasted, and nginx's escape= setting.
func unwrap(source string) (text, escape string, err error) {
	source = strings.TrimSpace(source)
	first := source
	if i := strings.IndexAny(source, " \t\r\n"); i >= 0 {
		first = source[:i]
	}
	switch {
	case first == "log_format":
		return nginxDirective(source[len(first):], 1)
	case strings.EqualFold(first, "LogFormat"):
		return apacheDirective(source[len(first):], 0)
	case strings.EqualFold(first, "CustomLog"):
		return apacheDirective(source[len(first):], 1)
	case isNginx(source) && strings.HasPrefix(source, "'") && strings.HasSuffix(strings.TrimSuffix(source, ";"), "'"):
		return nginxDirective(source, 0)
	case strings.HasPrefix(source, `"`) && strings.Contains(source, `\"`):
		return apacheDirective(source, 0)
	}
	return unescapeConfig(source), "", nil
}

// nginxDirective joins the strings that come after skip other words.
func nginxDirective(source string, skip int) (text, escape string, err error) {
	words, err := configWords(source)
	words = words[min(skip, len(words)):]
	if len(words) > 0 && strings.HasPrefix(words[0], "escape=") {
		escape, words = words[0][len("escape="):], words[1:]
	}
	return strings.Join(words, ""), escape, err
}

// apacheDirective returns the string that comes after skip other words.
func apacheDirective(source string, skip int) (text, escape string, err error) {
	words, err := configWords(strings.NewReplacer("\\\r\n", "", "\\\n", "").Replace(source))
	if len(words) <= skip {
		return "", "", err
	}
	return words[skip], "", err
}

// configWords splits a directive into its arguments, without quotes or comments.
func configWords(source string) (words []string, err error) {
	for {
		source = strings.TrimLeft(source, " \t\r\n")
		if source == "" || source[0] == ';' {
			return words, nil
		}
		switch source[0] {
		case '#':
			_, source, _ = strings.Cut(source, "\n")
		case '"', '\'':
			end := 1
			for ; end < len(source) && source[end] != source[0]; end++ {
				if source[end] == '\\' {
					end++
				}
			}
			if end >= len(source) {
				return nil, errors.New("a quote is never closed")
			}
			words, source = append(words, unescapeConfig(source[1:end])), source[end+1:]
		default:
			end := strings.IndexAny(source+";", "; \t\r\n")
			words, source = append(words, unescapeConfig(source[:end])), source[end:]
		}
	}
}

func unescapeConfig(text string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	return strings.NewReplacer(`\"`, `"`, `\'`, `'`, `\\`, `\`, `\t`, "\t", `\n`, "\n", `\r`, "\r").Replace(text)
}
