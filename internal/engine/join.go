package engine

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/detect"
	"github.com/rowfold/rowfold/internal/eval"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/lookup"
	"github.com/rowfold/rowfold/internal/syntax"
)

// A Join adds to each row the fields of the row of a small table that has its key.
// Rows with no match stay, and those fields are missing in them.
type Join struct {
	Name string `json:"name"`           // of the table's file
	On   string `json:"on"`             // such as store=id: the input's field, then the table's
	Text []byte `json:"text,omitempty"` // the whole table, in any format that is found unasked

	// [Compile] fills these in. A saved result keeps them in place of Text.
	Digest string   `json:"digest,omitempty"`
	Names  []string `json:"names,omitempty"`
}

// A joinPlan is a Join with its table read.
type joinPlan struct {
	eval.Join
	source string   // of the input's keys
	on     []string // each pair of keys, in canonical form

	unqualified []field.Field // see eval.Program
	markDoubt   string
}

// Saved returns r as a saved result records it: with the digest of any joined table, and not its text.
func (r Recipe) Saved() Recipe {
	if r.Join != nil {
		described := *r.Join
		described.Text, r.Join = nil, &described
	}
	return r
}

// openJoin reads the table. A fault in its rows is not the query's.
func (p *Plan) openJoin(names []string) error {
	if p.recipe.Join == nil {
		return nil
	}
	j := *p.recipe.Join
	p.recipe.Join = &j
	base, _, _ := strings.Cut(filepath.Base(j.Name), ".")
	p.join = &joinPlan{Join: eval.Join{Table: &lookup.Table{Names: j.Names}, Alias: base}}
	tableKeys, err := p.join.parseOn(&j, names)
	if err != nil {
		return queryError{err}
	}
	if len(j.Text) > 0 || j.Digest == "" {
		if p.join.Table, err = lookup.Open(j.Name, j.Text, tableKeys, content.NewNulls(p.recipe.Nulls)); err != nil {
			return err
		}
		digest := sha256.Sum256(j.Text)
		j.Digest, j.Names = hex.EncodeToString(digest[:]), p.join.Table.Names
	}
	places, err := p.join.findKeys(j.Name, tableKeys)
	if err != nil {
		return queryError{err}
	}
	err = p.join.Table.Index(places)
	if bad, ok := errors.AsType[*lookup.RowError](err); ok {
		return &RowError{j.Name, bad.Line, bad.Cause, string(bad.Row[:min(len(bad.Row), MaxRowText)])}
	} else if err != nil {
		return fmt.Errorf("%s: %w", j.Name, err)
	}
	return nil
}

// parseOn sets the input's keys and returns the table's. It rewrites On so that it parses without the input's names.
func (p *joinPlan) parseOn(j *Join, names []string) (tableKeys []field.Field, err error) {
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
func (p *Plan) withJoined(names []string) []string {
	if p.join != nil {
		names = slices.Concat(names, p.join.Table.Names)
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// checkJoin refuses an input that leaves in doubt what a field of the joined table means.
func (p *Plan) checkJoin(r detect.Reading) error {
	if p.join == nil {
		return nil
	}
	if p.join.markDoubt != "" && r.Mark == 0 {
		return fmt.Errorf("%s: %s", p.recipe.Join.Name, p.join.markDoubt)
	}
	for _, f := range p.join.unqualified {
		isSame := func(name string) bool {
			return strings.EqualFold(name, f.Flat()) || strings.EqualFold(name, f.String())
		}
		if slices.ContainsFunc(r.Layout.Names, isSame) {
			return queryError{fmt.Errorf("both %s and %s have the field %s: write %s.%[3]s or %[5]s.%[3]s",
				r.Name, p.recipe.Join.Name, f, eval.InputAlias, field.Named(p.join.Alias))}
		}
	}
	return nil
}

// Notes tells what was guessed, how a joined table was read, and how many rows it had no match for.
func (p *Partial) Notes() (notes []string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if notes = slices.Clone(p.inputNotes); p.plan.join == nil {
		return notes
	}
	name := p.plan.recipe.Join.Name
	for _, note := range p.plan.join.Table.Notes {
		notes = append(notes, name+": "+note)
	}
	if n := p.notes.unmatched; n > 0 {
		notes = append(notes, fmt.Sprintf("%s has no match for %s of the %s read, so its fields are missing there",
			name, english.Plural(int(n), "row", ""), humanize.Comma(p.notes.Read)))
	}
	return notes
}
