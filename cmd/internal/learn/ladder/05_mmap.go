package ladder

import (
	"errors"
	"os"

	"github.com/edsrzf/mmap-go"
)

// Step 5: mmap.
//
// Reading copies the file out of the page cache, a buffer at a time. Mapping
// makes the cache itself one long slice. With no buffer to refill there is no
// need to look for newlines either: a row ends where its number does.
func walkBytes(data []byte) (Stations, error) {
	stations := Stations{}
	for len(data) > 0 {
		name, rest := cutRow(data)
		tenths, size := parseTenths(rest)
		stations.At(name).Add(tenths)
		data = rest[size+len("\n"):]
	}
	return stations, nil
}

// mapped gives solve a whole file as a slice, which is gone once it returns.
func mapped(solve func(data []byte) (Stations, error)) func(path string) (Stations, error) {
	return func(path string) (_ Stations, err error) {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()

		data, err := mmap.Map(file, mmap.RDONLY, 0)
		if err != nil {
			return nil, err
		}
		defer func() { err = errors.Join(err, data.Unmap()) }()
		return solve(data)
	}
}
