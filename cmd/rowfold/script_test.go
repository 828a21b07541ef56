package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/rowfold/rowfold/cmd/internal/cli"
)

var update = flag.Bool("update", false, "rewrite the golden output in testdata and in the docs")

// TestMain puts this binary on PATH as rowfold.
func TestMain(m *testing.M) {
	os.Setenv("GORACE", "atexit_sleep_ms=0") //nolint:errcheck // the name is valid
	testscript.Main(m, map[string]func(){"rowfold": main})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:           "testdata",
		UpdateScripts: *update,
		Cmds:          map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "refuses": refuses},
	})
}

// exits STATUS COMMAND... runs a command that must end with that status.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	status, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

// refuses STATUS ARGS... runs rowfold, which must end with that status and print no
// result. The command and its message are added to the file "said".
func refuses(ts *testscript.TestScript, _ bool, args []string) {
	command := append([]string{"rowfold"}, args[1:]...)
	exits(ts, false, append(args[:1:1], command...))
	if ts.ReadFile("stdout") != "" {
		ts.Fatalf("it printed a result")
	}
	said, err := os.OpenFile(ts.MkAbs("said"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	ts.Check(err)
	_, err = fmt.Fprintf(said, "$ %s\n%s", cli.ShellWords(command), ts.ReadFile("stderr"))
	ts.Check(errors.Join(err, said.Close()))
}
