package spill

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestSorterSortsInAnyMemory(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		pick := func(among ...int) int { return among[random.IntN(len(among))] }
		writers, top, longest := pick(1, 3), pick(0, 0, 1, 700), pick(1, 12, 30)
		sorter := (&Space{Dir: dir}).NewSorter(int64(pick(8<<10, 64<<10, 1<<30)), writers, top)
		keys := make([][]byte, pick(0, 3, 3000))
		for i := range keys {
			keys[i] = bytes.Repeat([]byte("k"), pick(0, 0, 0, 70, 600))
			for range random.IntN(longest) {
				keys[i] = append(keys[i], byte(pick(0, 0, 1, 255)))
			}
			sorter.Writer(random.IntN(writers)).Add(keys[i], keys[i])
		}
		sorted, err := sorter.Sort(pick(0, 1) == 1)
		if err != nil {
			t.Fatal(err)
		}
		defer sorted.Close()
		slices.SortFunc(keys, bytes.Compare)
		if top > 0 {
			keys = keys[:min(top, len(keys))]
		}
		from := random.IntN(len(keys)/2 + 1)
		var got [][]byte
		for c := sorted.From(from); c.Next(); {
			got = append(got, bytes.Clone(c.Value))
		}
		if sorted.Len != len(keys) || !slices.EqualFunc(got, keys[from:], bytes.Equal) {
			t.Fatalf("%d records of %d, or out of order", sorted.Len, len(keys))
		}
	})
}

func TestFilesArePrivateNamelessAndChecked(t *testing.T) {
	space := &Space{Dir: t.TempDir()}
	f := space.NewFile()
	defer f.Close()
	extent, err := f.Append([]byte("some groups"))
	if err != nil {
		t.Fatal(err)
	}
	if info, _ := f.file.Stat(); info.Mode().Perm() != 0o600 {
		t.Errorf("its mode is %v", info.Mode())
	}
	if names, _ := os.ReadDir(space.Dir); len(names) > 0 {
		t.Errorf("it is there as %v", names)
	}
	if _, err := f.file.WriteAt([]byte("S"), 0); err != nil {
		t.Fatal(err)
	}
	if _, err := extent.Read(nil); !errors.Is(err, errDamaged) {
		t.Errorf("a changed byte gave %v", err)
	}
	absent := &Space{Dir: filepath.Join(space.Dir, "absent")}
	if _, err := absent.NewFile().Append(nil); err == nil || !strings.Contains(err.Error(), "absent: no such file or directory; give --temp-dir") {
		t.Errorf("with no directory: %v", err)
	}
}

// Several cores merge at once, each into pages that it or another has read.
func TestMergingReusesItsPages(t *testing.T) {
	const records, writers, memory = 100_000, 4, 20 << 20
	space, name := &Space{Dir: t.TempDir()}, func(i int) []byte { return fmt.Appendf(nil, "https://example.com/items/%08d", i) }
	sorter := space.NewSorter(memory, writers, 0)
	for i, n := range rand.New(rand.NewPCG(1, 2)).Perm(records) {
		sorter.Writer(i%writers).Add(name(n), name(n))
	}
	sorted, err := sorter.Sort(true)
	if err != nil {
		t.Fatal(err)
	}
	defer sorted.Close()
	c := sorted.From(0)
	for i := range records {
		if !c.Next() || !bytes.Equal(c.Key, name(i)) || !bytes.Equal(c.Value, c.Key) {
			t.Fatalf("record %d is %q: %q, %v", i, c.Key, c.Value, c.Err)
		}
	}
	if 2*sorted.Size <= memory/2 || space.Written() > 0 {
		t.Errorf("%d bytes went to disk, or two copies of %d would have fitted", space.Written(), sorted.Size)
	}
}
