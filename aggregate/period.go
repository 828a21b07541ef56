package aggregate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rowfold/rowfold/aggregate/internal/eval"
	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/times"
	"github.com/rowfold/rowfold/reader"
)

func (q Query) hasPeriod() bool { return q.Since != "" || q.Until != "" }

// planPeriod makes Since and Until absolute in the recipe, so that the clock is read
// only once for a run, and adds them to the filter.
func (p *plan) planPeriod(names []string) error {
	q := &p.recipe.Query
	if !q.hasPeriod() {
		return nil
	}
	q.Time = quoteNames(cmp.Or(q.Time, "time"), names)
	at, err := syntax.ParseExpr(q.Time)
	if err != nil {
		return err
	}
	// The filter's mistakes are shown in the text of Where, so those of Time are sought apart.
	trial := eval.Program{Settings: eval.Settings{Kernel: kernel.Portable, Zone: p.Zone}}
	if trial.Instants(at); trial.Err != nil {
		return &syntax.Error{Source: q.Time, Pos: trial.Err.Pos, Msg: trial.Err.Msg}
	}
	if eval.TypeOf(at) != eval.Time {
		at = eval.AsTime(at)
	}

	period := &p.period
	period.Of = at
	if q.Until == "" && times.IsByClock(q.Since) {
		p.recipe.AsOf = q.Now.UTC()
	}
	for _, end := range []struct {
		flag string
		text *string
		at   **time.Time
		op   syntax.Op
	}{{"--since", &q.Since, &period.Since, syntax.Ge}, {"--until", &q.Until, &period.Until, syntax.Lt}} {
		if *end.text == "" {
			continue
		}
		t, err := times.Bound(*end.text, p.Zone, q.Now)
		if err != nil {
			return fmt.Errorf("%s: %w", end.flag, err)
		}
		*end.text, *end.at = t.UTC().Format(time.RFC3339Nano), &t
		p.require(&syntax.Expr{Op: end.op, Args: []*syntax.Expr{at, {Op: syntax.Text, Text: *end.text}}, OfPeriod: true})
	}
	if period.Since != nil && period.Until != nil && !period.Since.Before(*period.Until) {
		return fmt.Errorf("no time is from --since %s and before --until %s", q.Since, q.Until)
	}
	if !p.recipe.AsOf.IsZero() {
		period.Until = &p.recipe.AsOf
	}
	return nil
}

// require adds a condition to the filter.
func (p *plan) require(condition *syntax.Expr) {
	if p.Where.Expr != nil {
		condition = &syntax.Expr{Op: syntax.And, Args: []*syntax.Expr{p.Where.Expr, condition}}
	}
	p.Where.Expr = condition
}

// timeField returns the one field that Since and Until could be meant for.
func timeField(d reader.Description) (string, error) {
	var dated, named, clocks, unread []string
	hasClock := map[string]bool{} // whether a field of dated has more than a date
	for _, f := range d.Fields {
		some := func(is func([]byte) bool) bool {
			return slices.ContainsFunc(f.Samples, func(sample string) bool { return is([]byte(sample)) })
		}
		switch {
		case some(times.LooksLikeTime), (f.Name == d.Time || isTimeName(f.Name)) && some(isEpoch):
			dated = append(dated, f.Name)
			hasClock[f.Name] = some(isEpoch) || strings.Contains(strings.Join(f.Samples, ""), ":")
		case some(isClock):
			clocks = append(clocks, f.Name)
		case isTimeName(f.Name) && f.Present == 0:
			named = append(named, f.Name)
		case len(dated) == 0 && namesPeriod(f.Name) && strings.ContainsAny(strings.Join(f.Samples, ""), "0123456789"):
			unread = append(unread, f.Name)
		}
	}
	if slices.Contains(dated, d.Time) {
		dated, unread = []string{d.Time}, nil
	}
	switch {
	case len(dated) > 0 && len(unread) > 0:
		return "", fmt.Errorf(`--since and --until could mean %s or %s: give --time %[2]s, or --time "time(%[1]s, FORMAT)"`, unread[0], dated[0])
	case len(dated) == 1 && !hasClock[dated[0]] && len(clocks) > 0:
		return "", fmt.Errorf(`--since and --until could mean the date alone or with the time of day: give --time %s or --time "%[1]s || ' ' || %s"`, dated[0], clocks[0])
	case len(dated) == 1:
		return dated[0], nil
	case len(dated) > 1:
		return "", fmt.Errorf("--since and --until could mean any of the fields %s: pick one with --time", listSome(dated, 10))
	case d.Rows > 0:
		return "", errors.New(`--since and --until need a field of times, and the first rows show none: name it with --time FIELD, or --time "time(FIELD, '%Y%m%d')"`)
	case len(named) > 0: // there are no rows to filter, so any field will do
		return named[0], nil
	case len(d.Fields) > 0:
		return d.Fields[0].Name, nil
	}
	return "", nil
}

// isTimeName says whether a field's name tells an epoch from any other long number.
func isTimeName(name string) bool {
	return slices.ContainsFunc(wordsOf(name), func(word string) bool {
		return slices.Contains([]string{"t", "ts", "at", "time", "date", "datetime", "epoch", "created"}, word) || strings.HasSuffix(word, "timestamp")
	})
}

// namesPeriod says whether a field may hold dates that need a format, such as 2026-03 or 20260301.
func namesPeriod(name string) bool {
	return slices.ContainsFunc(wordsOf(name), func(word string) bool {
		return slices.Contains([]string{"date", "day", "week", "month", "period"}, word)
	})
}

func wordsOf(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r < 'a' || r > 'z' })
}

func isEpoch(cell []byte) bool {
	_, err := times.NewParser(time.UTC).Parse(cell)
	return err == nil && !times.LooksLikeTime(cell)
}

func isClock(cell []byte) bool {
	_, ok := times.TryClock(cell)
	return ok
}
