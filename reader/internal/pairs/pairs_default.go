//go:build (!amd64 && !arm64) || purego

package pairs

func (r *Rows) find(text []byte, from, to int, delimiter byte) {
	r.findPortable(text, from, to, delimiter)
}

func (r *Rows) decodeTenths(text []byte, stop int, shape *Shape) {
	r.decodeTenthsPortable(text, stop, shape)
}

func (r *Rows) decodeAny(text []byte, stop int, shape *Shape) { r.decodePortable(text, stop, shape) }
