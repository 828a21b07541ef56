package ingest

// LikelySize estimates the size of a stream's text from its first range, which shows how
// tightly it is packed. It is 0 for a pipe.
func (in *Input) LikelySize(first *Range) int64 {
	if in.disk == nil || first.Disk <= 0 {
		return 0
	}
	return int64(float64(in.disk.size()) * float64(first.End) / float64(first.Disk))
}
