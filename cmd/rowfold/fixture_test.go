package main

import (
	"os"
	"os/exec"
	"testing"
)

// The files under testdata/saved fix each version of the format. Never rewrite them. Those of
// version 3 hold several queries, whose titles and orders only the command reads.
func TestSavedQueriesOpen(t *testing.T) {
	const dir = "../../testdata/saved/v3/"
	for _, files := range [][]string{
		{"queries.json", "queries.rf"}, {"queries.json", "shard2.rf", "shard1.rf"},
		{"templates.json", "templates.rf"}, {"profile.json", "profile.rf"},
	} {
		want, err := os.ReadFile(dir + files[0])
		check(t, err)
		merge := exec.Command("rowfold", append([]string{"merge", "-o", "json"}, files[1:]...)...)
		merge.Dir = dir
		if got, err := merge.Output(); err != nil || string(got) != string(want) {
			t.Errorf("%v gave %v and\n%swant\n%s", files[1:], err, got, want)
		}
	}
}
