package pairs

// Bound is beyond any value that fits in a tail.
const Bound = 10_000_000

// Find finds the rows of text.
func (r *Rows) Find(text []byte, delimiter byte) { r.Read(text, delimiter, nil) }

// Decode reads the rows of text.
func (r *Rows) Decode(text []byte, shape *Shape) { r.Read(text, byte(shape.delimiter), shape) }
