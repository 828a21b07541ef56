//go:build !amd64 || purego

package table

func (t *Table) sortIntoPiles(lens, rows []uint32) { t.batch.sortIntoPilesPortable(lens, rows) }
