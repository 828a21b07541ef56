package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"reflect"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/alecthomas/kong"

	"github.com/rowfold/rowfold/internal/kernel"
)

// A Command is a program or one of its subcommands.
type Command struct {
	Name     string // empty for the program itself
	Summary  string
	Examples string // they lead its help
	Verbose  string // what -v adds; if nothing, the flag is not listed

	// New returns the command's flags, as kong reads them.
	New func() Runner
}

// A Runner is a command's flags, which embed a Console.
type Runner interface {
	Run(ctx context.Context, files *Files) error
	console() *Console
}

func (c *Console) console() *Console { return c }

// A Program is a list of commands, of which the first has no name.
type Program struct {
	Name     string
	Commands []Command

	// Grace is how long a command has to end by itself after a signal.
	Grace time.Duration
}

// Main runs the command that the arguments name, and returns its exit status.
// Only that command's flags are built, since building all would slow a short run.
func (p Program) Main(args []string) int {
	command := p.Commands[0]
	for _, c := range p.subcommands() {
		if len(args) > 0 && args[0] == c.Name {
			command = c
		}
	}
	if command.Name != "" {
		args = args[1:]
	}
	runner := command.New()
	parser := p.Parser(command, runner)
	if len(args) == 0 && command.Name == "" && IsTerminal(os.Stdin) {
		args = []string{"-h"}
	}
	if _, err := parser.Parse(args); err != nil {
		return runner.console().status(Usagef("%w\n`%s --help` lists the flags.", err, parser.Model.Name))
	}
	return p.run(runner)
}

// Parser returns the parser of a command's flags.
func (p Program) Parser(command Command, runner Runner) *kong.Kong {
	return kong.Must(runner,
		kong.Name(strings.TrimSpace(p.Name+" "+command.Name)),
		kong.WithHyphenPrefixedParameters(true),
		textMapper(),
		kong.Vars{"version": p.Name + " " + Version(), "formats": formatNames(), "functions": functionNames(), "outputs": outputNames(), "kernels": strings.Join(kernel.Names(), ", ")},
		kong.PostBuild(func(k *kong.Kong) error {
			k.Model.HelpFlag.Help = "Print the everyday flags with -h, or all of them with --help."
			for _, flag := range k.Model.Flags {
				if flag.Name == "verbose" {
					flag.Help, flag.Hidden = command.Verbose, command.Verbose == ""
				}
			}
			return nil
		}),
		kong.Help(func(_ kong.HelpOptions, ctx *kong.Context) error {
			return p.writeHelp(ctx.Stdout, command, ctx.Model, !slices.Contains(ctx.Args, "--help"))
		}))
}

// textMapper reads every flag of text with popText.
func textMapper() kong.Option {
	return kong.KindMapper(reflect.String, kong.MapperFunc(func(ctx *kong.DecodeContext, target reflect.Value) error {
		text, err := popText(ctx)
		target.SetString(text)
		return err
	}))
}

// popText returns the next argument byte for byte. Kong's PopValueInto passes it
// through JSON, which replaces whatever is not UTF-8.
func popText(ctx *kong.DecodeContext) (string, error) {
	token, err := ctx.Scan.PopValue("text")
	text, given := token.Value.(string)
	if err == nil && !given {
		err = errors.New("needs a value")
	}
	return text, err
}

// model returns the description of a command's flags.
func (p Program) model(command Command) *kong.Application {
	return p.Parser(command, command.New()).Model
}

// all returns the program's commands, and those that every program has.
func (p Program) all() []Command {
	return append(slices.Clone(p.Commands), p.completionCommand(), p.manCommand())
}

func (p Program) subcommands() []Command { return p.all()[1:] }

// run runs a command until it ends, or a signal ends it.
func (p Program) run(runner Runner) int {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}

	var files Files
	defer files.Discard()
	if flags, writesFiles := runner.(interface{ forced() bool }); writesFiles {
		files.force = flags.forced()
	}
	ended := make(chan error, 1)
	go func() {
		err := runner.Run(ctx, &files)
		if flags, hasQueries := runner.(interface{ Blame(error) error }); hasQueries {
			err = flags.Blame(err)
		}
		ended <- err
	}()

	select {
	case err := <-ended:
		runner.console().EndProgress()
		return runner.console().status(err)
	case s := <-signals:
		cancel()
		if r, ok := runner.(interface{ StopsAtSignal() bool }); ok && r.StopsAtSignal() {
			return awaitStop(runner, ended, signals)
		}
		select { // sorting and printing ignore the context, so the wait is limited
		case <-ended:
		case <-signals:
		case <-time.After(p.Grace):
		}
		runner.console().EndProgress()
		return exitSignalled + int(s.(syscall.Signal))
	}
}

// awaitStop waits for a command that a signal has asked to finish, unless a later one ends it.
func awaitStop(runner Runner, ended <-chan error, signals <-chan os.Signal) int {
	const sameRequest = time.Second // timeout(1) signals both the process and its group
	for start := time.Now(); ; {
		select {
		case err := <-ended:
			return runner.console().status(err)
		case s := <-signals:
			if time.Since(start) > sameRequest {
				runner.console().EndProgress()
				return exitSignalled + int(s.(syscall.Signal))
			}
		}
	}
}

// version is set by the linker in a release archive.
var version string

// Version returns the release that this program was built from.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}
