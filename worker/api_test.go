package worker

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/merge"
	"github.com/rowfold/rowfold/merge/render"
	"github.com/rowfold/rowfold/merge/report"
	"github.com/rowfold/rowfold/reader"
)

// Of an alias, go doc shows only the comment.
func TestTheCommentOfAnAliasListsItsFieldsAndMethods(t *testing.T) {
	aliases := map[string]any{
		"reader.Options": new(reader.Options), "reader.Pinned": new(reader.Pinned), "reader.Description": new(reader.Description),
		"reader.FieldInfo": new(reader.FieldInfo), "reader.LogKind": new(reader.LogKind), "aggregate.Rows": new(aggregate.Rows),
		"aggregate.Kind": new(aggregate.Kind), "aggregate.RowError": new(aggregate.RowError), "merge.Options": new(merge.Options), "merge.Failing": new(merge.Failing), "worker.Shard": new(Shard),
	}
	names, err := filepath.Glob("../*/*.go")
	must(err)
	for _, name := range names {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments)
		must(err)
		for _, decl := range file.Decls {
			group, ok := decl.(*ast.GenDecl)
			if !ok || group.Tok != token.TYPE {
				continue
			}
			for _, spec := range group.Specs {
				if spec := spec.(*ast.TypeSpec); spec.Assign.IsValid() && spec.Name.IsExported() {
					alias := file.Name.Name + "." + spec.Name.Name
					checkListed(t, alias, aliases[alias], group.Doc.Text())
				}
			}
		}
	}
}

func checkListed(t *testing.T, alias string, pointer any, comment string) {
	if pointer == nil {
		t.Fatalf("add %s to this test", alias)
	}
	var members []string
	for method := range reflect.TypeOf(pointer).Methods() {
		members = append(members, method.Name)
	}
	if of := reflect.TypeOf(pointer).Elem(); of.Kind() == reflect.Struct {
		for field := range of.Fields() {
			members = append(members, field.Name)
		}
	}
	for _, name := range members {
		if token.IsExported(name) && !regexp.MustCompile(`(?m)^\t(\w+, )*`+name+`\b`).MatchString(comment) {
			t.Errorf("the comment of %s does not list %s", alias, name)
		}
	}
}

// A caller may defer Close before it checks an error, or pass on what came with one.
func TestNilAndZeroValuesDoNotPanic(t *testing.T) {
	for _, zero := range []any{
		new(reader.Source), new(reader.Input), new(reader.Range), new(aggregate.Plan), new(aggregate.Folder), new(aggregate.Partial), new(merge.Result),
	} {
		for _, v := range []reflect.Value{reflect.ValueOf(zero), reflect.Zero(reflect.TypeOf(zero))} {
			for about, method := range v.Methods() {
				t.Run(v.Type().String()+"."+about.Name, func(*testing.T) {
					var args []reflect.Value
					for arg := range method.Type().Ins() {
						args = append(args, reflect.Zero(arg))
					}
					method.Call(args)
				})
			}
		}
	}
}

func TestMisuseIsAnError(t *testing.T) {
	text := header + rows(0, 20_000)
	job := newJob(files(t, text)...)
	job.Query = aggregate.Query{By: []string{"n"}}
	folded := func() *aggregate.Partial {
		p, err := aggregate.Fold(job.Query, "in", []byte(text))
		must(err)
		return p
	}
	onDisk := func() *aggregate.Partial {
		m := merge.Merger{Memory: 64 << 10, TempDir: t.TempDir()}
		must(m.Add(folded()))
		return m.Subtotal()
	}
	closedResult := func() *merge.Result {
		result, err := merge.Finish(onDisk(), merge.Options{})
		must(err)
		result.Close()
		return result
	}
	runWith := func(change func(*Job)) error {
		job := job
		change(&job)
		_, _, err := Run(t.Context(), job)
		return err
	}
	joinsStdin := aggregate.Query{Stats: []string{"count"}, Join: "-", On: "n"}

	for name, c := range map[string]struct {
		do   func() error
		want string
	}{
		"no partial":   {func() error { return new(merge.Merger).Add(nil) }, "of no query"},
		"no plan":      {func() error { return merge.Check(nil, merge.Options{}) }, "of no query"},
		"no file":      {func() error { return new(merge.Merger).Read("a", nil) }, "invalid"},
		"no writer":    {func() error { return errorOf(folded().WriteTo(nil)) }, "invalid"},
		"no reader":    {func() error { return errorOf(aggregate.FoldReader(job.Query, "a", nil, reader.Options{})) }, "invalid"},
		"no input":     {func() error { return errorOf(aggregate.Compile(job.Query, new(reader.Input))) }, "no input"},
		"no result":    {func() error { return errorOf(render.Write(io.Discard, (*merge.Result)(nil), render.Options{})) }, "no table"},
		"no table":     {func() error { return report.WriteHTML(io.Discard, nil, report.Run{}) }, "no table"},
		"no Open":      {func() error { return runWith(func(j *Job) { j.Pinned = []reader.Pinned{{Name: "a"}} }) }, "Size and Open"},
		"no Join":      {func() error { return runWith(func(j *Job) { j.Query.On = "n" }) }, "both Join"},
		"no such name": {func() error { return runWith(func(j *Job) { j.Orders = map[string]merge.Options{"a": {}} }) }, "no query of that name"},
		"no such part": {func() error { return reader.Map(nil, 0, -1, nil) }, "no part of a file"},
		"no such cell": {func() error {
			result, err := merge.Finish(folded(), merge.Options{})
			must(err)
			result.Cell(result.Len(), 0)
			return result.Err()
		}, "no cell"},
		"closed partial": {func() error {
			p := onDisk()
			p.Close()
			return errorOf(merge.Finish(p, merge.Options{}))
		}, "has been closed"},
		"closed result": {func() error { return errorOf(render.Write(io.Discard, closedResult(), render.Options{})) }, "has been closed"},
		"closed report": {func() error { return report.WriteHTML(io.Discard, closedResult(), report.Run{}) }, "has been closed"},
		"opened twice": {func() error {
			s := reader.FromReader("a", strings.NewReader(text), reader.Options{})
			defer s.Close()
			in, err := s.Open()
			must(err)
			defer in.Close()
			return errorOf(s.Open())
		}, "only once"},
		"resumed twice": {func() error {
			from := folded()
			_, _, err := Resume(t.Context(), job, Live{From: from})
			must(err)
			_, _, err = Resume(t.Context(), job, Live{From: from})
			return err
		}, "took over its groups"},
		"stdin twice in a job": {func() error {
			return runWith(func(j *Job) { j.Inputs, j.Read.Stdin, j.Query = []string{"-"}, strings.NewReader(text), joinsStdin })
		}, "only once"},
		"stdin twice by hand": {func() error {
			return errorOf(foldRanges(joinsStdin, "-", nil, reader.Options{Stdin: strings.NewReader(text)}))
		}, "only once"},
	} {
		if err := c.do(); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}

func errorOf[T any](_ T, err error) error { return err }

func TestAPlanSharesNothingWithItsQuery(t *testing.T) {
	q := aggregate.Query{Stats: []string{"sum(a)"}}
	plan, err := aggregate.Compile(q, nil)
	must(err)
	q.Stats[0], plan.Recipe().Stats[0] = "sum(b)", "sum(c)"
	if got := plan.Recipe().Stats[0]; got != "sum(a)" {
		t.Errorf("its results would be saved as those of %s", got)
	}
}
