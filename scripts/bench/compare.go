package main

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// tolerance is nine digits: the peers sum floats, which rowfold does not.
const tolerance = 1e-9

// challengeMean is the mean's column in an answer of key, min, mean and max.
const challengeMean = 2

var challengeEntry = regexp.MustCompile(`(.*?)=(-?[\d.]+)/(-?[\d.]+)/(-?[\d.]+)(?:, |$)`)

// compareRows checks that two outputs hold the same rows, in any order.
// Each is CSV with a header, or the challenge's {key=min/mean/max, ...}.
func compareRows(ours, theirs []byte) error {
	a, errA := parseAnswer(ours)
	b, errB := parseAnswer(theirs)
	if err := errors.Join(errA, errB); err != nil {
		return err
	}
	if len(a) != len(b) || len(a[0]) != len(b[0]) {
		return fmt.Errorf("%d rows against %d, and %d columns against %d", len(a), len(b), len(a[0]), len(b[0]))
	}
	for i := range a {
		for column, cell := range a[i] {
			slack := 0.0
			if isChallenge(ours) && column == challengeMean {
				// The challenge's means are rounded, and its entries differ on ties.
				_, decimals, _ := strings.Cut(cell, ".")
				slack = math.Pow10(-len(decimals))
			}
			if !sameCell(cell, b[i][column], slack) {
				return fmt.Errorf("%q against %q", a[i], b[i])
			}
		}
	}
	return nil
}

func isChallenge(answer []byte) bool { return bytes.HasPrefix(answer, []byte("{")) }

// parseAnswer returns at least one row, sorted. All rows are equally long.
func parseAnswer(answer []byte) (rows [][]string, _ error) {
	if isChallenge(answer) {
		entries := strings.TrimSuffix(string(answer[1:]), "}\n")
		for _, match := range challengeEntry.FindAllStringSubmatch(entries, -1) {
			rows = append(rows, match[1:])
		}
	} else {
		all, err := csv.NewReader(bytes.NewReader(answer)).ReadAll()
		if err != nil {
			return nil, err
		}
		rows = all[min(1, len(all)):]
	}
	if len(rows) == 0 {
		return nil, fmt.Errorf("no rows in %.80q", answer)
	}
	slices.SortFunc(rows, slices.Compare)
	return rows, nil
}

// sameCell compares text and whole numbers exactly, and other numbers closely.
func sameCell(a, b string, slack float64) bool {
	x, errX := strconv.ParseFloat(a, 64)
	y, errY := strconv.ParseFloat(b, 64)
	if errX != nil || errY != nil || !strings.ContainsAny(a+b, ".e") {
		return a == b
	}
	return a == b || math.Abs(x-y) <= slack+tolerance*math.Abs(x)
}

// compareTotals checks that the counts that end each line have the same sum.
func compareTotals(ours, theirs []byte) error {
	var sums [2]int
	for i, answer := range [][]byte{ours, theirs} {
		for line := range bytes.Lines(answer) {
			n, _ := strconv.Atoi(string(bytes.TrimSpace(line[bytes.LastIndexByte(line, ',')+1:]))) // a header counts as 0
			sums[i] += n
		}
	}
	if sums[0] != sums[1] || sums[0] == 0 {
		return fmt.Errorf("a total of %d against %d", sums[0], sums[1])
	}
	return nil
}

// compareLines checks that our output has every line of theirs.
func compareLines(ours, theirs []byte) error {
	for line := range bytes.Lines(theirs) {
		if !bytes.Contains(ours, line) {
			return fmt.Errorf("rowfold lacks the line %q", line)
		}
	}
	return nil
}

// countsAgree compares overviews, which share little but the count of rows. The pattern finds the peer's.
func countsAgree(pattern string) func(ours, theirs []byte) error {
	return func(ours, theirs []byte) error {
		count := regexp.MustCompile(pattern).FindSubmatch(theirs)
		if count == nil || !bytes.Contains(bytes.ReplaceAll(ours, []byte(","), nil), count[1]) {
			return fmt.Errorf("the counts of rows differ: %.200q against %.200q", ours, theirs)
		}
		return nil
	}
}
