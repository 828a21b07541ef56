//go:build !amd64 || purego

package table

import (
	"github.com/rowfold/rowfold/internal/batch"
)

func (t *Table) tryFirstSlots(keys *batch.Column, ids []uint32) {
	t.pack(keys)
	t.match(keys.Lens, ids)
}
