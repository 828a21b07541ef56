package typed

// AppendScaledRatio is AppendRatio for a sum that AppendScaled takes.
func (c *Column) AppendScaledRatio(coefficient int64, scale int, count int64) {
	c.AppendScaled(coefficient, scale)
	c.counts = append(c.counts, count)
}
