package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/mattn/go-shellwords"
)

// A peer is a program that rowfold is compared with.
type peer struct {
	name    string
	setting string   // the environment variable that holds its command
	command string   // the command if that is unset
	version []string // arguments that print its version, if it has one
}

var (
	cPeer       = &peer{"C", "PEER_C", "c-1brc", nil}
	goPeer      = &peer{"Go", "PEER_GO", "go-1brc", nil}
	duckDBPeer  = &peer{"DuckDB", "PEER_DUCKDB", "duckdb", []string{"--version"}}
	polarsPeer  = &peer{"Polars", "PEER_PYTHON", "python3", []string{"-c", "import polars; print(polars.__version__)"}}
	gnuParallel = &peer{"GNU parallel", "PEER_PARALLEL", "parallel", []string{"--version"}}

	sketchPeer     = &peer{"AVX2 sketch", "PEER_SKETCH", "avx2-sketch", nil}
	earlierRowfold = &peer{"earlier rowfold", "PEER_ROWFOLD", "rowfold-earlier", []string{"--version"}}
	inflatePeer    = &peer{"inflate alone", "PEER_INFLATE", strconv.Quote(os.Args[0]), nil} // this program
)

// A rival is a peer with the arguments for one workload. FILE stands for the input.
type rival struct {
	*peer
	args []string
}

func cEntry() rival  { return rival{cPeer, []string{"FILE", strconv.Itoa(runtime.GOMAXPROCS(0))}} }
func goEntry() rival { return rival{goPeer, []string{"FILE"}} }

func duckDB(sql string) rival { return duckDBAfter("", sql) }

// duckDBAfter prints with COPY, which is quicker than the shell's own output.
func duckDBAfter(settings, sql string) rival {
	return rival{duckDBPeer, []string{"-c", settings + "COPY (" + sql + ") TO '/dev/stdout' (FORMAT csv, HEADER)"}}
}

// polars runs a lazy frame on the streaming engine. In it, c is pl.col.
func polars(frame string) rival {
	return rival{polarsPeer, []string{"-c", "import sys, polars as pl; c = pl.col; (" + frame + ").collect(engine='streaming').write_csv(sys.stdout)"}}
}

// An installation is a peer as found on this machine.
type installation struct {
	command []string
	version string
}

// findPeers looks for the peers that the workloads name, and says which it did not find.
func findPeers(ctx context.Context, workloads []workload) map[*peer]installation {
	found, tried := map[*peer]installation{}, map[*peer]bool{}
	for _, w := range workloads {
		rivals := slices.Clone(w.rivals)
		for _, y := range w.yardsticks {
			rivals = append(rivals, y.rival)
		}
		for _, r := range rivals {
			if tried[r.peer] {
				continue
			}
			tried[r.peer] = true
			if installed, err := r.find(ctx); err != nil {
				log.Printf("did not find %s (set %s to its command): %v", r.name, r.setting, err)
			} else {
				found[r.peer] = installed
			}
		}
	}
	return found
}

func (p *peer) find(ctx context.Context) (installation, error) {
	command, err := shellwords.Parse(cmp.Or(os.Getenv(p.setting), p.command))
	if err != nil {
		return installation{}, err
	}
	if len(command) == 0 {
		return installation{}, errors.New("the command is empty")
	}
	if command[0], err = locate(command[0]); err != nil || p.version == nil {
		return installation{command: command}, err
	}
	out, err := exec.CommandContext(ctx, command[0], append(command[1:], p.version...)...).Output()
	if err != nil {
		return installation{}, fmt.Errorf("%s %s: %w", command[0], strings.Join(p.version, " "), err)
	}
	version, _, _ := strings.Cut(string(out), "\n")
	return installation{command, strings.TrimPrefix(version, p.name+" ")}, nil
}

// locate returns a program's absolute path: races run in the data directory.
func locate(program string) (string, error) {
	path, err := exec.LookPath(program)
	if err != nil {
		return "", err
	}
	return filepath.Abs(path)
}
