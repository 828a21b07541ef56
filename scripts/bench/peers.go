package main

import (
	"cmp"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mattn/go-shellwords"
)

// A peer is a program that rowfold is compared with.
type peer struct {
	name    string
	setting string   // the environment variable that holds its command
	command string   // the command if that is unset
	version []string // arguments that print its version, if it has one

	// args returns the arguments that put a question's spelling to a table.
	args func(spelling, table string) []string
	// selfTimed says that it writes its time in seconds to standard error.
	selfTimed bool
}

var (
	cEntry      = &peer{name: "C", setting: "PEER_C", command: "c-1brc", args: plainArgs}
	goEntry     = &peer{name: "Go", setting: "PEER_GO", command: "go-1brc", args: plainArgs}
	goAccess    = &peer{name: "GoAccess", setting: "PEER_GOACCESS", command: "goaccess", version: []string{"--version"}, args: plainArgs}
	gnuParallel = &peer{name: "GNU parallel", setting: "PEER_PARALLEL", command: "parallel", version: []string{"--version"}, args: plainArgs}
	oneByOne    = &peer{name: "One by one", command: "sh", args: plainArgs}
	duckDB      = &peer{name: "DuckDB", setting: "PEER_DUCKDB", command: "duckdb", version: []string{"--version"}, args: duckDBArgs}
	polars      = &peer{
		name: "Polars", setting: "PEER_PYTHON", command: "python3", args: polarsArgs,
		version: []string{"-c", "import polars; print(polars.__version__)"},
	}
	// The command is a Node.js that can load the package chdb, which is ClickHouse as a library.
	clickHouse = &peer{
		name: "ClickHouse", setting: "PEER_NODE", command: "node", args: clickHouseArgs, selfTimed: true,
		version: []string{"-p", "require('chdb').query('SELECT version()', 'TSV')"},
	}

	peers = []*peer{cEntry, goEntry, duckDB, polars, clickHouse, goAccess, gnuParallel, oneByOne}
)

func plainArgs(spelling, _ string) []string { return words(spelling) }

// words splits one of this program's own constants as a shell would.
func words(line string) []string {
	list, err := shellwords.Parse(line)
	if err != nil {
		panic(fmt.Sprintf("%s: %v", line, err))
	}
	return list
}

// duckDBArgs prints with COPY, which is quicker than the shell's own output.
func duckDBArgs(sql, table string) []string {
	query := strings.LastIndex(sql, ";") + 1
	return []string{"-c", sql[:query] + "COPY (" + strings.ReplaceAll(sql[query:], "TABLE", table) + ") TO '/dev/stdout' (FORMAT csv, HEADER)"}
}

func polarsArgs(methods, table string) []string {
	return []string{"-c", "import sys, polars as pl; c = pl.col; (" + table + methods + ").collect(engine='streaming').write_csv(sys.stdout)"}
}

// clickHouseArgs starts the clock once the library has loaded, which a server would do only once.
func clickHouseArgs(sql, table string) []string {
	const script = `const session = new (require('chdb').Session)(); session.query('SELECT 1')
		const start = performance.now()
		require('fs').writeFileSync(1, session.query(process.argv[1], 'CSVWithNames'))
		console.error((performance.now() - start) / 1000); session.cleanup()`
	return []string{"-e", script, strings.ReplaceAll(sql, "TABLE", table)}
}

// findPeers returns the commands of the peers that are wanted, and says which it did not find.
func findPeers(chosen []workload, wanted *regexp.Regexp) map[*peer][]string {
	found := map[*peer][]string{}
	for _, p := range peers {
		if !wanted.MatchString(p.name) || !slices.ContainsFunc(chosen, func(w workload) bool { return w.peers[p] != "" }) {
			continue
		}
		if command, err := p.find(); err != nil {
			log.Printf("did not find %s (set %s to its command): %v", p.name, p.setting, err)
		} else {
			found[p] = command
		}
	}
	return found
}

func (p *peer) find() ([]string, error) {
	command, err := shellwords.Parse(cmp.Or(os.Getenv(p.setting), p.command))
	if err != nil || len(command) == 0 {
		return nil, cmp.Or(err, exec.ErrNotFound)
	}
	if command[0], err = locate(command[0]); err != nil || p.version == nil {
		return command, err
	}
	out, err := exec.Command(command[0], slices.Concat(command[1:], p.version)...).Output()
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w", command[0], strings.Join(p.version, " "), err)
	}
	version, _, _ := strings.Cut(string(out), "\n")
	log.Printf("found %s: %s", p.name, version)
	return command, nil
}

// locate returns a program's absolute path: races run in the inputs' directory.
func locate(program string) (string, error) {
	path, err := exec.LookPath(program)
	if err != nil {
		return "", err
	}
	return filepath.Abs(path)
}
