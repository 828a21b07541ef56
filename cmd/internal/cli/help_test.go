package cli

import (
	"context"
	"os/exec"
	"strings"
	"testing"
)

type sampleFlags struct {
	Files []string `arg:"" optional:"" name:"file" help:"Files to read."`
	JobFlags
	OutputFlags `group:"Output"`
	Console
}

func (*sampleFlags) Run(context.Context, *Files) error { return nil }

var sampleProgram = Program{Name: "fold-it", Commands: []Command{{
	Summary:  "Fold files.",
	Verbose:  RunStatistics,
	Examples: `  fold-it --by 'a\b' x.csv`,
	New:      func() Runner { return new(sampleFlags) },
}}}

func TestHelpAndManualHaveEveryFlag(t *testing.T) {
	command := sampleProgram.Commands[0]
	model := sampleProgram.model(command)
	var help strings.Builder
	if err := sampleProgram.writeHelp(&help, command, model, false); err != nil {
		t.Fatal(err)
	}
	manual := sampleProgram.manual()
	for _, flag := range model.Flags {
		if !strings.Contains(strings.Join(strings.Fields(help.String()), " "), flag.Help) {
			t.Errorf("the help lacks --%s", flag.Name)
		}
		if !strings.Contains(manual, escapeRoff("--"+flag.Name)) {
			t.Errorf("the manual lacks --%s", flag.Name)
		}
	}
	if want := `fold\-it \-\-by \(aqa\eb\(aq x.csv`; !strings.Contains(manual, want) {
		t.Errorf("the manual lacks %s", want)
	}
}

func TestShortHelpHasTheEverydayFlags(t *testing.T) {
	command := sampleProgram.Commands[0]
	model := sampleProgram.model(command)
	var help strings.Builder
	if err := sampleProgram.writeHelp(&help, command, model, true); err != nil {
		t.Fatal(err)
	}
	for _, flag := range model.Flags {
		if listed := strings.Contains(help.String(), "  "+flagEntry(flag).term+" "); listed != isEveryday(flag) {
			t.Errorf("--%s is listed: %t", flag.Name, listed)
		}
	}
}

func TestCompletion(t *testing.T) {
	const bash = `; COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _fold-it; echo "${COMPREPLY[@]}"`
	for _, test := range []struct{ shell, try, want string }{
		{"bash", "COMP_WORDS=(fold-it --decimal-)" + bash, "--decimal-comma --decimal-point"},
		{"bash", "COMP_WORDS=(fold-it -o js)" + bash, "json jsonl"},
		{"bash", "COMP_WORDS=(fold-it --kernel = a)" + bash, "auto avx2 avx512"},
		{"bash", "COMP_WORDS=(fold-it ma)" + bash, "man"},
		{"bash", "COMP_WORDS=(fold-it --raw ma)" + bash, ""},
		{"bash", "COMP_WORDS=(fold-it completion z)" + bash, "zsh"},
		{"zsh", `_arguments() { print -r -- $@[-1]; }; words=(fold-it completion ''); CURRENT=3; _fold-it`, "*:argument:(bash zsh fish)"},
		{"fish", "complete -C 'fold-it --kernel p' | cut -f1", "portable"},
		{"fish", "complete -C 'fold-it completion z' | cut -f1", "zsh"},
	} {
		t.Run(test.shell, func(t *testing.T) {
			if _, err := exec.LookPath(test.shell); err != nil {
				t.Skip(err)
			}
			script, err := sampleProgram.completion(test.shell)
			if err != nil {
				t.Fatal(err)
			}
			if test.shell == "zsh" {
				script = "compdef() {}\n" + script
			}
			shell := exec.Command(test.shell, "-c", script+test.try)
			shell.Dir = t.TempDir()
			if out, err := shell.CombinedOutput(); err != nil || strings.TrimSpace(string(out)) != test.want {
				t.Errorf("%s: got %q, %v; want %q", test.try, out, err, test.want)
			}
		})
	}
}
