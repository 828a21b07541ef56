// Command soak kills rowfold's workers at random, from outside, and checks that
// every run prints what a calm one does and leaves nothing behind. It needs Linux.
//
//	go run ./scripts/soak -rowfold bin/rowfold -kills 10000
package main

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

func main() {
	program := flag.String("rowfold", "bin/rowfold", "the program to test")
	kills := flag.Int("kills", 10_000, "how many workers to kill")
	flag.Parse()
	log.SetFlags(0)
	if err := soak(*program, *kills); err != nil {
		log.Fatal("soak: ", err)
	}
}

// A scenario is one way to run the program.
type scenario struct {
	name  string
	args  []string
	stdin []byte // piped in copies times
}

const (
	// Each input is read many times over, so that a leak has deaths enough to show.
	copies = 16

	// spareDescriptors allows for the workers that are being replaced at any moment.
	spareDescriptors = 40
)

func soak(program string, kills int) error {
	// With this, a worker that outlives its parent becomes our child.
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "rowfold-soak")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	scenarios, err := prepare(dir)
	if err != nil {
		return err
	}
	for i, s := range scenarios {
		if err := s.soak(program, (kills+i)/len(scenarios)); err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
	}
	log.Printf("ok: the same output after %d kills, and no process or descriptor leaked", kills)
	return nil
}

func prepare(dir string) ([]scenario, error) {
	var pairs []byte
	table := []byte("key,ms,note\n")
	for n := range 200_000 {
		pairs = fmt.Appendf(pairs, "station %d;%.1f\n", rand.N(400), rand.NormFloat64()*20)
		table = fmt.Appendf(table, "k%d,%d,%s\n", rand.N(50), rand.N(100), []string{"plain", "\"two\nk0,1,lines\""}[n%2])
	}
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write(table)
	err = errors.Join(err, w.Close())

	save := func(name string, text []byte) []string {
		name = filepath.Join(dir, name)
		err = errors.Join(err, os.WriteFile(name, text, 0o600))
		return slices.Repeat([]string{name}, copies)
	}
	query := []string{"--by=key", "--stat=count,sum(ms),p99(ms),distinct(note)"}
	scenarios := []scenario{
		{"challenge", save("pairs.txt", bytes.Repeat(pairs, 4)), nil},
		{"quoted CSV", slices.Concat(query, save("table.csv", table)), nil},
		{"gzip", slices.Concat(query, save("table.csv.gz", packed.Bytes())), nil},
		{"standard input", query, table},
		{"pipe", []string{"pipe", "-", "--", "cat"}, pairs},
	}
	return scenarios, err
}

func (s scenario) soak(program string, kills int) error {
	calm, err := s.run(program, 0)
	if err != nil {
		return err
	}
	runs, most := 0, 0
	for left := kills; left > 0; runs++ {
		rough, err := s.run(program, left)
		switch {
		case err != nil:
			return err
		case !bytes.Equal(rough.digest, calm.digest):
			return fmt.Errorf("the output differs after %d kills", rough.kills)
		case rough.descriptors > calm.descriptors+spareDescriptors:
			return fmt.Errorf("%d descriptors were open during %d kills, against %d with none", rough.descriptors, rough.kills, calm.descriptors)
		}
		left, most = left-rough.kills, max(most, rough.descriptors)
	}
	log.Printf("%-15s %5d kills in %3d runs; at most %d descriptors, against %d with no kills", s.name, kills, runs, most, calm.descriptors)
	return nil
}

type outcome struct {
	digest      []byte // of the output
	kills       int
	descriptors int // the most that the parent was seen to have
}

// run runs the scenario once, and kills up to so many of its workers.
func (s scenario) run(program string, kills int) (o outcome, err error) {
	flags := []string{"--quiet", "--workers=4", "--retries=1000", "--range-size=256KiB"}
	end := slices.Index(append(slices.Clip(s.args), "--"), "--")
	cmd := exec.Command(program, slices.Concat(s.args[:end], flags, s.args[end:])...)
	var input []io.Reader
	for range copies {
		input = append(input, bytes.NewReader(s.stdin))
	}
	output := sha256.New()
	cmd.Stdin, cmd.Stdout, cmd.Stderr = io.MultiReader(input...), output, os.Stderr
	if err := cmd.Start(); err != nil {
		return o, err
	}

	// The parent is reaped only after this loop, so its pid cannot pass to another.
	killed := map[int]bool{}
	for parent := cmd.Process.Pid; isAlive(parent, os.Getpid()); time.Sleep(rand.N(4 * time.Millisecond)) {
		open, _ := os.ReadDir(fmt.Sprintf("/proc/%d/fd", parent)) // it may just have ended
		o.descriptors = max(o.descriptors, len(open))
		workers := slices.DeleteFunc(children(parent), func(pid int) bool { return killed[pid] })
		if len(workers) > 0 && len(killed) < kills {
			if pid := workers[rand.N(len(workers))]; kill(pid, parent) {
				killed[pid] = true
			}
		}
	}
	err = cmd.Wait()
	if _, waitErr := unix.Wait4(-1, nil, unix.WNOHANG, nil); !errors.Is(waitErr, unix.ECHILD) {
		err = cmp.Or(err, errors.New("a worker outlived its parent"))
	}
	o.digest, o.kills = output.Sum(nil), len(killed)
	return o, err
}

func children(parent int) (pids []int) {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", parent)) // the pattern is sound
	for _, name := range lists {
		list, _ := os.ReadFile(name) // its thread may just have ended
		for word := range strings.FieldsSeq(string(list)) {
			if pid, err := strconv.Atoi(word); err == nil {
				pids = append(pids, pid)
			}
		}
	}
	return pids
}

// kill takes hold of a process before it checks whose child that is, so that it
// never hits another that has been given the same pid.
func kill(pid, parent int) bool {
	process, err := os.FindProcess(pid)
	if err != nil {
		return false
	}
	defer process.Release() //nolint:errcheck // it cannot fail on Linux
	return isAlive(pid, parent) && process.Kill() == nil
}

// isAlive says whether a process is a child of parent, and no zombie.
func isAlive(pid, parent int) bool {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	return err == nil && bytes.Contains(status, fmt.Appendf(nil, "\nPPid:\t%d\n", parent)) && !bytes.Contains(status, []byte("\nState:\tZ"))
}
