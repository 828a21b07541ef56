package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/BurntSushi/toml"
	"github.com/alecthomas/kong"

	"github.com/rowfold/rowfold/internal/source"
)

// A QueriesFile is a file of --queries, with what its top says given to each query.
type QueriesFile struct {
	Title    string
	Compact  bool
	queries  []namedQuery
	overview string // its text, if it is that of an overview
}

type namedQuery struct {
	name string
	querySettings
}

// querySettings are the keys of a table of the file: the flags that say what a query
// computes and how it is shown. None of them writes a file or runs a program.
type querySettings struct {
	Title string
	QueryFlags
	OrderFlags
	Precision *int
	Bars      bool
}

// maxQueriesFile is far more than the most queries that a run can have would fill.
const maxQueriesFile = 1 << 20

func readQueriesFile(name string) (*QueriesFile, error) {
	if err := RefuseObjects("--queries", name); err != nil {
		return nil, err
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, fmt.Errorf("--queries: %w", err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxQueriesFile+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxQueriesFile {
		return nil, Usagef("%s: a file of queries can have up to 1 MiB", name)
	}
	queries, err := ParseQueries(string(text))
	if err != nil {
		return nil, Usagef("%s: %w", name, err)
	}
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() { // a pipe has no directory
		return queries, err
	}
	for _, q := range queries.queries {
		for i, table := range q.Join { // as cron runs in another directory
			if !filepath.IsAbs(table) && !source.IsObject(table) {
				q.Join[i] = filepath.Join(filepath.Dir(name), table)
			}
		}
	}
	return queries, nil
}

// ParseQueries reads the text of a file of queries.
func ParseQueries(text string) (*QueriesFile, error) {
	var top map[string]toml.Primitive
	meta, err := toml.Decode(text, &top)
	if err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "toml: "))
	}
	var file QueriesFile
	var common querySettings
	var names []string
	settings := newSettingsReader(&meta)
	for _, key := range meta.Keys() {
		switch name := key[0]; {
		case len(key) > 1 || meta.Type(name) == "Hash":
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		case name == "title":
			err = meta.PrimitiveDecode(top[name], &file.Title)
		case name == "compact":
			err = meta.PrimitiveDecode(top[name], &file.Compact)
		default:
			err = settings.set(&common, name, top[name])
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", key, err)
		}
	}
	if len(names) == 0 {
		return nil, errors.New("it has no query: each starts with its name in brackets, such as [errors]")
	}
	for _, name := range names {
		own, err := settings.table(name, top[name])
		if err != nil {
			return nil, err
		}
		file.queries = append(file.queries, namedQuery{name, own.over(common)})
	}
	return &file, nil
}

// A settingsReader reads the values of a TOML file with the parsers of the command line's flags.
type settingsReader struct {
	meta   *toml.MetaData
	flags  []*kong.Flag
	parsed querySettings // what the flags write to
}

func newSettingsReader(meta *toml.MetaData) *settingsReader {
	r := &settingsReader{meta: meta}
	r.flags = kong.Must(&r.parsed, kong.NoDefaultHelp(), kong.Vars{"functions": ""}, textMapper()).Model.Flags
	return r
}

func (r *settingsReader) table(name string, table toml.Primitive) (s querySettings, err error) {
	var values map[string]toml.Primitive
	if name == "" || r.meta.Type(name) == "ArrayHash" || r.meta.PrimitiveDecode(table, &values) != nil {
		return s, fmt.Errorf("[%s]: a query is one table with a name, such as [errors]", name)
	}
	for _, key := range r.meta.Keys() {
		if len(key) > 1 && key[0] == name {
			if err := r.set(&s, key[1], values[key[1]]); err != nil {
				return s, fmt.Errorf("[%s] %s: %w", name, key[1], err)
			}
		}
	}
	return s, nil
}

// set gives a key's values to the flag of that name, as a command line would.
func (r *settingsReader) set(s *querySettings, key string, value toml.Primitive) error {
	r.parsed = querySettings{}
	at := slices.IndexFunc(r.flags, func(f *kong.Flag) bool { return f.Name == key })
	if at < 0 {
		var known []string
		for _, f := range r.flags {
			known = append(known, f.Name)
		}
		return fmt.Errorf("a query has no such setting; it has %s, and the other flags go on the command line", strings.Join(known, ", "))
	}
	var texts flagTexts
	if err := r.meta.PrimitiveDecode(value, &texts); err != nil {
		return errors.New("want text in quotes, a number, true or false, or a list of those")
	}
	flag := r.flags[at]
	if len(texts) > 1 && flag.Target.Kind() != reflect.Slice {
		return errors.New("it takes one value, not a list")
	}
	for _, text := range texts {
		if err := flag.Parse(kong.ScanAsType(kong.FlagValueToken, text), flag.Target); err != nil {
			return errors.New(strings.TrimPrefix(err.Error(), "--"+key+": "))
		}
	}
	if _, err := r.parsed.Order(); err != nil {
		return err
	}
	if err := checkPrecision(r.parsed.Precision); err != nil {
		return err
	}
	*s = r.parsed.over(*s)
	return nil
}

// flagTexts are a TOML value, or a list of them, as they would be typed after a flag.
type flagTexts []string

// UnmarshalTOML is part of [toml.Unmarshaler].
func (t *flagTexts) UnmarshalTOML(value any) error {
	switch v := value.(type) {
	case string, int64, float64, bool:
		*t = append(*t, fmt.Sprint(v))
	case time.Time:
		layouts := map[string]string{"date-local": time.DateOnly, "time-local": time.TimeOnly, "datetime-local": "2006-01-02T15:04:05.999999999"}
		*t = append(*t, v.Format(cmp.Or(layouts[v.Location().String()], time.RFC3339Nano)))
	case []any:
		for _, item := range v {
			if err := t.UnmarshalTOML(item); err != nil {
				return err
			}
		}
	default:
		return errors.ErrUnsupported
	}
	return nil
}

// over returns the settings with those of base where s has none. Conditions and spellings of null add up.
func (s querySettings) over(base querySettings) querySettings {
	s.Where, s.Null = slices.Concat(base.Where, s.Where), slices.Concat(base.Null, s.Null)
	s.Having, s.FailIf = slices.Concat(base.Having, s.Having), slices.Concat(base.FailIf, s.FailIf)
	s = overlay(s, base)
	s.Join = slices.Clone(s.Join)
	return s
}

// overlay returns a struct with the fields of base where its own are zero.
func overlay[T any](own, base T) T {
	into, from := reflect.ValueOf(&own).Elem(), reflect.ValueOf(base)
	for _, f := range reflect.VisibleFields(into.Type()) {
		if field := into.FieldByIndex(f.Index); !f.Anonymous && field.IsZero() {
			field.Set(from.FieldByIndex(f.Index))
		}
	}
	return own
}
