package aggregate

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rowfold/rowfold/aggregate/internal/eval"
	"github.com/rowfold/rowfold/aggregate/internal/lookup"
	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/fault"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/handle"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/reader"
)

// A JoinedTable describes the table of a join. A saved result keeps this, and not the table.
type JoinedTable struct {
	Name   string   `json:"name"`
	On     string   `json:"on"`
	Digest string   `json:"digest,omitempty"` // the SHA-256 of its text
	Names  []string `json:"names,omitempty"`
}

// LoadJoin reads the table that Join names into JoinText, unless that has been done. The file
// may be packed, encoded or a pipe, as any input may. [Compile] does this with its input's options.
func (q *Query) LoadJoin(o reader.Options) error {
	q.Several = slices.Clone(q.Several)
	for i := range q.Several {
		if err := q.Several[i].LoadJoin(o); err != nil {
			return err
		}
	}
	if q.Join == "" || q.JoinText != nil {
		return nil
	}
	in, err := reader.Open(q.Join, reader.Options{Encoding: o.Encoding, SkipLast: new(0), Stdin: o.Stdin, FindObjects: o.FindObjects}) // the other options are for the inputs
	if errors.Is(err, ErrQuery) {
		return fmt.Errorf("--join: %w", err)
	} else if err != nil {
		return err
	}
	defer in.Close()
	text := make([]byte, 0, min(max(handle.Get(in).About().Size, 0)+1, lookup.MaxSize)) // not nil, as an empty table has been read too
	_, err = handle.Get(in).Walk(1<<20, func(r source.Range, _ source.Boundary) (source.Boundary, error) {
		defer r.Release()
		place := r.Place()
		if place.End > lookup.MaxSize {
			return source.Boundary{}, fmt.Errorf("%s: %w", q.Join, lookup.ErrTooLarge)
		}
		return source.Boundary{Offset: place.End}, r.Map(func(lines []byte) error {
			text = append(text, lines[:place.Window.Length]...)
			return nil
		})
	})
	if err == nil {
		q.JoinText = text
	}
	return err
}

// A joinPlan is a join with its table read.
type joinPlan struct {
	eval.Join
	source string   // of the input's keys
	on     []string // each pair of keys, in canonical form

	unqualified []field.Field // see eval.Program
	markDoubt   string
	openMark    string
}

// openJoin reads the table. A fault in its rows is not the query's.
func (p *plan) openJoin(names []string) error {
	r := &p.recipe
	if r.Join == "" {
		return nil
	}
	j := *cmp.Or(r.Table, &JoinedTable{Name: r.Join, On: r.On})
	base, _, _ := strings.Cut(filepath.Base(j.Name), ".")
	p.join = &joinPlan{Join: eval.Join{Table: &lookup.Table{Names: j.Names}, Alias: base}}
	tableKeys, err := p.join.parseOn(&j, names)
	if err != nil {
		return fault.Query(err)
	}
	r.Table, r.On, p.Join, p.JoinSource = &j, j.On, &p.join.Join, p.join.source
	if len(r.JoinText) > 0 || j.Digest == "" {
		digest := make(chan [sha256.Size]byte, 1) // found on another core, while the table is indexed
		go func() { digest <- sha256.Sum256(r.JoinText) }()
		defer func() {
			sum := <-digest
			j.Digest = hex.EncodeToString(sum[:])
		}()
		if p.join.Table, err = lookup.Open(j.Name, r.JoinText, tableKeys, content.NewNulls(r.Nulls)); err != nil {
			return err
		}
		j.Names = p.join.Table.Names
	}
	places, err := p.join.findKeys(j.Name, tableKeys)
	if err != nil {
		return fault.Query(err)
	}
	return p.join.Table.Index(places)
}

// parseOn sets the input's keys and returns the table's. It rewrites On so that it parses without the input's names.
func (p *joinPlan) parseOn(j *JoinedTable, names []string) (tableKeys []field.Field, err error) {
	var inputKeys, pairs []string
	for _, pair := range splitAtCommas(j.On) {
		left, right := pair, pair
		if at := strings.LastIndexByte(pair, '='); at >= 0 && strings.Count(pair[at:], `"`)%2 == 0 {
			left, right = strings.TrimSuffix(pair[:at], "="), pair[at+1:]
		}
		left, right = quoteNames(strings.TrimSpace(left), names), strings.TrimSpace(right)
		key, err := syntax.ParseExpr(right)
		if err != nil || key.Op != syntax.Field {
			key = &syntax.Expr{Field: field.Named(right)}
		}
		inputKeys, tableKeys, pairs = append(inputKeys, left), append(tableKeys, key.Field), append(pairs, left+"="+key.Field.String())
	}
	j.On, p.source = strings.Join(pairs, ","), strings.Join(inputKeys, ",")
	items, err := syntax.ParseList(p.source)
	if err != nil {
		return nil, fmt.Errorf("--on: %w", err)
	}
	for i, it := range items[:min(len(items), len(tableKeys))] {
		p.Keys, p.on = append(p.Keys, it.Expr), append(p.on, it.Expr.String()+" = "+tableKeys[i].String())
	}
	return tableKeys, nil
}

func (p *joinPlan) findKeys(file string, tableKeys []field.Field) (places []int, err error) {
	for i, key := range tableKeys {
		place, err := p.Table.Place(key)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		if len(p.Table.Names) == 0 {
			return nil, fmt.Errorf("%s has no fields to join", file)
		}
		if place < 0 {
			return nil, fmt.Errorf("%s has no field %s, but has %s: --on takes the input's field, then = and the table's", file, key, listSome(p.Table.Names, 20))
		}
		if places = append(places, place); strings.EqualFold(p.Keys[i].String(), key.String()) {
			p.Same = append(p.Same, place)
		}
	}
	return places, nil
}

// withJoined returns the names of an input's fields and of any joined table's, in order.
func (p *plan) withJoined(names []string) []string {
	if p.join != nil {
		names = slices.Concat(names, p.join.Table.Names)
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// checkJoin refuses an input that leaves in doubt what a field of the joined table means.
func (p *plan) checkJoin(name string, facts source.Facts) error {
	if p.join == nil {
		return nil
	}
	if p.join.markDoubt != "" && facts.Mark == 0 {
		return fmt.Errorf("%s: %s", p.recipe.Join, p.join.markDoubt)
	}
	if p.join.openMark != "" && facts.Mark == ',' && facts.RivalDelimiter != 0 && !p.join.Table.MayHaveCommas() {
		return fmt.Errorf("%s: the numbers of %s fit either decimal mark, as 1.250 does, and --decimal-comma may be meant only for %s, "+
			"which has another delimiter: write them as 1.2500 or as 1250", p.recipe.Join, p.join.openMark, name)
	}
	for _, f := range p.join.unqualified {
		isSame := func(name string) bool {
			return strings.EqualFold(name, f.Flat()) || strings.EqualFold(name, f.String())
		}
		if slices.ContainsFunc(facts.Names, isSame) {
			return fault.Query(fmt.Errorf("both %s and %s have the field %s: write %s.%[3]s or %[5]s.%[3]s",
				name, p.recipe.Join, f, eval.InputAlias, field.Named(p.join.Alias)))
		}
	}
	return nil
}
