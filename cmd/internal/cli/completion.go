package cli

import (
	"context"
	"embed"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

func (p Program) completionCommand() Command {
	return Command{
		Name:    "completion",
		Summary: "Print a script that completes commands and flags in bash, zsh or fish.",
		Examples: fmt.Sprintf(`
  eval "$(%[1]s completion bash)"
  %[1]s completion zsh > "${fpath[1]}/_%[1]s"
  %[1]s completion fish > ~/.config/fish/completions/%[1]s.fish`, p.Name),
		New: func() Runner { return &completionFlags{program: p} },
	}
}

type completionFlags struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`

	Console `kong:"-"`
	program Program
}

func (f *completionFlags) Run(context.Context, *Files) error {
	script, err := f.program.completion(f.Shell)
	if err == nil {
		_, err = os.Stdout.WriteString(script)
	}
	return err
}

// completion returns a script that holds all it needs, so that Tab starts no process.
func (p Program) completion(shell string) (string, error) {
	spell := map[string]func(completions) string{"bash": completions.bash, "zsh": completions.zsh, "fish": completions.fish}[shell]
	var cases strings.Builder
	for _, command := range slices.Backward(p.all()) { // the program's own is the default case
		c := completions{program: p.Name, command: command.Name, model: p.model(command), subcommands: p.subcommands()}
		cases.WriteString(spell(c))
	}
	frame, err := frames.ReadFile("shells/" + shell)
	return strings.NewReplacer("PROGRAM", p.Name, "CASES\n", cases.String()).Replace(string(frame)), err
}

// frames are the parts of the scripts that do not depend on the flags.
//
//go:embed shells
var frames embed.FS

// completions are what may follow one command.
type completions struct {
	program, command string
	model            *kong.Application
	subcommands      []Command
}

// choices returns the words that a flag or an argument takes, if they are few.
func choices(value *kong.Value) string {
	return strings.TrimSpace(strings.ReplaceAll(value.Enum, ",", " "))
}

func takesPath(flag *kong.Flag) bool { return flag.PlaceHolder == "FILE" || flag.PlaceHolder == "DIR" }

func spellings(flag *kong.Flag) []string {
	if flag.Short != 0 {
		return []string{"-" + string(flag.Short), "--" + flag.Name}
	}
	return []string{"--" + flag.Name}
}

// operands returns the choices for the command's arguments, or else whether it has any, which are files.
func (c completions) operands() (words string, files bool) {
	if len(c.model.Positional) == 0 {
		return "", false
	}
	words = choices(c.model.Positional[0])
	return words, words == ""
}

func (c completions) pattern() string {
	if c.command == "" {
		return "*"
	}
	return c.command
}

func (c completions) bash() string {
	var names []string
	var values strings.Builder
	for _, flag := range visibleFlags(c.model) {
		names = append(names, "--"+flag.Name)
		if !flag.IsBool() {
			fmt.Fprintf(&values, "\t\t%s) words='%s' files=%t ;;\n", strings.Join(spellings(flag), "|"), choices(flag.Value), takesPath(flag))
		}
	}
	words, files := c.operands()
	if c.command == "" {
		for _, sub := range c.subcommands {
			words += " " + sub.Name
		}
		words = `$( ((COMP_CWORD == 1)) && echo` + words + `)`
	}
	return fmt.Sprintf("\t%s)\n\t\tcase $previous in\n%s\t\t*) flags='%s' words=\"%s\" files=%t ;;\n\t\tesac ;;\n",
		c.pattern(), values.String(), strings.Join(names, " "), words, files)
}

func (c completions) zsh() string {
	escape := strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, ":", `\:`, "$", `\$`, "`", "\\`").Replace
	action := func(words string, files bool) string {
		switch {
		case words != "":
			return "(" + words + ")"
		case files:
			return "_files"
		}
		return " "
	}
	var specs []string
	for _, flag := range visibleFlags(c.model) {
		for _, spec := range spellings(flag) {
			if flag.IsCumulative() {
				spec = "*" + spec
			}
			if flag.IsBool() {
				specs = append(specs, fmt.Sprintf("%s[%s]", spec, escape(flag.Help)))
			} else {
				specs = append(specs, fmt.Sprintf("%s=[%s]:%s:%s", spec, escape(flag.Help), escape(flag.PlaceHolder), action(choices(flag.Value), takesPath(flag))))
			}
		}
	}
	if words, files := c.operands(); words != "" || files {
		specs = append(specs, "*:argument:"+action(words, files))
	}

	first := "shift words; ((CURRENT--))"
	if c.command == "" {
		var commands []string
		for _, sub := range c.subcommands {
			commands = append(commands, sub.Name+":"+sub.Summary)
		}
		first = "local -a commands=(" + ShellWords(commands) + ")\n\t\t((CURRENT == 2)) && _describe command commands"
	}
	for i, spec := range specs {
		specs[i] = ShellWords([]string{spec})
	}
	return fmt.Sprintf("\t%s)\n\t\t%s\n\t\t_arguments -S \\\n\t\t\t%s ;;\n", c.pattern(), first, strings.Join(specs, " \\\n\t\t\t"))
}

func (c completions) fish() string {
	quote := func(text string) string { return "'" + strings.NewReplacer(`\`, `\\`, "'", `\'`).Replace(text) + "'" }
	var script strings.Builder
	complete := func(condition, rest string) {
		fmt.Fprintf(&script, "complete -c %s -n %s %s\n", c.program, quote(condition), rest)
	}
	condition := "_" + c.program + "_is " + c.command
	if c.command == "" {
		condition = "not " + strings.TrimSpace(condition)
		for _, sub := range c.subcommands {
			condition += " " + sub.Name
			complete("test (count (commandline -opc)) = 1", "-a "+sub.Name+" -d "+quote(sub.Summary))
		}
	}
	if words, files := c.operands(); !files {
		complete(condition, "-f -a "+quote(words))
	}
	for _, flag := range visibleFlags(c.model) {
		spec := "-l " + flag.Name
		if flag.Short != 0 {
			spec += " -s " + string(flag.Short)
		}
		if takesPath(flag) {
			spec += " -r -F"
		} else if !flag.IsBool() {
			spec += " -x -a " + quote(choices(flag.Value))
		}
		complete(condition, spec+" -d "+quote(flag.Help))
	}
	return script.String()
}
