package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

var soakTime = flag.Duration("soak", 2*time.Second, "how long each kind of rotation is soaked")

// A busyLog is a log that a program writes and logrotate rotates.
type busyLog struct {
	dir, config string

	// logrotate itself loses the lines that are written while it truncates a file, or
	// while it compresses one that is still open. Then the writer must wait for it.
	lossy bool

	mutex sync.Mutex
	file  *os.File
	lines int
}

func (l *busyLog) path() string { return filepath.Join(l.dir, "logs", "app.log") }

func (l *busyLog) reopen() (err error) {
	if l.file != nil {
		l.file.Close()
	}
	l.file, err = os.OpenFile(l.path(), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	return err
}

// write adds a burst of lines, in two writes that split one of them.
func (l *busyLog) write(random *rand.Rand) error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	var text []byte
	for range 1 + random.IntN(1<<random.IntN(10)) {
		l.lines++
		text = fmt.Appendf(text, "n=%d host=web-%d ms=%d.%d\n", l.lines, random.IntN(20), random.IntN(900), random.IntN(10))
	}
	cut := random.IntN(len(text))
	_, err := l.file.Write(text[:cut])
	time.Sleep(time.Duration(random.IntN(2000)) * time.Microsecond)
	_, errRest := l.file.Write(text[cut:])
	return errors.Join(err, errRest)
}

func (l *busyLog) rotate(logrotate string) error {
	if l.lossy {
		l.mutex.Lock()
	}
	said, err := exec.Command(logrotate, "--force", "--state", filepath.Join(l.dir, "status"), l.config).CombinedOutput()
	if !l.lossy {
		time.Sleep(20 * time.Millisecond) // lines go on to the old file
		l.mutex.Lock()
	}
	defer l.mutex.Unlock()
	if err != nil {
		return fmt.Errorf("%w: %s", err, said)
	}
	return l.reopen()
}

// killWorkerOf kills one of a process's children, if it has any.
func killWorkerOf(parent *os.Process) {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", parent.Pid))
	for _, list := range lists {
		text, _ := os.ReadFile(list) // the thread may have ended
		for child := range strings.FieldsSeq(string(text)) {
			if pid, err := strconv.Atoi(child); err == nil {
				_ = syscall.Kill(pid, syscall.SIGKILL) // it may have ended too
				return
			}
		}
	}
}

// runUntilKilled runs rowfold, kills its workers now and then, and kills it unless it ends first.
func runUntilKilled(random *rand.Rand, args []string) error {
	var said bytes.Buffer
	command := exec.Command("rowfold", args...)
	command.Stderr = &said
	if err := command.Start(); err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() { ended <- command.Wait() }()
	kills := 50 // fewer than the retries, since on a slow machine no worker outlives the next kill
	for death := time.After(time.Duration(random.IntN(1<<(4+random.IntN(8)))) * time.Millisecond); ; {
		select {
		case <-time.After(time.Duration(random.IntN(30)) * time.Millisecond):
			if kills--; kills >= 0 {
				killWorkerOf(command.Process)
			}
		case <-death:
			_ = command.Process.Kill() // it may have just ended
		case err := <-ended:
			if command.ProcessState.ExitCode() > 0 {
				return fmt.Errorf("%w: %s", err, &said)
			}
			return nil
		}
	}
}

func TestSoakWithLogrotate(t *testing.T) {
	logrotate, err := exec.LookPath("logrotate")
	if err != nil {
		t.Skip("logrotate is not installed")
	}
	for _, directives := range []string{
		"create", "create compress", "create compress delaycompress",
		"copytruncate", "copytruncate compress", "copytruncate compress delaycompress",
		"create olddir=old createolddir compress delaycompress",
	} {
		t.Run(directives, func(t *testing.T) {
			t.Parallel()
			soak(t, logrotate, directives)
		})
	}
}

func soak(t *testing.T, logrotate, directives string) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	log := &busyLog{dir: t.TempDir(), lossy: directives == "create compress" || strings.HasPrefix(directives, "copytruncate")}
	log.config = filepath.Join(log.dir, "logrotate.conf")
	check(os.Mkdir(filepath.Dir(log.path()), 0o700))
	check(os.WriteFile(log.config, fmt.Appendf(nil, "%q {\nrotate 999\n%s\n}\n", log.path(), strings.NewReplacer(" ", "\n", "=", " ").Replace(directives)), 0o600))
	check(log.reopen())
	defer func() { log.file.Close() }()

	query := []string{"--by", "host", "--stat", "count,sum(n),distinct(n),p99(ms)", "--retries", "99", "-o", "csv"}
	resume := append([]string{"--state", filepath.Join(log.dir, "state.rf"), "--chaos", "0.1"}, query...)
	output := func(args ...string) string {
		var said bytes.Buffer
		command := exec.Command("rowfold", args...)
		command.Stderr = &said
		printed, err := command.Output()
		if err != nil {
			t.Fatalf("%v: %s", err, &said)
		}
		return string(printed)
	}
	output(append(resume, log.path())...)

	end := time.Now().Add(*soakTime)
	var actors sync.WaitGroup
	for seed, act := range []func(*rand.Rand) error{
		log.write,
		func(random *rand.Rand) error {
			time.Sleep(time.Duration(random.IntN(400)) * time.Millisecond)
			return log.rotate(logrotate)
		},
		func(random *rand.Rand) error {
			args := []string{log.path(), filepath.Dir(log.path())}[random.IntN(2):][:1]
			if random.IntN(2) == 0 {
				args = append(args, "--follow", "--every", "50ms")
			}
			return runUntilKilled(random, append(args, resume...))
		},
	} {
		actors.Go(func() {
			for random := rand.New(rand.NewPCG(uint64(seed), 1)); time.Now().Before(end) && !t.Failed(); {
				if err := act(random); err != nil {
					t.Error(err)
				}
			}
		})
	}
	actors.Wait()

	want := output(append(query, filepath.Dir(log.path()))...)
	if got := output(append(resume, log.path())...); got != want {
		t.Errorf("of %d lines, it has\n%s\nand one run over the files has\n%s", log.lines, got, want)
	}
}
