package fold

// WorthKeeping is part of [partial.Folder].
func (f *Folder) WorthKeeping(memory int64) bool {
	for _, in := range f.tables {
		if len(in.flushed) > 0 { // its keys hardly repeat, or have outgrown it once
			return false
		}
		for _, lane := range in.lanes {
			size, _ := lane.Size()
			memory -= int64(size)
		}
	}
	return memory > 0
}
