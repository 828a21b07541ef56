package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"
)

const emulator = "qemu-aarch64"

// The dense table is built once, but tries random seeds until one serves. That would not
// cancel between two runs, so nothing counts from the first of these until the second.
const (
	pauseAt  = "github.com/rowfold/rowfold/internal/table.(*Table).buildDense"
	resumeAt = "github.com/rowfold/rowfold/internal/table.(*Table).finishBatch"
)

// A profile is how many instructions ran in each function.
type profile map[string]int64

func (p profile) total() (sum int64) {
	for _, count := range p {
		sum += count
	}
	return sum
}

// dropRuntime leaves out Go's scheduler and collector, whose work goes by the clock
// and so swells under logging. The routines that move, clear and compare memory stay.
func (p profile) dropRuntime() {
	maps.DeleteFunc(p, func(name string, _ int64) bool {
		inRuntime := strings.HasPrefix(name, "runtime.") || strings.HasPrefix(name, "internal/runtime/")
		return inRuntime && !strings.HasPrefix(name, "runtime.mem")
	})
}

func (p profile) subtract(other profile) {
	for name, count := range other {
		p[name] -= count
	}
}

// copyLines writes the first lines of one file to another.
func copyLines(to, from string, lines int) error {
	file, err := os.Open(from)
	if err != nil {
		return err
	}
	defer file.Close()
	var text []byte
	in := bufio.NewReader(file)
	for i := range lines {
		line, err := in.ReadBytes('\n')
		if err != nil {
			return fmt.Errorf("reading line %d of %s: %w", i+1, from, err)
		}
		text = append(text, line...)
	}
	return os.WriteFile(to, text, 0o644)
}

// trace has one worker read the input as one range, and returns what rowfold printed
// and what that worker ran. The log is too large for a file, so it comes through a pipe.
func trace(ctx context.Context, rowfold, input string, args []string) (answer []byte, ran profile, err error) {
	logged, logging, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	// With nochain, the emulator logs a block every time that it runs.
	prefix := fmt.Sprintf("%s -d in_asm,exec,nochain -D /proc/%d/fd/%d", emulator, os.Getpid(), logging.Fd())
	oneRange := []string{rowfold, "--quiet", "--workers", "1", "--range-size", "1GiB", "--fail-fast", "--stall-timeout", "0"}
	cmd := exec.CommandContext(ctx, emulator, slices.Concat(oneRange, args, []string{input})...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "ROWFOLD_WORKER_PREFIX="+prefix), os.Stderr

	var reading errgroup.Group
	reading.Go(func() (err error) {
		defer logged.Close()
		ran, err = readLog(logged)
		return err
	})
	answer, err = cmd.Output()
	err = errors.Join(err, logging.Close(), reading.Wait())
	return answer, ran, err
}

// readLog adds up the emulator's log. That lists a block's instructions when it is
// translated, and has a line with the block's address each time that it runs:
//
//	IN: main.main
//	0x000a1b20:  f9400b90  ldr      x16, [x28, #0x10]
//	Trace 0: 0x7f5c54000100 [00000000/00000000000a1b20/00000001/00000200] main.main
func readLog(log io.Reader) (profile, error) {
	type block struct {
		function string
		size     int64
	}
	blocks, ran := map[uint64]*block{}, profile{}
	translated, paused := new(block), false
	lines := bufio.NewScanner(log)
	for lines.Scan() {
		switch line := lines.Bytes(); {
		case bytes.HasPrefix(line, []byte("IN:")):
			translated = &block{function: string(bytes.TrimSpace(line[len("IN:"):]))}
		case bytes.HasPrefix(line, []byte("0x")):
			if translated.size == 0 {
				blocks[addressIn(line[len("0x"):], ":")] = translated
			}
			translated.size++
		case bytes.HasPrefix(line, []byte("Trace ")):
			_, rest, _ := bytes.Cut(line, []byte("/"))
			b := blocks[addressIn(rest, "/")]
			if b == nil {
				return nil, fmt.Errorf("%s ran a block that it did not list: %s", emulator, line)
			}
			paused = b.function == pauseAt || paused && b.function != resumeAt
			if !paused {
				ran[b.function] += b.size
			}
		}
	}
	switch {
	case lines.Err() != nil:
		return nil, lines.Err()
	case len(ran) == 0:
		return nil, errors.New("no worker ran")
	case paused:
		return nil, fmt.Errorf("%s did not return to %s", pauseAt, resumeAt)
	}
	return ran, nil
}

// addressIn returns the hexadecimal number that comes before end, or zero.
func addressIn(text []byte, end string) uint64 {
	digits, _, _ := bytes.Cut(text, []byte(end))
	address, _ := strconv.ParseUint(string(digits), 16, 64)
	return address
}
