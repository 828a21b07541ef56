// Live measures --follow and --state: the delay from a write to the result that counts
// it, the processor time while idle, the rate against one batch run, and the time to
// add 1 MB to a large log.
//
//	go run ./scripts/live -rowfold ./rowfold
package main

import (
	"bufio"
	"errors"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

var (
	rowfold = flag.String("rowfold", "rowfold", "the program to measure")
	parent  = flag.String("dir", "", "where to write the logs (default: the system's temporary directory)")
	rateMB  = flag.Int("rate-mb", 2000, "size of the log that rates are measured on")
	stateMB = flag.Int("state-mb", 10_000, "size of the log that 1 MB is added to")
)

const groups = 1000

var query = []string{"--by", "host", "--stat", "count,mean(ms)", "-o", "csv"}

// A block is about 1 MB of a log.
type block struct {
	text  []byte
	lines int
}

func newBlock() (b block) {
	random := rand.New(rand.NewPCG(1, 2))
	for ; len(b.text) < 1e6; b.lines++ {
		b.text = fmt.Appendf(b.text, "time=2026-03-01T08:%02d:%02dZ level=info host=web-%d path=/api/items/%d ms=%d.%d\n",
			random.IntN(60), random.IntN(60), random.IntN(groups), random.IntN(1e5), random.IntN(900), random.IntN(10))
	}
	return b
}

func main() {
	flag.Parse()
	dir, err := os.MkdirTemp(*parent, "live")
	if err != nil {
		log.Fatal(err)
	}
	m := measurer{path: filepath.Join(dir, "app.log"), block: newBlock()}
	for _, measure := range []func() error{m.delay, m.idle, m.rates, m.state} {
		if err == nil {
			err = measure()
		}
	}
	if err := errors.Join(err, os.RemoveAll(dir)); err != nil {
		log.Fatal(err)
	}
}

type measurer struct {
	path string
	block
}

// write adds text to the log so many times.
func (m measurer) write(text []byte, times int) error {
	f, err := os.OpenFile(m.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	for i := 0; i < times && err == nil; i++ {
		_, err = f.Write(text)
	}
	return errors.Join(err, f.Close())
}

func (m measurer) command(flags ...string) *exec.Cmd {
	command := exec.Command(*rowfold, slices.Concat(flags, query, []string{m.path})...)
	command.Stderr = os.Stderr
	return command
}

// A follower is a run under --follow.
type follower struct {
	*exec.Cmd
	printed *bufio.Scanner
}

func (m measurer) follow(flags ...string) (follower, error) {
	command := m.command(append(flags, "--follow")...)
	out, err := command.StdoutPipe()
	if err != nil {
		return follower{}, err
	}
	return follower{command, bufio.NewScanner(out)}, command.Start()
}

// await returns as soon as a result has been printed whose counts add up to lines.
func (f follower) await(lines int) error {
	for sum := 0; f.printed.Scan(); {
		_, cells, _ := strings.Cut(f.printed.Text(), ",")
		first, _, _ := strings.Cut(cells, ",")
		count, err := strconv.Atoi(first)
		if sum += count; err != nil { // the end of a result, or the header of the next
			sum = 0
		}
		if sum == lines {
			return nil
		}
	}
	return errors.New("rowfold ended early")
}

func (f follower) stop() error {
	err := f.Process.Signal(os.Interrupt)
	for f.printed.Scan() {
		continue
	}
	return errors.Join(err, f.Wait())
}

func (m measurer) delay() error {
	if err := m.write(m.text, 1); err != nil {
		return err
	}
	f, err := m.follow("--every", "20ms")
	if err != nil {
		return err
	}
	err = f.await(m.lines)
	var delays []time.Duration
	for i := 1; i <= 30 && err == nil; i++ {
		// The pipe is read meanwhile, or the follower would be held up.
		written := make(chan time.Time, 1)
		time.AfterFunc(rand.N(300*time.Millisecond), func() {
			written <- time.Now()
			if err := m.write([]byte("host=web-1 ms=1\n"), 1); err != nil {
				log.Fatal(err)
			}
		})
		err = f.await(m.lines + i)
		delays = append(delays, time.Since(<-written))
	}
	if err == nil {
		fmt.Println("write to result, with --every 20ms:", spread(delays))
	}
	return errors.Join(err, f.stop())
}

func spread(times []time.Duration) string {
	slices.Sort(times)
	return fmt.Sprintf("median %s, worst %s of %d", times[len(times)/2].Round(time.Millisecond), slices.Max(times).Round(time.Millisecond), len(times))
}

// idle counts all the run's time, its start and its end included.
func (m measurer) idle() error {
	const wait = 10 * time.Second
	command := m.command("--follow")
	if err := command.Start(); err != nil {
		return err
	}
	time.Sleep(wait)
	if err := errors.Join(command.Process.Signal(os.Interrupt), command.Wait()); err != nil {
		return err
	}
	used := command.ProcessState.UserTime() + command.ProcessState.SystemTime()
	fmt.Printf("idle for %s: %.2f%% of one core\n", wait, 100*used.Seconds()/wait.Seconds())
	return nil
}

func (m measurer) rates() error {
	lines := *rateMB * m.lines
	report := func(name string, run func() error) error {
		start := time.Now()
		if err := run(); err != nil {
			return err
		}
		fmt.Printf("%s: %.1f M lines/s\n", name, float64(lines)/time.Since(start).Seconds()/1e6)
		return nil
	}
	following := func(blocks int) error {
		f, err := m.follow("--every", "50ms")
		if err != nil {
			return err
		}
		written := make(chan error, 1)
		go func() { written <- m.write(m.text, blocks) }()
		return errors.Join(f.await(lines), <-written, f.stop())
	}
	empty := func() error { return os.Truncate(m.path, 0) }
	return errors.Join(
		empty(),
		report("the writer alone", func() error { return m.write(m.text, *rateMB) }),
		empty(),
		report("following a writer at full speed", func() error { return following(*rateMB) }),
		report("following a backlog", func() error { return following(0) }),
		report("one batch run", m.command().Run))
}

func (m measurer) state() error {
	run := func() error { return m.command("--state", m.path+".rf").Run() }
	if err := errors.Join(m.write(m.text, *stateMB-*rateMB), run()); err != nil {
		return err
	}
	// Otherwise the state's own sync would wait for the whole log to reach the disk.
	if err := exec.Command("sync", m.path).Run(); err != nil {
		return err
	}
	var times []time.Duration
	for range 11 {
		if err := m.write(m.text, 1); err != nil {
			return err
		}
		start := time.Now()
		if err := run(); err != nil {
			return err
		}
		times = append(times, time.Since(start))
	}
	fmt.Printf("--state, 1 MB more on %d MB with %d groups: %s\n", max(*stateMB, *rateMB), groups, spread(times))
	return nil
}
