package cli

import (
	"context"
	"fmt"
	"os"
	"strings"
	"syscall"
)

func (p Program) manCommand() Command {
	return Command{
		Name:     "man",
		Summary:  "Print the manual page.",
		Examples: fmt.Sprintf("  %[1]s man > /usr/local/share/man/man1/%[1]s.1", p.Name),
		New:      func() Runner { return &manFlags{program: p} },
	}
}

type manFlags struct {
	Console `kong:"-"`
	program Program
}

func (f *manFlags) Run(context.Context, *Files) error {
	_, err := os.Stdout.WriteString(f.program.manual())
	return err
}

// manual returns one page in roff for all of the program's commands.
func (p Program) manual() string {
	var page roff
	root := p.Commands[0]
	page.macro("TH", strings.ToUpper(p.Name), "1", "", p.Name+" "+Version(), "User Commands")
	page.macro("nh") // a flag must not be hyphenated
	page.macro("ad", "l")
	page.macro("SH", "NAME")
	page.text(p.Name + " - " + strings.TrimSuffix(root.Summary, "."))
	page.macro("SH", "SYNOPSIS")
	for _, command := range p.all() {
		page.text(usage(p.model(command)))
		page.macro("br")
	}

	for _, command := range p.all() {
		model := p.model(command)
		if command.Name == "" {
			page.macro("SH", "DESCRIPTION")
		} else {
			page.macro("SH", strings.ToUpper(model.Name))
		}
		page.text(command.Summary)
		page.macro("PP")
		page.macro("nf")
		page.text(strings.Trim(command.Examples, "\n"))
		page.macro("fi")
		for _, s := range sections(model) {
			if s.title != generalFlags || command.Name == "" {
				page.macro("SS", s.title)
				page.list(s.entries)
			}
		}
	}

	page.macro("SH", "EXIT STATUS")
	page.list([]entry{
		{"0", "The result is complete."},
		{fmt.Sprint(exitFailed), "The input is bad, or the run failed."},
		{fmt.Sprint(exitUsage), "A flag, a query or a field's name is wrong."},
		{fmt.Sprint(exitIncomplete), "Some ranges were given up, under --keep-going."},
		{fmt.Sprint(exitAlert), "A group meets the condition of --fail-if."},
		{fmt.Sprintf("%d, %d", exitSignalled+syscall.SIGINT, exitSignalled+syscall.SIGTERM), "SIGINT or SIGTERM ended the run."},
	})
	return page.String()
}

// A roff is a manual page being written.
type roff struct{ strings.Builder }

func (r *roff) macro(name string, arguments ...string) {
	r.WriteString("." + name)
	for _, argument := range arguments {
		if argument = escapeRoff(argument); argument == "" || strings.Contains(argument, " ") {
			argument = `"` + argument + `"`
		}
		r.WriteString(" " + argument)
	}
	r.WriteByte('\n')
}

func (r *roff) text(text string) {
	for line := range strings.SplitSeq(escapeRoff(text), "\n") {
		if strings.HasPrefix(line, ".") {
			r.WriteString(`\&`)
		}
		r.WriteString(line + "\n")
	}
}

func (r *roff) list(entries []entry) {
	for _, e := range entries {
		r.macro("TP")
		r.macro("B", e.term)
		r.text(e.text)
	}
}

// escapeRoff keeps roff from setting typographer's marks, which no shell would take.
func escapeRoff(text string) string {
	return strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, `"`, `\(dq`, "`", `\(ga`, "~", `\(ti`, "^", `\(ha`).Replace(text)
}
