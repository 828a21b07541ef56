package fold

// Size is part of [partial.Folder].
func (f *Folder) Size() (size int64) {
	for _, in := range f.tables {
		size += int64(len(in.flushed))
		for _, lane := range in.lanes {
			all, _ := lane.Size()
			size += int64(all)
		}
	}
	return size
}
