package identity

import (
	"cmp"
	"strconv"
	"strings"
)

// CompareGenerations orders the names of a log's files from the oldest: dates upwards,
// then numbers downwards, then the log itself. A file comes before its compressed copy.
func CompareGenerations(log, a, b string) int {
	const dated, numbered, current = 0, 1, 2
	parse := func(name string) (kind, number int, suffix string) {
		suffix = strings.TrimPrefix(UnpackedName(name), UnpackedName(log))
		number, err := strconv.Atoi(strings.TrimPrefix(suffix, "."))
		switch {
		case suffix == "":
			return current, 0, ""
		case err == nil && suffix[0] == '.' && len(suffix)-1 < dateDigits:
			return numbered, number, suffix
		}
		return dated, 0, suffix
	}
	kindA, numberA, suffixA := parse(a)
	kindB, numberB, suffixB := parse(b)
	return cmp.Or(kindA-kindB, numberB-numberA, cmp.Compare(suffixA, suffixB), len(a)-len(b))
}
