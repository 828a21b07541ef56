package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
	"golang.org/x/term"

	"github.com/rowfold/rowfold/aggregate"
)

// A section is a titled list in a command's help or in the manual.
type section struct {
	title   string
	entries []entry
	isFlags bool
}

type entry struct{ term, text string }

const (
	arguments    = "Arguments"
	generalFlags = "General" // those that are not particular to a command
)

func isGeneral(flag *kong.Flag) bool {
	return slices.Contains([]string{"help", "version", "verbose", "quiet"}, flag.Name)
}

// sections lists a command's arguments, then its flags by group, the general ones last,
// and then any statistics that it takes.
func sections(model *kong.Application) []section {
	list := []section{{title: arguments}, {title: "Flags", isFlags: true}, {title: generalFlags, isFlags: true}}
	for _, argument := range model.Positional {
		list[0].entries = append(list[0].entries, entry{argument.Summary(), argument.Help})
	}
	for _, flag := range visibleFlags(model) {
		title := "Flags"
		if flag.Group != nil {
			title = flag.Group.Title
		} else if isGeneral(flag) {
			title = generalFlags
		}
		i := slices.IndexFunc(list, func(s section) bool { return s.title == title })
		if i < 0 {
			i = len(list) - 1
			list = slices.Insert(list, i, section{title: title, isFlags: true})
		}
		list[i].entries = append(list[i].entries, flagEntry(flag))
	}
	if slices.ContainsFunc(model.Flags, func(flag *kong.Flag) bool { return flag.Name == "stat" }) {
		statistics := section{title: "Statistics"}
		for usage, summary := range aggregate.Statistics() {
			statistics.entries = append(statistics.entries, entry{usage, summary})
		}
		list = append(list, statistics)
	}
	return slices.DeleteFunc(list, func(s section) bool { return len(s.entries) == 0 })
}

func flagEntry(flag *kong.Flag) entry {
	return entry{strings.Replace(flag.String(), "=", " ", 1), flag.Help}
}

func visibleFlags(model *kong.Application) []*kong.Flag {
	return slices.DeleteFunc(slices.Clone(model.Flags), func(flag *kong.Flag) bool { return flag.Hidden })
}

func usage(model *kong.Application) string {
	words := []string{model.Name, "[flags]"}
	for _, argument := range model.Positional {
		words = append(words, argument.Summary())
	}
	return strings.Join(words, " ")
}

// writeHelp writes a command's help, which leads with its examples. The short one fits a screen.
func (p Program) writeHelp(w io.Writer, command Command, model *kong.Application, short bool) error {
	const narrowest, widest = 60, 110
	usualWidth, list := 80, sections(model)
	if command.Name == "" {
		commands := section{title: "Commands, each with its own --help"}
		for _, c := range p.subcommands() {
			commands.entries = append(commands.entries, entry{c.Name, c.Summary})
		}
		list = slices.Insert(list, 0, commands)
	}
	var names []section // of which the short help gives only the terms
	if short {
		usualWidth = 100
		list, names = shorten(model, list)
	}
	width, _, _ := term.GetSize(int(os.Stdout.Fd())) // 0 if it is no terminal
	width = min(max(cmp.Or(width, usualWidth), narrowest), widest)

	var page strings.Builder
	fmt.Fprintf(&page, "%s\n\nExamples:\n%s\n\nUsage: %s\n", wrap(command.Summary, 0, width), strings.Trim(command.Examples, "\n"), usage(model))
	for _, s := range list {
		fmt.Fprintf(&page, "\n%s:\n", s.title)
		for _, e := range s.entries {
			const column = 28
			term := "  " + e.term
			if strings.HasPrefix(e.term, "--") {
				term = "    " + term // in line with the long name in "-b, --by"
			}
			if len(term)+2 > column {
				fmt.Fprintln(&page, term)
				term = ""
			}
			fmt.Fprintf(&page, "%-*s%s\n", column, term, wrap(e.text, column, width))
		}
	}
	if short {
		page.WriteString("\n")
		for _, s := range names {
			fmt.Fprintln(&page, wrap(s.title+": "+s.names(), 0, width))
		}
		fmt.Fprintf(&page, "`%s --help` lists every flag.\n", model.Name)
	}
	_, err := io.WriteString(w, page.String())
	return err
}

// wrap breaks text that starts at a column into lines that all start there.
func wrap(text string, column, width int) string {
	var lines []string
	for word := range strings.FieldsSeq(text) {
		if last := len(lines) - 1; last >= 0 && column+len(lines[last])+1+len(word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return strings.Join(lines, "\n"+strings.Repeat(" ", column))
}
