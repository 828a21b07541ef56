package field

// A query that names a part of _each sees every record once for each of its fields.
const each = "_each"

// The parts of _each.
const (
	EachName   = "name"   // the field's, as a query spells it
	EachValue  = "value"  // its cell
	EachColumn = "column" // its place in a table, from 1
)

// PartOfEach returns which part of _each f is, or "".
func (f Field) PartOfEach() string {
	if len(f.Path) == 2 && f.Path[0].Name == each {
		if part := f.Path[1].Name; part == EachName || part == EachValue || part == EachColumn {
			return part
		}
	}
	return ""
}

// IsEach says whether f is a part of _each.
func (f Field) IsEach() bool { return f.PartOfEach() != "" }
