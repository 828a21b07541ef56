package cli

import (
	_ "embed"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/reader"
	"github.com/rowfold/rowfold/worker"
)

// An overview is a file of queries in which ${part} stands for the field that plays that part.
var (
	//go:embed overviews/web.toml
	webOverview string
	//go:embed overviews/app.toml
	appOverview string
	//go:embed overviews/fields.toml
	fieldsOverview string
)

// OverviewQueries returns the file of queries that gives an input's overview. It leaves
// out each paragraph that has a part which no field plays.
func OverviewQueries(d reader.Description) string {
	overview := map[source.LogKind]string{source.NoLog: fieldsOverview, source.WebLog: webOverview, source.AppLog: appOverview}[d.Log]
	var kept []string
	for paragraph := range strings.SplitSeq(overview, "\n\n") {
		whole := true
		paragraph = os.Expand(paragraph, func(part string) string {
			name := fieldFor(part, d)
			whole = whole && name != ""
			return strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(name) // it is inside a TOML string
		})
		if whole {
			kept = append(kept, strings.TrimSpace(paragraph))
		}
	}
	return strings.Join(kept, "\n\n") + "\n"
}

// fieldFor returns the field that plays a part in an overview, or "".
func fieldFor(part string, d reader.Description) string {
	if part == "each" && d.Table {
		return "_each.column as column, _each.name as field"
	} else if part == "each" {
		return "_each.name as field"
	}
	names := map[string][]string{
		"time": {d.Time}, "level": {d.Level}, "message": {d.Message},
		"took": {"request_time", "duration_ms", "duration_us"},
	}[part]
	if names == nil {
		names = []string{part}
	}
	for _, name := range names {
		isPrintable := strings.IndexFunc(name, func(r rune) bool { return !strconv.IsPrint(r) }) < 0
		if isPrintable && slices.ContainsFunc(d.Fields, func(f reader.FieldInfo) bool { return f.Name == name && f.Present > 0 }) {
			return name
		}
	}
	return ""
}

// overview is a worker.Job.Default.
func (f *JobFlags) overview(d reader.Description) (aggregate.Query, error) {
	f.Overviewed = &d
	return f.overviewOf(OverviewQueries(d))
}

func (f *JobFlags) overviewOf(text string) (aggregate.Query, error) {
	file, err := ParseQueries(text)
	if err != nil {
		return aggregate.Query{}, err
	}
	file.overview = text
	return file.Query(f.QueryFlags, reader.Options{})
}

// KeepOverview has a job with no query go on with the overview of an earlier result, if that is one.
func (f *JobFlags) KeepOverview(job *worker.Job, earlier *aggregate.Partial) error {
	if earlier == nil || job.Default == nil || !job.Query.IsChallenge() {
		return nil
	}
	shown, err := presentationOf(earlier.Plan().Recipe().Query)
	if err == nil && shown.Overview != "" {
		job.Query, err = f.overviewOf(shown.Overview)
	}
	return err
}
