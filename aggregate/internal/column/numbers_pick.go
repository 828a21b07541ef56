package column

// Pick starts a batch with the rows of a where takesFirst says so, and of b elsewhere.
func (n *Numbers) Pick(takesFirst []bool, a, b *Numbers) {
	n.Start(len(takesFirst))
	scale := max(a.Scale, b.Scale)
	toA, toB := Pow10[scale-a.Scale], Pow10[scale-b.Scale]
	boundA, fitsA := Times(a.Bound, toA)
	boundB, fitsB := Times(b.Bound, toB)
	n.Scale, n.Bound = scale, 0
	if fitsA && fitsB {
		n.Bound = max(boundA, boundB)
		if n.pickIntegers(takesFirst, a.Ints, b.Ints, toA, toB) {
			return
		}
	}
	for row, takes := range takesFirst {
		from := b
		if takes {
			from = a
		}
		if from.Ints[row] == Missing {
			n.SetMissing(row)
		} else {
			n.Set(row, from.At(row))
		}
	}
}

// pickIntegers has no branch that depends on the data. It reports false if a Wide row was picked.
func (n *Numbers) pickIntegers(takesFirst []bool, a, b []int64, toA, toB int64) bool {
	ints, a, b := n.Ints[:len(takesFirst)], a[:len(takesFirst)], b[:len(takesFirst)]
	least, anyWide := int64(0), false
	for row, takes := range takesFirst {
		v, factor, first := b[row], toB, a[row]
		if takes {
			v, factor = first, toA
		}
		if v <= Wide {
			factor = 1
		}
		if v == Wide {
			anyWide = true
		}
		ints[row], least = v*factor, min(least, v)
	}
	n.Regular = least > Wide
	return !anyWide
}

// Map starts a batch with what convert makes of each integer of another column, which
// must be within Limit and have the given scale. Wide rows are left for the caller to set.
func (n *Numbers) Map(from *Numbers, scale int, convert func(int64) int64) {
	n.Start(len(from.Ints))
	ints, bound := n.Ints[:len(from.Ints)], int64(0)
	for row, v := range from.Ints {
		if v > Wide {
			v = convert(v)
			bound = max(bound, v, -v)
		} else {
			v = Missing
		}
		ints[row] = v
	}
	n.Scale, n.Bound, n.Regular = scale, bound, from.Regular
}
