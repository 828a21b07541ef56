//go:build !amd64 || purego

package table

import "github.com/rowfold/rowfold/reader/split"

func (t *Table) tryFirstSlots(keys *split.Column, ids []uint32) {
	t.pack(keys)
	t.match(keys.Lens, ids)
}
