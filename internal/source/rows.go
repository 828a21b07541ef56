package source

import "strings"

// RowsDependOnFields says whether a query of other fields might find other rows in the same log. A query
// of only a wrapper's fields has a row for every line, even those that the inner format passes
// over. And what is logfmt to a query of its keys may be an application's log, with stack traces, to others.
func (f Facts) RowsDependOnFields() bool {
	return !f.SelfNamed && strings.Contains(f.Format, " inside ") || f.Format == "logfmt"
}
