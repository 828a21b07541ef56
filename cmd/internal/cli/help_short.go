package cli

import (
	"regexp"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// everydayFlags are the flags of a group that -h lists. Together they must fit one screen.
var everydayFlags = []string{
	"by", "stat", "where", "since", "having", "sort", "desc", "top",
	"delimiter", "skip-bad", "workers", "follow", "output", "report",
}

// isEveryday reports whether -h lists a flag. It also lists those that a command
// needs, and those in no group, which are a small command's own.
func isEveryday(flag *kong.Flag) bool {
	return slices.Contains(everydayFlags, flag.Name) || flag.Required || flag.Group == nil && !isGeneral(flag)
}

// shorten returns the short help's sections: the arguments and the everyday flags, each
// with its first sentence, and then the lists that it only names, such as the statistics.
func shorten(model *kong.Application, full []section) (described, named []section) {
	everyday := section{title: "Arguments and everyday flags"}
	add := func(e entry) {
		if sentence, _, more := strings.Cut(e.text, ". "); more {
			e.text = sentence + "."
		}
		everyday.entries = append(everyday.entries, e)
	}
	for _, s := range full {
		if s.title == arguments {
			for _, e := range s.entries {
				add(e)
			}
		} else if !s.isFlags {
			named = append(named, s)
		}
	}
	for _, flag := range visibleFlags(model) {
		if isEveryday(flag) {
			add(flagEntry(flag))
		}
	}
	if len(everyday.entries) == 0 {
		return nil, named
	}
	return []section{everyday}, named
}

// names lists a section's terms without their parameters. It leaves out a clause, such as "filter (where ...)".
func (s section) names() string {
	parameters := regexp.MustCompile(`\(.*?\)`)
	var names []string
	for _, e := range s.entries {
		if !strings.Contains(e.term, " (") {
			names = append(names, parameters.ReplaceAllString(e.term, ""))
		}
	}
	return strings.Join(names, ", ")
}
