package ladder

// Step 6: a custom table.
//
// Go's map must hash a name that we have only just walked over. With a table
// of our own, one walk finds the semicolon and hashes the name too.
func useTable(data []byte) (Stations, error) {
	t := newTable()
	for len(data) > 0 {
		hash, end := uint64(0), 0
		for ; data[end] != ';'; end++ {
			hash = mix(hash, uint64(data[end]))
		}
		tenths, size := parseTenths(data[end+1:])
		t.at(data[:end], hash).Add(tenths)
		data = data[end+size+len(";\n"):]
	}
	return t.stations, nil
}

// mix stirs x into a hash. A product's high bits depend on all the bits
// beneath them, so those are the ones that choose a slot.
func mix(hash, x uint64) uint64 { return (hash ^ x) * 0x9e3779b97f4a7c15 }

// A table keeps each name in the first free slot from the one its hash
// chooses. It stays mostly empty, so that is nearly always the very first.
type table struct {
	slots    []*entry // 1<<bits of them
	bits     int
	stations Stations
}

type entry struct {
	Stats
	name string
	hash uint64
}

func newTable() *table {
	const bits = 14
	return &table{make([]*entry, 1<<bits), bits, Stations{}}
}

func (t *table) at(name []byte, hash uint64) *Stats {
	for i := t.home(hash); t.slots[i] != nil; i = t.next(i) {
		if e := t.slots[i]; e.name == string(name) { // equal hashes would prove nothing
			return &e.Stats
		}
	}
	e := &entry{name: string(name), hash: hash}
	t.stations[e.name] = &e.Stats
	t.place(e)
	if len(t.stations) > len(t.slots)/8 {
		t.grow()
	}
	return &e.Stats
}

func (t *table) home(hash uint64) int { return int(hash >> (64 - t.bits)) }
func (t *table) next(i int) int       { return (i + 1) & (len(t.slots) - 1) }

func (t *table) place(e *entry) {
	i := t.home(e.hash)
	for t.slots[i] != nil {
		i = t.next(i)
	}
	t.slots[i] = e
}

func (t *table) grow() {
	old := t.slots
	t.slots, t.bits = make([]*entry, 2*len(old)), t.bits+1
	for _, e := range old {
		if e != nil {
			t.place(e)
		}
	}
}
