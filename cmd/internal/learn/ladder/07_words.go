package ladder

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// Step 7: a word at a time.
//
// The processor cannot guess how long a name is, or whether a number has a
// sign, and each wrong guess costs about as much as a row's real work. Treat
// eight bytes as one integer, and arithmetic replaces most of those branches.
func scanWords(data []byte) (Stations, error) {
	// A word may reach past its row, so the last rows are read from a padded copy.
	t := newTable()
	rest := scanUntilMargin(t, data)
	scanUntilMargin(t, slices.Concat(rest, make([]byte, margin)))
	return t.stations, nil
}

const margin = 128 // more than the longest row and one word

func scanUntilMargin(t *table, data []byte) (rest []byte) {
	for len(data) > margin {
		hash, end := uint64(0), 0
		word := binary.LittleEndian.Uint64(data)
		for semicolons(word) == 0 {
			hash, end = mix(hash, word), end+8
			word = binary.LittleEndian.Uint64(data[end:])
		}
		kept := bits.TrailingZeros64(semicolons(word)) / 8 // bytes that belong to the name
		hash, end = mix(hash, word&(1<<(8*kept)-1)), end+kept

		tenths, size := parseWord(binary.LittleEndian.Uint64(data[end+1:]))
		t.at(data[:end], hash).Add(tenths)
		data = data[end+size+len(";\n"):]
	}
	return data
}

// semicolons is zero if word has none. Otherwise its lowest set bit lies in
// the first: XOR makes that byte zero, and subtracting one makes it borrow.
func semicolons(word uint64) uint64 {
	const ones = 0x0101010101010101
	x := word ^ ';'*ones
	return (x - ones) &^ x & (0x80 * ones)
}

// parseWord is parseTenths without a branch, by the method of Quan Anh Mai's
// entry to the challenge. Digits have bit 4 set; '-' and '.' do not.
func parseWord(word uint64) (tenths int64, size int) {
	point := bits.TrailingZeros64(^word&0x10101000) / 8 // in byte 1, 2 or 3
	negative := int64(^word<<59) >> 63                  // all ones, or zero

	// Drop the sign and move the point to byte 3: digits are in bytes 1, 2 and 4.
	digits := word &^ uint64(negative&0xff) << (8 * (3 - point) & 63) & 0x0f_00_0f_0f_00
	// One product lines up 100, 10 and 1 times those digits at bit 32.
	magnitude := int64(digits * (100<<24 + 10<<16 + 1) >> 32 & 0x3ff)
	return (magnitude ^ negative) - negative, point + len(".0")
}
