package ladder

import (
	"bytes"
	"strconv"
)

// Step 3: one map look-up per row.
//
// all[name] = all[name].with(x) hashes the name twice, and needs a string that
// the map may keep. A map of pointers is written only when a station is new,
// so a row costs one look-up and no allocation.
func lookUpOnce(path string) (Stations, error) {
	all := map[string]*floatStats{}
	err := eachLine(path, func(line []byte) error {
		name, value := cutRow(line)
		degrees, err := strconv.ParseFloat(string(value), 64)
		s := lookUp(all, name)
		*s = s.with(degrees)
		return err
	})

	stations := Stations{}
	for name, s := range all {
		stations[name] = s.exact()
	}
	return stations, err
}

func cutRow(line []byte) (name, value []byte) {
	semicolon := bytes.IndexByte(line, ';')
	return line[:semicolon], line[semicolon+1:]
}

func lookUp[S Stats | floatStats](all map[string]*S, name []byte) *S {
	s := all[string(name)] // only to read a map, the compiler makes no copy
	if s == nil {
		s = new(S)
		all[string(name)] = s
	}
	return s
}
