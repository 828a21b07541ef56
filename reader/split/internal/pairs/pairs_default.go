//go:build !amd64 || purego

package pairs

func (r *Rows) find(text []byte, delimiter byte) { r.findByMarks(text, delimiter) }

// Decode reads the rows that Find found.
func (r *Rows) Decode(text []byte, shape *Shape) { r.decodePortable(text, shape) }
