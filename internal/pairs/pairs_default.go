//go:build !amd64 || purego

package pairs

func (r *Rows) find(text []byte, delimiter byte) { r.findPortable(text, delimiter) }

func (r *Rows) decodeTenths(text []byte, shape *Shape) { r.decodeTenthsPortable(text, shape) }

func (r *Rows) decode(text []byte, shape *Shape) { r.decodePortable(text, shape) }
