package main

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"github.com/rowfold/rowfold/internal/lawtest"
)

// TestLawOfEntryPoints holds a cluster to the answer of a local run. It may refuse more, since shards cannot be read again.
func TestLawOfEntryPoints(t *testing.T) {
	const cases = 20 // each is a workflow on a real server
	r := newRig(t, false)
	r.worker()
	type example struct {
		text string
		args []string
	}
	examples := rapid.Custom(func(t *rapid.T) example {
		f, text, q := lawtest.DrawCase(t)
		return example{text, append(f.Flags(), "-o", "csv", "--by", q.By[0], "--stat", q.Stats[0])}
	})
	answered := 0
	for seed := range cases {
		c := examples.Example(seed)
		args := with(c.args, r.put(fmt.Sprint("in/", seed), []byte(c.text)))
		client, _ := r.run(1+seed%3, args...)
		got, want := r.finish(client), r.finish(r.start("rowfold", args...))
		if got.status != 0 {
			continue
		}
		if answered++; want.status != 0 || got.stdout != want.stdout {
			t.Errorf("%q:\ncluster: %.600v\nlocal:   %.600v", args, got, want)
		}
	}
	if answered < cases/4 {
		t.Errorf("the cluster answered only %d of %d", answered, cases)
	}
}
