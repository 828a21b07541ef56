package format

import (
	"fmt"

	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/reader/internal/format/internal/access"
	"github.com/rowfold/rowfold/reader/internal/format/internal/aligned"
	"github.com/rowfold/rowfold/reader/internal/format/internal/app"
	"github.com/rowfold/rowfold/reader/internal/format/internal/container"
	"github.com/rowfold/rowfold/reader/internal/format/internal/csv"
	"github.com/rowfold/rowfold/reader/internal/format/internal/declared"
	"github.com/rowfold/rowfold/reader/internal/format/internal/jsonl"
	"github.com/rowfold/rowfold/reader/internal/format/internal/layer"
	"github.com/rowfold/rowfold/reader/internal/format/internal/lines"
	"github.com/rowfold/rowfold/reader/internal/format/internal/logfmt"
	"github.com/rowfold/rowfold/reader/internal/format/internal/logformat"
	"github.com/rowfold/rowfold/reader/internal/format/internal/pairs"
	"github.com/rowfold/rowfold/reader/internal/format/internal/regex"
	"github.com/rowfold/rowfold/reader/internal/format/internal/syslog"
)

// newSplitter puts together the splitter of a layout, with all its layers.
func (l Layout) newSplitter(fields []field.Field, k kernel.Kernel) (layer.Splitter, error) {
	s, err := l.newWrapped(fields, k)
	if err == nil && l.joins() {
		s = layer.NewMultiline(s, fields, l.HoldsRecord, l.JoinLines)
	}
	return s, err
}

func (l Layout) newWrapped(fields []field.Field, k kernel.Kernel) (layer.Splitter, error) {
	if len(l.Wrappers) == 0 {
		s, err := l.newBare(fields, k)
		switch {
		case !l.JoinLines, l.Format == Pattern, l.Format == Syslog: // the messages of those may hold anything
		case l.Format == App:
			s = layer.ApartRecords{Splitter: s, IsRecord: hasOwnLevel}
		default:
			s = layer.ApartRecords{Splitter: s, IsRecord: startsRecord}
		}
		return s, err
	}
	outer, inner := l.outer(), l.Inner()
	if !outer.Format.IsWrapper() {
		return nil, fmt.Errorf("unknown wrapper %q", outer.Format)
	}
	inner.isInShared = l.isInShared || outer.Format.IsShared()
	inner.hasOuterTime = l.hasOuterTime || outer.Format.Has(field.Named("time"))
	return layer.NewWrapper(l.envelope(),
		func(fields []field.Field) (layer.Splitter, error) { return outer.newBare(fields, k) },
		func(fields []field.Field) (layer.Splitter, error) { return inner.newWrapped(fields, k) },
		l.SelfNamed() || l.Format == App, fields)
}

// newBare makes the splitter of l's Format, whose cells may hold JSON.
func (l Layout) newBare(fields []field.Field, k kernel.Kernel) (_ layer.Splitter, err error) {
	e := l.Format.entry()
	if e.build == nil {
		return nil, fmt.Errorf("unknown format %q", l.Format)
	}
	if l.Names, err = l.ownNames(); err != nil {
		return nil, err
	}
	holding := layer.Holding{IsJSON: l.Format == JSONL || l.Format == Docker}
	holding.MayHold = func(whole, start field.Field) bool {
		return holding.IsJSON || l.SelfNamed() || !l.hasColumn(whole) && l.hasColumn(start)
	}
	if l.Format == Syslog || l.Format == App {
		holding.Pairs = "msg"
	}
	build := func(fields []field.Field) (layer.Splitter, error) { return e.build(l, fields, k) }
	return layer.WithEmbedded(build, fields, holding, k)
}

// ownNames lists the fields of l's Format, without those of its wrappers.
func (l Layout) ownNames() ([]string, error) {
	switch e := l.Format.entry(); {
	case e.names != nil:
		return e.names(l)
	case e.envelope != nil:
		return e.envelope.Names, nil
	case e.table:
		return l.Names, nil
	}
	return nil, nil
}

func newPairs(l Layout, fields []field.Field, k kernel.Kernel) (layer.Splitter, error) {
	columns, err := l.columns(fields)
	if err != nil {
		return nil, err
	}
	return pairs.New(fields, columns, l.top(), k), nil
}

func newTable(l Layout, fields []field.Field, k kernel.Kernel) (layer.Splitter, error) {
	columns, err := l.columns(fields)
	if err != nil {
		return nil, err
	}
	return csv.New(csv.Table{Dialect: l.dialect(), Top: l.top(), Trailing: l.Trailing, AllRows: l.AllRows, Filtered: l.FilteredTotals, QuotedCommas: l.QuotedCommas}, columns, k), nil
}

func newColumns(l Layout, fields []field.Field, k kernel.Kernel) (layer.Splitter, error) {
	columns, err := l.columns(fields)
	if err != nil {
		return nil, err
	}
	return aligned.New(aligned.Table{Header: l.Declaration, Names: l.Names, LinedUp: l.LinedUp, OpenEnded: l.OpenEnded, Typed: l.Typed}, columns, k)
}

func newJSONL(_ Layout, fields []field.Field, k kernel.Kernel) (layer.Splitter, error) {
	return jsonl.New(fields, k), nil
}

func newLogfmt(l Layout, fields []field.Field, k kernel.Kernel) (layer.Splitter, error) {
	o := logfmt.Options{
		Judge: app.NewJudge(), PairFirst: l.PairFirst, EveryLine: l.isInShared, JoinLines: l.JoinLines,
		RefuseCuts: l.RefuseCuts, Flags: l.Flags, ValuedKeys: l.ValuedKeys, NumberKeys: l.NumberKeys,
	}
	return logfmt.New(fields, o, k), nil
}

func newApp(l Layout, fields []field.Field, k kernel.Kernel) (layer.Splitter, error) {
	places, err := l.columns(fields)
	return app.New(places, app.Options{Years: l.years(), Style: l.Style, NeedsDates: l.hasOuterTime, JudgeStranger: judgeStranger}, k), err
}

func newPlain(l Layout, fields []field.Field, k kernel.Kernel) (layer.Splitter, error) {
	if len(l.Absent) > 0 {
		return newFixed(func(line []byte) ([]int, error) { return nil, l.checkAbsent(line) }, nil, fields, k)
	}
	return lines.NewPlain(k), nil
}

func compileLogFormat(l Layout) (*logformat.Format, error) {
	compiled, err := logformat.Compile(l.LogFormat)
	if err != nil {
		return nil, fmt.Errorf("--log-format: %w", err)
	}
	return compiled, nil
}

func accessNames(l Layout) ([]string, error) {
	compiled, err := compileLogFormat(l)
	if err != nil {
		return nil, err
	}
	return compiled.Names(), nil
}

func newAccess(l Layout, fields []field.Field, k kernel.Kernel) (layer.Splitter, error) {
	compiled, err := compileLogFormat(l)
	if err != nil {
		return nil, err
	}
	columns, err := l.columns(fields)
	if err != nil {
		return nil, err
	}
	return access.New(compiled, columns, k), nil
}

func patternNames(l Layout) ([]string, error) {
	names, _, err := regex.Compile(l.Pattern)
	if err != nil {
		return nil, fmt.Errorf("--pattern: %w", err)
	}
	return names, nil
}

func newPattern(l Layout, fields []field.Field, k kernel.Kernel) (layer.Splitter, error) {
	_, cut, err := regex.Compile(l.Pattern)
	if err != nil {
		return nil, err
	}
	return newFixed(cut, l.Names, fields, k)
}

func newFixed(cut lines.Cutter, names []string, fields []field.Field, k kernel.Kernel) (layer.Splitter, error) {
	places, err := Layout{Names: names}.columns(fields)
	return lines.NewFixed(cut, places, k), err
}

func newDeclared(l Layout, fields []field.Field, k kernel.Kernel) (layer.Splitter, error) {
	return declared.New(l.Format.entry().dialect, l.Declaration, fields, k)
}

// labelled makes the entry of a format whose lines are pairs of a name and a value.
func labelled(f Format, labels lines.Labels, proves func(line []byte) bool) entry {
	build := func(_ Layout, fields []field.Field, k kernel.Kernel) (layer.Splitter, error) {
		return lines.NewLabelled(labels, fields, k), nil
	}
	return entry{format: f, build: build, recognize: fits(proves), survey: labels.Survey}
}

func newCRI(_ Layout, fields []field.Field, k kernel.Kernel) (layer.Splitter, error) {
	return newFixed(container.NewCRI(), container.CRIFields, fields, k)
}

func newDocker(_ Layout, fields []field.Field, k kernel.Kernel) (layer.Splitter, error) {
	return container.NewDocker(fields, k), nil
}

func prefixed(prefix container.Prefix) builder {
	return func(l Layout, fields []field.Field, k kernel.Kernel) (layer.Splitter, error) {
		return newFixed(prefix.Cutter(l.EveryLine), []string{l.Names[0], l.Format.entry().envelope.Payload}, fields, k)
	}
}

func newSyslog(l Layout, fields []field.Field, k kernel.Kernel) (layer.Splitter, error) {
	places, err := l.columns(fields)
	return syslog.New(places, l.years(), l.joins(), k), err
}
