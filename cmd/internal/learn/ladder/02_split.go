package ladder

import (
	"bufio"
	"os"
	"strings"
)

// Step 2: splitting by hand.
//
// A row has one semicolon and no quoting, so most of what a CSV reader does is
// wasted on it. Read a line, and cut it in two.
func splitByHand(path string) (Stations, error) {
	all := floatStations{}
	err := eachLine(path, func(line []byte) error {
		name, value, _ := strings.Cut(string(line), ";")
		return all.add(name, value)
	})
	return all.exact(), err
}

// eachLine lends visit one line at a time, from a buffer that it reuses.
func eachLine(path string, visit func(line []byte) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()

	lines := bufio.NewScanner(file)
	for lines.Scan() {
		if err := visit(lines.Bytes()); err != nil {
			return err
		}
	}
	return lines.Err()
}
