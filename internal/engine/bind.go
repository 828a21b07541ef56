package engine

import (
	"fmt"

	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/detect"
	"github.com/rowfold/rowfold/internal/format"
)

// A Binder binds one query to its inputs, by finding a Reading for each. Once
// Bind has returned for the first, several goroutines may call it.
type Binder struct {
	Query       Query
	Hints       detect.Hints
	AllowAbsent bool          // a table may lack some of the query's fields
	Known       []content.Set // from the [ReadingError] of an earlier attempt
	OneInput    bool          // so all of Known is about that input

	// Plan is compiled for the first input, whose names a key may be without quotes.
	Plan *Plan

	precedent *detect.Precedent // the first input that has a header
}

// Compile makes the Plan from the names in an input. Unless that is the last
// chance, it does nothing if the input has none, as a log that was just rotated.
func (b *Binder) Compile(in detect.Preview, last bool) (err error) {
	likely, _ := detect.Read(in, b.Hints, detect.Needs{Explore: true, Nulls: content.NewNulls(b.Query.Nulls)}) // Bind reports any fault
	if q := &b.Query; q.hasPeriod() && q.Time == "" {
		d, err := Describe(in, b.Hints)
		if err != nil || d.Rows == 0 && !last {
			return err
		}
		if q.Time, err = d.timeField(); err != nil {
			return queryError{fmt.Errorf("%s: %w", in.Name, err)}
		}
	}
	if len(likely.Layout.Names) > 0 || last {
		b.Plan, err = Compile(b.Query, likely.Layout.Names)
	}
	return err
}

// Bind finds how to read an input, and checks that it suits the query.
func (b *Binder) Bind(in detect.Preview) (detect.Reading, error) {
	if b.Plan == nil {
		if err := b.Compile(in, true); err != nil {
			return detect.Reading{}, err
		}
	}
	p := b.Plan
	needs := detect.Needs{
		Fields: p.fields, Questions: p.questions, Known: b.Known, OneInput: b.OneInput, Nulls: content.NewNulls(p.recipe.Nulls),
		Zone: p.recipe.Zone, Precedent: b.precedent, AllowAbsent: b.AllowAbsent, TimeFormats: p.hasTimeFormats(), Choices: p.choices(),
	}
	r, err := detect.Read(in, b.Hints, needs)
	hasRows := len(r.Layout.Names) > 0 || r.Layout.Start < len(in.Head)
	if p.recipe.IsChallenge() && !r.KeyValue && (hasRows || err != nil) {
		// That it needs a query is more to the point than any doubt about its header.
		if d, describeErr := Describe(in, b.Hints); describeErr == nil && !d.Reading.KeyValue {
			return r, queryError{&NoQueryError{in.Name, d}}
		}
	}
	if err == nil {
		err = p.checkJoin(r)
	}
	if err != nil || !hasRows || r.Layout.SelfNamed() {
		return r, err
	}
	for _, f := range p.fields {
		_, err := r.Layout.Column(f)
		switch {
		case err != nil:
			return r, queryError{fmt.Errorf("%s: %w", in.Name, err)}
		case r.Layout.Reaches(f):
		case f.Position > 0 && !r.Layout.IsTable(), !b.AllowAbsent:
			return r, p.lacks(&FieldError{Field: f.String(), Known: p.withJoined(r.Layout.Names), File: in.Name, hint: absenceHint(r.Layout, f.Position > 0), advice: p.quotingAdvice(f)})
		}
	}
	return r, nil
}

// Remember lets later inputs know the header of an earlier one, even with no rows below it.
// No call of Bind may be under way.
func (b *Binder) Remember(in detect.Preview, r detect.Reading) {
	if b.precedent == nil {
		b.precedent = detect.NewPrecedent(in, r)
	}
}

// absenceHint says what would give an input more fields.
func absenceHint(l format.Layout, byPosition bool) string {
	const laterRecords = "; if records come further down, name their format, as in --format jsonl --skip-bad"
	switch {
	case l.Format == format.Syslog, l.Format == format.Lines && len(l.Wrappers) > 0:
		return "; its first messages are plain text, unless --pattern or --log-format cuts them into fields" + laterRecords
	case l.Format == format.Lines && byPosition:
		return "; it is plain text, whose one field is _line; --no-header makes it a table, and --delimiter cuts its columns"
	case l.Format == format.Lines:
		return "; it is plain text, whose one field is _line, unless --pattern, --log-format or --delimiter cuts it into more" + laterRecords
	case !l.IsTable() && byPosition:
		return "; only the columns of a table have numbers"
	case !l.IsTable():
		return ""
	case len(l.Names) == 1:
		return "; if that is several columns, give --delimiter, and if its first line is a row, name them with --columns"
	case !l.Header:
		return "; it has no header, so name its columns with --columns"
	}
	return "; if its first line is a row, name its columns with --columns"
}

// Prepare compiles a query for one input, and finds how to read that.
func Prepare(q Query, name string, head []byte, whole bool, hints detect.Hints) (*Plan, detect.Reading, error) {
	b := Binder{Query: q, Hints: hints}
	r, err := b.Bind(detect.Preview{Name: name, Head: head, Whole: whole})
	return b.Plan, r, err
}

// A NoQueryError reports input that the default job does not suit.
type NoQueryError struct {
	File        string
	Description Description
}

func (e *NoQueryError) Error() string {
	var names []string
	for _, field := range e.Description.Fields {
		names = append(names, field.Name)
	}
	var hint string
	if len(names) == 1 {
		hint = "; if that is several columns, give --delimiter"
	}
	return fmt.Sprintf("%s is not key;value rows, so it needs a query. Its fields are %s", e.File, listSome(names, 40)+hint)
}
