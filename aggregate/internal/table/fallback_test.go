package table

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/kernel"
)

func columnOf(keys []string) *batch.Column {
	var c batch.Column
	c.Resize(len(keys))
	c.Rewrite(func(dst []byte, row int) []byte { return append(dst, keys[row]...) })
	return &c
}

// usage counts what the dense table was made to do, and checks every id on the way.
type usage struct {
	rows, denseRows int
	built           int // keys, over all the attempts to build it
}

func (u *usage) lookUp(t *testing.T, table *Table, keys []string) {
	t.Helper()
	patience := table.dense.patience
	if u.rows += len(keys); table.dense.ready {
		u.denseRows += len(keys)
	}
	for row, id := range table.Lookup(columnOf(keys), nil) {
		if string(table.Key(id)) != keys[row] {
			t.Fatalf("%s: %q has the id of %q", table.kernel, keys[row], table.Key(id))
		}
	}
	if table.dense.patience != patience {
		u.built += table.Len()
	}
}

func TestArrivingKeysStayWithTheIndex(t *testing.T) {
	for _, k := range kernel.Available() {
		for _, rowsPerKey := range []int{1, 10, 50, 1000} {
			table, random, keys := New(k, 1, Roomy), rand.New(rand.NewPCG(1, 1)), make([]string, 1000)
			var u usage
			for u.rows < 300_000 {
				for i := range keys {
					keys[i] = strconv.Itoa((u.rows+i)/rowsPerKey + random.IntN(20))
				}
				u.lookUp(t, table, keys)
			}
			if u.built > u.rows/100 || u.denseRows > u.rows/5 {
				t.Errorf("%s, a new key every %d rows: %+v", k, rowsPerKey, u)
			}
		}
	}
}

// collidingKeys returns keys of which two are inseparable under each secret that
// the table will try first. Only someone who knows its seed could make them.
func collidingKeys(k kernel.Kernel, seed uint64) (keys []string) {
	pool := make([]string, tileRows)
	table := New(k, seed, Roomy)
	table.dense.resize(2*mostSeeds + 1)
	for secret := range table.secrets() {
		table.dense.hash.secret = secret
		for i := range pool {
			pool[i] = fmt.Sprintf("%d/%x", len(keys), uint32(i*scramble))
		}
		table.batch.long = batch.Sized(table.batch.long, tileRows)[:0]
		table.packTile(columnOf(pool), 0, len(pool))
		seen := map[[2]uint32]string{}
		for i, key := range pool {
			place := [2]uint32{table.dense.tile.buckets[i], table.dense.tile.homes[i]}
			if other, taken := seen[place]; taken {
				keys = append(keys, key, other)
				break
			}
			seen[place] = key
		}
	}
	return keys
}

func TestCollidingKeysStayWithTheIndex(t *testing.T) {
	for _, k := range kernel.Available() {
		keys := collidingKeys(k, 1)
		table, u := New(k, 1, Roomy), usage{}
		for rows := slices.Repeat(keys, 10); u.rows < 3*firstPatience*leastKeys; {
			u.lookUp(t, table, rows)
		}
		if len(keys) != 2*mostSeeds || table.Len() != len(keys) || u.denseRows > 0 || u.built > 2*len(keys) {
			t.Errorf("%s: %d of %d keys, and %+v", k, table.Len(), len(keys), u)
		}
	}
}

// Keys that repeat a pattern have the same halves, and so the same hash under any seed.
func TestKeysOfOneHashAreToldApart(t *testing.T) {
	var keys []string
	for length := range 300 {
		keys = append(keys, strings.Repeat("a", length))
	}
	for _, k := range kernel.Available() {
		table, u := New(k, 1, Roomy), usage{}
		for range 30 {
			u.lookUp(t, table, keys)
		}
		alike := map[uint32]int{}
		for _, hash := range table.Hashes() {
			alike[hash]++
		}
		if most := slices.Max(slices.Collect(maps.Values(alike))); table.Len() != len(keys) || most > blockSize/2 {
			t.Errorf("%s: %d of %d keys, with up to %d of one hash", k, table.Len(), len(keys), most)
		}
	}
}
