package batch

// RewriteQuoted is Rewrite for cells that [Column.Quoted] will be asked of. For each
// row, write appends a quote or a space, and then the cell.
func (c *Column) RewriteQuoted(write func(dst []byte, row int) []byte) {
	c.Rewrite(write)
	for row := range c.Lens {
		c.Starts[row]++
		c.Lens[row]--
	}
}

// AppendQuoted appends a cell unchanged, for RewriteQuoted.
func (c *Column) AppendQuoted(dst []byte, row int) []byte {
	before := byte(' ')
	if c.Quoted(row) {
		before = '"'
	}
	return append(append(dst, before), c.Cell(row)...)
}

// WithoutRows deletes the listed rows, which are in order, from s.
func WithoutRows[T uint32 | int64](s []T, rows []uint32) []T {
	for i, row := range rows {
		end := len(s)
		if i+1 < len(rows) {
			end = int(rows[i+1])
		}
		copy(s[int(row)-i:], s[row+1:end])
	}
	return s[:len(s)-len(rows)]
}
