package cli

import (
	"os"
	"slices"
	"strings"

	"github.com/rowfold/rowfold/merge"
)

// OrderFlags say which rows to print, and in what order.
type OrderFlags struct {
	Having      repeated `placeholder:"CONDITION" help:"Keep only the groups where this holds, such as 'count >= 100'. It may use columns or any statistic."`
	FailIf      repeated `placeholder:"CONDITION" help:"Exit with status 4 if this holds for any group that --having keeps, such as 'p99(ms) > 500'."`
	Sort        repeated `placeholder:"COLUMNS" help:"Sort by these columns of the result, such as 'day,count desc'. The default is by key."`
	Desc        bool     `help:"Sort from greatest to least, where a column says neither asc nor desc."`
	Top         *int     `placeholder:"N" help:"Print only the first N rows."`
	Per         repeated `placeholder:"KEYS" help:"Apply --top and share() within each value of these keys."`
	Total       bool     `help:"Add a last row over all the rows that passed --where."`
	Pivot       string   `placeholder:"KEY" help:"Turn this key's values into columns."`
	Fill        bool     `help:"Print the time buckets and the bins that have no rows too."`
	AllowAbsent bool     `help:"Read a field that no record has as missing, and not as a mistake."`
}

// Order returns the options that the flags spell, or a usage error.
func (f *OrderFlags) Order() (merge.Options, error) {
	o := merge.Options{
		Having: joinConditions("and", f.Having...), FailIf: joinConditions("or", f.FailIf...),
		Sort: strings.Join(f.Sort, ","), Desc: f.Desc, Per: strings.Join(f.Per, ","),
		Total: f.Total, Pivot: f.Pivot, Fill: f.Fill, AllowAbsent: f.AllowAbsent,
	}
	if f.Top != nil {
		if o.Top = *f.Top; o.Top < 1 {
			return o, Usagef("--top must be at least 1")
		}
	}
	return o, nil
}

// joinConditions joins conditions, of which the empty ones are left out, with "and" or "or".
func joinConditions(operator string, conditions ...string) string {
	conditions = slices.DeleteFunc(slices.Clone(conditions), func(c string) bool { return c == "" })
	if len(conditions) > 1 {
		return "(" + strings.Join(conditions, ") "+operator+" (") + ")"
	}
	return strings.Join(conditions, "")
}

// MemoryFlags say how much memory a run may take, and where the rest goes.
type MemoryFlags struct {
	Memory  Size    `placeholder:"SIZE" help:"Memory for all processes together. The default is three quarters of what the machine or its cgroup allows."`
	TempDir tempDir `placeholder:"DIR" help:"Where groups and rows go when they outgrow --memory. The default is the system's temporary directory."`
}

// A tempDir is checked at once, so that no long run fails for a mistake in it.
type tempDir string

func (d tempDir) Validate() error {
	if d == "" {
		return nil
	}
	_, err := os.Stat(string(d) + "/.")
	return err
}
