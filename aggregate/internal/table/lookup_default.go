//go:build !amd64 || purego

package table

import "github.com/rowfold/rowfold/reader/split"

type batchState struct{}

func (t *Table) lookup(keys *split.Column, ids []uint32) { t.lookupPortable(keys, ids) }
