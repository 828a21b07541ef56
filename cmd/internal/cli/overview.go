package cli

import (
	_ "embed"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/handle"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/internal/times"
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
	parts := partsOf(d)
	var kept []string
	for paragraph := range strings.SplitSeq(overview, "\n\n") {
		whole := true
		paragraph = os.Expand(paragraph, func(part string) string {
			name := parts[part]
			whole = whole && name != ""
			return strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(name) // it is inside a TOML string
		})
		if whole {
			kept = append(kept, strings.TrimSpace(paragraph))
		}
	}
	return strings.Join(kept, "\n\n") + "\n"
}

// partsOf returns what plays each part of an overview, in an input that starts so.
func partsOf(d reader.Description) map[string]string {
	parts := map[string]string{"each": "_each.name as field", "each_order": "present desc"}
	if d.Table {
		parts["each"], parts["each_order"] = "_each.column as column, _each.name as field", "column"
	}
	for _, f := range d.Fields {
		if f.Present == 0 || strings.ContainsFunc(f.Name, func(r rune) bool { return !strconv.IsPrint(r) }) {
			continue
		}
		switch f.Name {
		case d.Time:
			if holdsTimes(f) {
				parts["time"] = f.Name
			}
		case d.Level:
			if parts["level"] = f.Name; f.Type == "text" { // libraries number their levels differently
				parts["level_word"] = f.Name
			}
		case d.Message:
			parts["message"] = f.Name
		case "request_time", "duration_ms", "duration_us":
			parts["took"] = f.Name
		case "ip", "bytes", "referer", "agent", "program":
			parts[f.Name] = f.Name
		}
		if (f.Name == "program" || f.Name == "_source") && d.SharedByPrograms {
			parts["inner"] = "level"
		}
	}
	return parts
}

// holdsTimes says whether a field's first values are times that need no format.
func holdsTimes(f reader.FieldInfo) bool {
	parser := times.NewParser(time.UTC)
	return !slices.ContainsFunc(f.Samples, func(sample string) bool {
		_, err := parser.Parse([]byte(sample))
		return err != nil
	})
}

// checkOneKind refuses inputs that would not all have the overview of the first.
// Files whose names differ only in their digits, as rotated ones do, are taken to be alike.
func checkOneKind(first reader.Description, inputs []string, read reader.Options) error {
	files := slices.DeleteFunc(slices.Clone(inputs), func(name string) bool {
		info, err := os.Stat(name)
		return name == "-" || err == nil && !info.Mode().IsRegular() && !info.IsDir() // a pipe can be read only once
	})
	sources, _ := reader.Stat(files, read) // the run reports what cannot be read
	seen := map[string]bool{}
	for _, s := range sources {
		defer s.Close()
		name := handle.Get(s).Name()
		shape := strings.Join(strings.FieldsFunc(name, unicode.IsDigit), "")
		if seen[shape] || len(sources) == 1 {
			continue
		}
		if d, err := Describe(s); err == nil && d.Rows > 0 {
			if seen[shape] = true; d.Log != first.Log {
				return Usagef("%s is another kind of input than the first, so they have no overview together: name files of one kind, or give a query", name)
			}
		}
	}
	return nil
}

// Describe looks at the start of an input.
func Describe(s *reader.Source) (reader.Description, error) {
	in, err := s.Open()
	if err != nil {
		return reader.Description{}, err
	}
	defer in.Close()
	return in.Describe()
}

// overview returns the Default of a job.
func (f *JobFlags) overview(job worker.Job) func(reader.Description) (aggregate.Query, error) {
	return func(d reader.Description) (aggregate.Query, error) {
		if d.Log != source.NoLog { // a profile takes any fields
			if err := checkOneKind(d, job.Inputs, job.Read); err != nil {
				return aggregate.Query{}, err
			}
		}
		f.Overviewed = &d
		return f.overviewOf(OverviewQueries(d))
	}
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
