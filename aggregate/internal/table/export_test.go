package table

import "unsafe"

// Hash returns the hash of any key.
func (t *Table) Hash(key []byte) uint32 {
	if len(key) > maxShort {
		return t.seed.long(key)
	}
	var padded [16]byte
	copy(padded[:], key)
	return t.seed.short(packKey(unsafe.Pointer(&padded), uint32(len(key))))
}
