package main

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
)

// growthSuite runs rowfold alone, on an input and on a tenth of its rows or keys.
func growthSuite(keys413 input) []workload {
	return []workload{
		{name: "challenge-rows", title: "Challenge, 10× the rows", input: keys413, base: new(keys413.withRows(20e6))},
		{name: "csv-rows", title: "CSV by host, 10× the rows", input: metrics, base: new(metrics.withRows(2e6)), args: byHost},
		{name: "p99-rows", title: "Exact p99, 10× the rows", input: metrics, base: new(metrics.withRows(2e6)), args: byHour},
		{name: "challenge-keys", title: "Challenge, 1 M keys against 100,000", input: challenge(1e6, "", 20e6), base: new(challenge(1e5, "", 20e6))},
		{name: "csv-keys", title: "CSV top 10, 5 M keys against 500,000", input: orders(4), base: new(orders(40)), args: topUsers},
	}
}

// spillSuite runs rowfold alone on more keys than fit its memory. Each key has
// one row, whose value follows from the key, so the answers need no peer.
func spillSuite() []workload {
	keys := composed("distinct-keys", ".csv", 100e6, "key,value\n", func(b []byte, d *draw) []byte {
		key := shuffled(d.row, d.rows)
		return appendKeyRow(b, key, d.rows)
	})
	all := query("key", "sum(value) as total", "--memory", "512MiB")
	return []workload{{
		name: "top", title: "Distinct keys within 512 MiB, top 10", input: keys, base: new(keys.withRows(10e6)),
		args: slices.Concat(all, []string{"--sort", "total", "--desc", "--top", "10"}), check: checkTopKeys,
	}, {
		name: "all", title: "Distinct keys within 512 MiB, printed in full", input: keys, base: new(keys.withRows(10e6)),
		args: all, check: checkAllKeys,
	}}
}

// appendKeyRow pads the key with zeros, so that keys sort as their numbers do.
func appendKeyRow(b []byte, key, rows int64) []byte {
	const tenDigits = 1e9
	start := len(b)
	b = strconv.AppendInt(b, tenDigits+key, 10)
	b[start] = 'k'
	return strconv.AppendInt(append(b, ','), reshuffled(key, rows), 10)
}

func checkAllKeys(answer []byte, rows int64) error {
	return checkKeyRows(answer, rows, rows, func(i int64) int64 { return i })
}

func checkTopKeys(answer []byte, rows int64) error {
	var top [10]int64
	for key := range rows {
		if rank := rows - 1 - reshuffled(key, rows); rank < int64(len(top)) {
			top[rank] = key
		}
	}
	return checkKeyRows(answer, rows, int64(len(top)), func(i int64) int64 { return top[i] })
}

// checkKeyRows checks that an answer is a header and then the rows of count keys.
func checkKeyRows(answer []byte, rows, count int64, key func(i int64) int64) error {
	_, rest, _ := bytes.Cut(answer, newline)
	var want []byte
	for i := range count {
		want = append(appendKeyRow(want[:0], key(i), rows), '\n')
		if !bytes.HasPrefix(rest, want) {
			return fmt.Errorf("row %d is %.30q, and should be %q", i+1, rest, want)
		}
		rest = rest[len(want):]
	}
	if len(rest) > 0 {
		return fmt.Errorf("%.30q follows the last row", rest)
	}
	return nil
}
