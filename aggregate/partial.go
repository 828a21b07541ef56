package aggregate

import (
	"io"
	"slices"

	"github.com/rowfold/rowfold/internal/blocks"
	"github.com/rowfold/rowfold/internal/handle"
	"github.com/rowfold/rowfold/internal/partial"
	"github.com/rowfold/rowfold/internal/saved"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/internal/wire"
)

// A Partial is the state of a query over some rows, before it is sorted or rounded.
// Package merge finishes it into rows, or unites several exactly.
type Partial struct {
	plan *Plan
	opaque[*partial.State]
}

// NewPartial returns the Partial of no rows.
func (p *Plan) NewPartial() *Partial {
	if handle.Get(p) == nil {
		return new(Partial)
	}
	var dividers []byte
	for range len(p.run.queries) - 1 {
		dividers = blocks.AppendDivider(dividers)
	}
	none := &Partial{plan: p}
	handle.Set(none, &partial.State{Groups: &folded{prelude: blocks.Prelude{Partitions: 1}, census: p.run.newCensus(), blocks: dividers}})
	return none
}

// Plan returns the plan that p is a state of.
func (p *Partial) Plan() *Plan {
	if p == nil {
		return nil
	}
	return p.plan
}

// Rows counts the rows behind p.
func (p *Partial) Rows() Rows {
	if p.Plan() == nil {
		return Rows{}
	}
	return handle.Get(p).Census().Rows()
}

// Notes tells what the user should know of how p was made, such as a line that was
// passed over, or a last record that has not ended. A run on workers has those about its inputs in its summary.
func (p *Partial) Notes() []string {
	if p.Plan() == nil {
		return nil
	}
	state := handle.Get(p)
	return slices.Concat(state.Notes, state.Unfinished(), state.Census().JoinNotes())
}

// WriteTo saves p as --save does, for merge.Merger or `rowfold merge` to read.
func (p *Partial) WriteTo(w io.Writer) (int64, error) {
	state := handle.Get(p)
	if err := state.Check(); err != nil {
		return 0, err
	}
	if err := state.CheckRecorded(); err != nil {
		return 0, err
	}
	return saved.Write(w, saved.Header[Recipe]{Recipe: p.plan.Recipe().toSave(), Origin: state.Origin}, state.ToKeep().Encode)
}

func (r Recipe) toSave() Recipe {
	r.On, r.JoinText = "", nil                    // the Table stands for them
	r.AllowAbsent = r.AllowAbsent && r.Name != "" // merge has a flag for it, but not for each of several queries
	for i, part := range r.Parts {
		r.Parts[i] = part.toSave()
	}
	return r
}

// Spilled is how many bytes p, and the results that were finished from it, have written to disk.
func (p *Partial) Spilled() int64 {
	if p.Plan() == nil {
		return 0
	}
	return handle.Get(p).Spilled()
}

// Close gives back any space on disk that the groups take. Otherwise the garbage collector does.
func (p *Partial) Close() {
	if p.Plan() != nil {
		handle.Get(p).Close()
	}
}

// folded is the [partial.Groups] that one folder encoded.
type folded struct {
	prelude blocks.Prelude
	census  census
	blocks  []byte
}

// takeFolded returns the Partial of what a folder has, in rows that were read so.
func (p *Plan) takeFolded(folder partial.Folder, reading source.Reading) *Partial {
	taken, r := p.NewPartial(), wire.NewReader(folder.Encode(nil))
	groups := &folded{prelude: blocks.ReadPrelude(r), census: p.run.newCensus()}
	groups.prelude.Inputs = 1 // an empty range holds its input's place too
	groups.census.Note(reading)
	groups.census.Merge(r)
	groups.blocks, handle.Get(taken).Groups = r.Rest(), groups
	return taken
}

func (f *folded) Census() partial.Census { return f.census }
func (f *folded) Spilled() int64         { return 0 }
func (f *folded) Close()                 {}

func (f *folded) Only(query int) partial.Groups {
	parts, _ := blocks.ByQuery(f.blocks, len(f.census.Queries)) // a folder wrote them
	return &folded{f.prelude, f.census.only(query), parts[query]}
}

func (f *folded) Encode(write func([]byte) error) error {
	if err := write(f.census.Append(f.prelude.Append(nil))); err != nil {
		return err
	}
	return write(f.blocks)
}
