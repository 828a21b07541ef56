package detect

import "slices"

// filteredLabels are the cells that the query's filter keeps or drops by name. Whether a row
// with one is a total does not matter.
type filteredLabels []filteredLabel

type filteredLabel struct {
	Column int    // in a table
	Field  string // in JSON lines
	Text   string
	Any    bool
}

func (d *detector) findFilteredLabels() {
	for _, label := range d.needs.Labels {
		if column, err := d.reading.Layout.Column(label.Field); err == nil && d.reading.HasTotals() || d.reading.IsJSONLines() {
			d.reading.Filtered = append(d.reading.Filtered, filteredLabel{column, label.Field.Flat(), label.Text, label.Any})
		}
	}
}

func (f filteredLabels) has(column int, cell []byte) bool {
	return slices.ContainsFunc(f, func(l filteredLabel) bool { return l.Column == column && (l.Any || l.Text == string(cell)) })
}

func (f filteredLabels) hasField(name, value string) bool {
	return slices.ContainsFunc(f, func(l filteredLabel) bool { return l.Field == name && (l.Any || l.Text == value) })
}

// isSettled says whether the filter deals with the row by its label.
func (t *Total) isSettled() bool {
	return t.isNamed && t.label <= dataLabel || t.column >= 0 && t.filtered.has(t.column, t.row.cells[t.column])
}
