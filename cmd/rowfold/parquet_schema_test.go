package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func TestOneQuerysParquetFilesAreOneTable(t *testing.T) {
	duckdb, err := exec.LookPath("duckdb")
	if err != nil {
		t.Skip("duckdb is not on PATH")
	}
	query := []string{"--by", "bin(v,0.5) as b,bucket(t,'1d') as d", "--stat", "count,median(v) as m,last(v) as l", "-o", "parquet"}
	for flags, want := range map[string]string{
		"":              "DOUBLE,TIMESTAMP WITH TIME ZONE,BIGINT,DOUBLE,VARCHAR,2.0 1.5",
		"--precision 2": `DOUBLE,TIMESTAMP WITH TIME ZONE,BIGINT,"DECIMAL(38,2)",VARCHAR,2.00 1.50`,
		"--total":       "VARCHAR,TIMESTAMP WITH TIME ZONE,BIGINT,DOUBLE,VARCHAR,2.0 2.0 1.5 1.5",
	} {
		dir := t.TempDir()
		// DuckDB takes its types from the first file, which has no rows.
		for day, rows := range []string{"", "2026-03-01,2\n", "2026-03-02,1.5\n"} {
			cmd := exec.CommandContext(t.Context(), "rowfold", slices.Concat(query, strings.Fields(flags))...)
			cmd.Stdin = strings.NewReader("t,v\n" + rows)
			file, err := cmd.Output()
			check(t, err)
			check(t, os.WriteFile(filepath.Join(dir, strconv.Itoa(day)+".parquet"), file, 0o600))
		}
		cmd := exec.CommandContext(t.Context(), duckdb, "-csv", "-noheader", "-c", `SELECT typeof(any_value(b)), typeof(any_value(d)),
			typeof(any_value(count)), typeof(any_value(m)), typeof(any_value(l)), string_agg(m, ' ' ORDER BY m DESC) FROM '*.parquet'`)
		cmd.Dir = dir
		if out, err := cmd.CombinedOutput(); err != nil || strings.TrimSpace(string(out)) != want {
			t.Errorf("%q: DuckDB said %q, %v; want %q", flags, out, err, want)
		}
	}
}
