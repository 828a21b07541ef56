package table

import (
	"strings"
	"testing"

	"github.com/rowfold/rowfold/aggregate/internal/column"
	"github.com/rowfold/rowfold/internal/kernel"
)

func TestUncheckedKeysKeepTheirTextAndHash(t *testing.T) {
	var texts column.Texts
	const lengths = 200
	texts.Start(2 * lengths)
	for n := range 2 * lengths {
		texts.Buffer = append(texts.Buffer, strings.Repeat("key", lengths)[:n%lengths]...)
		texts.EndCell()
	}
	keys := texts.Column()
	for _, k := range kernel.Available() {
		checked, table := New(k, 7, Roomy), New(k, 7, Roomy)
		known := checked.Lookup(keys, nil)
		table.ResetUnchecked()
		for row, id := range table.Lookup(keys, nil) {
			if int(id) != row+1 || string(table.Key(id)) != string(keys.Cell(row)) || table.Hashes()[id] != checked.Hashes()[known[row]] {
				t.Fatalf("%s: row %d has id %d and key %q, or another hash", k, row, id, table.Key(id))
			}
		}
		table.Reset()
		if table.Lookup(keys, nil); table.Len() != lengths {
			t.Errorf("%s: %d keys after a reset, want %d", k, table.Len(), lengths)
		}
	}
}
