package aggregate_test

import (
	"strings"
	"testing"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/merge"
	"github.com/rowfold/rowfold/reader"
)

func TestANumberInAnotherUnitIsNotTakenForBytes(t *testing.T) {
	const ps = "USER   PID   RSS  SIZE  BYTES\nroot     1  2048   5MB   2048\nann     22   512    0B    512\n"
	const table = "id,size_mb,memKiB,number,mbox\n1,2000,2000,2000,2000\n"
	for _, c := range [][3]string{
		{"RSS > '1MB'", ps, "!RSS * 1024"}, {"size(RSS) = '2MiB'", ps, "!may not be bytes"},
		{"RSS * 1024 > '1MB'", ps, "1"}, {"RSS > 1000", ps, "1"}, {"SIZE > '1MB'", ps, "1"}, {"BYTES > '1KB'", ps, "1"},
		{"size_mb > '1GB'", table, "!may not be bytes"}, {"'1MB' < memKiB", table, "!may not be bytes"}, {"number > '1KB' and mbox > '1KB'", table, "1"},
	} {
		expectAnswer(t, c[2], aggregate.Query{Where: c[0]}, merge.Options{}, c[1], reader.Options{Format: map[string]string{ps: "columns"}[c[1]]})
	}
	for cells, want := range map[string]string{
		strings.Repeat("0|", 20000) + "2048": "!may not be bytes", "unlimited|2048": "!may not be bytes", "5MB|2048": "!may not be bytes",
		"0|0.0": "0", strings.Repeat("0B|", 20000) + "5MB": "1",
	} {
		expectCount(t, want, "swap_kb > '1MB'", strings.Replace(columnOf(cells), "v", "swap_kb", 1))
	}
	for _, having := range []string{"total > '1MB'", "max(RSS) > '1MB'"} {
		q := aggregate.Query{By: []string{"USER"}, Stats: []string{"sum(RSS) as total"}, Unprinted: []string{having}}
		expectAnswer(t, "!may not be bytes", q, merge.Options{Having: having}, ps, reader.Options{Format: "columns"})
	}
}

func TestADateWithAnHourIsNotTakenForAnEpoch(t *testing.T) {
	for _, c := range [][3]string{
		{"bucket(v, 'day')", "2026030108||2026030223", "!'%Y%m%d%H'"},
		{"bucket(v, 'day')", "2026030123|2026030124", "!'%Y%m%d%H'"},
		{"bucket(v, 'day')", "2026030108|9999123123|soon", "!'%Y%m%d%H'"},
		{"bucket(v, 'day')", "2026030108.0|", "!'%Y%m%d%H'"},
		{"bucket(v, 'day')", strings.Repeat("|", 20000) + "2026030108", "!'%Y%m%d%H'"},
		{"strftime(v, '%Y')", strings.Repeat("|", 20000) + "2026030108|2026039999", "2034,2|,20000"},
		{"strftime(time(v, '%Y%m%d%H'), '%Y')", "2026030108", "2026,1"},
		{"strftime(time(v, '%s'), '%Y')", "2026030108", "2034,1"},
		{"strftime(v, '%Y')", "2026030108|2026039999", "2034,2"},
	} {
		expectAnswer(t, c[2], aggregate.Query{By: []string{c[0]}}, merge.Options{}, columnOf(c[1]))
	}
	expectCount(t, "!'%Y%m%d%H'", "v >= '2026-03-02'", columnOf("2026030108"))
}

func TestLevelReadsLettersAndRefusesNumbers(t *testing.T) {
	expectCount(t, "3", "level(v) >= 'warn'", columnOf("I|W|E|F|D2|X|SUCCESS"))
	expectCount(t, "1", "v > 'info' and v < 'warn'", columnOf("INFO|SUCCESS|WARNING"))
	for where, want := range map[string]string{
		"level(v) = 'ERROR'": "1", "level(v) = 'warning'": "1", "level(v) in ('error', 'critical')": "2", "level(v) != 'INFO'": "3", "upper(level(v)) = 'warning'": "1",
	} {
		expectCount(t, want, where, columnOf("INFO|WARNING|ERROR|CRITICAL"))
	}
	expectCount(t, "!compare with the number", "level(v) = 'error'", columnOf("50"))
}

func TestANameIsNotTakenForANumberOrTheCountOfRows(t *testing.T) {
	const text = "word,count,2025,2026\na,3,1,5\n"
	for stats, want := range map[string]string{
		"sum(2026 - 2025)": `!"2026"`, `sum("2026" - "2025")`: "4", `sum("2026" - 2025)`: "-2020",
		"sum(count) as n, share(count)": "!count()", "sum(count) as n, share(count())": "3,1", "count, share(count)": "1,1",
	} {
		expectAnswer(t, want, aggregate.Query{Stats: []string{stats}}, merge.Options{}, text)
	}
}
