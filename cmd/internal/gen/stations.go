package gen

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A Station is a key and the temperature that its values scatter around.
type Station struct {
	Name string
	Mean float64
}

func (s Station) check() error {
	switch {
	case s.Name == "":
		return errors.New("a station has no name")
	case strings.ContainsAny(s.Name, ";\r\n"):
		return fmt.Errorf("the station name %.60q holds a semicolon or a line break", s.Name)
	case math.IsNaN(s.Mean) || math.Abs(s.Mean) > maxTenths/10.0:
		return fmt.Errorf("the mean of %.60q is %v: it must lie within -99.9 to 99.9", s.Name, s.Mean)
	}
	return nil
}

// ReadStations reads lines of "name;mean" from r, which its errors call name.
// It passes over blank lines and lines that start with #. A station that is
// listed again keeps its first mean, so that every key is equally likely.
func ReadStations(name string, r io.Reader) ([]Station, error) {
	var stations []Station
	seen := map[string]bool{}
	lines := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	number := 1
	for ; lines.Scan(); number++ {
		line := lines.Text()
		if strings.Trim(line, " \t\r;") == "" || line[0] == '#' {
			continue
		}
		station, err := parseStation(line)
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, number, err)
		}
		if !seen[station.Name] {
			seen[station.Name] = true
			stations = append(stations, station)
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return nil, fmt.Errorf("%s:%d: the line is longer than the limit of 64 KiB", name, number)
	case err != nil:
		return nil, fmt.Errorf("%s: %w", name, err)
	case len(stations) == 0:
		return nil, fmt.Errorf("%s: no stations: expected lines of name;mean", name)
	}
	return stations, nil
}

func parseStation(line string) (Station, error) {
	cells := strings.Split(line, ";")
	if len(cells) != 2 {
		return Station{}, fmt.Errorf("expected name;mean with one semicolon, found %.60q", line)
	}
	// No mean reaches 100, so a comma can only be a decimal comma.
	mean, err := strconv.ParseFloat(strings.Replace(strings.TrimSpace(cells[1]), ",", ".", 1), 64)
	if err != nil {
		return Station{}, fmt.Errorf("the mean %.60q is not a number (start a header line with #)", cells[1])
	}
	station := Station{cells[0], mean}
	return station, station.check()
}

// chooseStations returns the first keys of given, or built-in stations if none are given.
func chooseStations(given []Station, keys int) (iter.Seq[Station], error) {
	switch {
	case keys < 0:
		return nil, fmt.Errorf("%w: %d is negative", ErrKeys, keys)
	case len(given) == 0 && keys > MaxKeys:
		return nil, fmt.Errorf("%w: %d is over the limit of %d built-in names", ErrKeys, keys, MaxKeys)
	case len(given) == 0:
		return builtIn(cmp.Or(keys, DefaultKeys)), nil
	case keys > len(given):
		return nil, fmt.Errorf("%w: %d were asked for, and only %d distinct stations were given", ErrKeys, keys, len(given))
	}
	return slices.Values(given[:cmp.Or(keys, len(given))]), nil
}

// ErrKeys reports a number of keys that the stations cannot supply.
var ErrKeys = errors.New("wrong number of keys")
