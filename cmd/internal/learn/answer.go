package learn

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// An entry is one station's part of an answer.
type entry struct {
	name   string
	values [3]string // min, mean and max
}

// checkAnswer compares an answer with the right one, byte for byte but for
// white space at the ends, and explains the first difference.
func checkAnswer(answer, right string) error {
	answer, right = strings.TrimSpace(answer), strings.TrimSpace(right)
	switch answer {
	case right:
		return nil
	case "":
		return errors.New("nothing was printed on standard output")
	}
	got, want := parseEntries(answer), parseEntries(right)
	if len(got) == 0 && answer != "{}" {
		return fmt.Errorf("expected {name=min/mean/max, ...} and nothing else, got %.80q", answer)
	}

	printed := map[string]entry{}
	for _, e := range got {
		if _, twice := printed[e.name]; twice {
			return fmt.Errorf("%.100q is printed twice", e.name)
		}
		printed[e.name] = e
	}
	for _, w := range want {
		g, found := printed[w.name]
		if !found {
			return fmt.Errorf("%q is missing (printed %d stations, expected %d)", w.name, len(got), len(want))
		}
		for i, statistic := range [...]string{"min", "mean", "max"} {
			if g.values[i] != w.values[i] {
				return fmt.Errorf("%q has %s %.30s, expected %s", w.name, statistic, g.values[i], w.values[i])
			}
		}
		delete(printed, w.name)
	}
	for i, g := range got {
		if _, extra := printed[g.name]; extra {
			return fmt.Errorf("%.100q is not in the input", g.name)
		}
		if len(printed) == 0 && g.name != want[i].name {
			return fmt.Errorf("%q should come before %q: names sort by UTF-16 code units", want[i].name, g.name)
		}
	}
	return fmt.Errorf("the stations are right, but not the text around them: expected %.80q, got %.80q", right, answer)
}

// parseEntries is lenient about numbers, so that a wrong one can be named.
// It returns nothing unless the answer is in braces.
func parseEntries(answer string) []entry {
	if !strings.HasPrefix(answer, "{") || !strings.HasSuffix(answer, "}") {
		return nil
	}
	const number = `([-+.\w]+)`
	pattern := regexp.MustCompile(`(.+?)=` + number + `/` + number + `/` + number + `(?:, ?|$)`)
	var entries []entry
	for _, match := range pattern.FindAllStringSubmatch(answer[1:len(answer)-1], -1) {
		entries = append(entries, entry{match[1], [3]string(match[2:])})
	}
	return entries
}
