package aggregate

import (
	"cmp"
	"crypto/rand"
	"io"

	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/handle"
	"github.com/rowfold/rowfold/internal/identity"
	"github.com/rowfold/rowfold/internal/partial"
	"github.com/rowfold/rowfold/internal/saved"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/reader"
)

// Fold runs a query on one whole text, which may be compressed, and whose format it finds.
// The name is for messages and for the field _file. The first bad row gives a [*RowError].
func Fold(q Query, name string, text []byte) (*Partial, error) {
	return foldSource(q, reader.FromBytes(name, text, reader.Options{}))
}

// FoldReader is [Fold] for all that r gives, which may be of any length. It uses one core,
// and keeps the groups in memory. Where a late row refutes what the first ones suggested,
// Fold reads its text again, but FoldReader fails, as the command does on a pipe. Its errors
// name the command's flags, each of which is a field of o.
func FoldReader(q Query, name string, r io.Reader, o reader.Options) (*Partial, error) {
	if err := cmp.Or(reader.Validate(o), q.LoadJoin(o)); err != nil {
		return nil, err
	}
	return foldSource(q, reader.FromReader(name, r, o))
}

func foldSource(q Query, s *reader.Source) (*Partial, error) {
	defer s.Close()
	var plan *Plan // a second attempt has the first's, and so its time and its joined table
	return partial.Drive(func(known []content.Set) (*Partial, error) {
		in, err := s.Open()
		if err != nil {
			return nil, err
		}
		defer in.Close()
		if plan == nil {
			if plan, err = Compile(q, in); err != nil {
				return nil, err
			}
		}
		f, err := plan.newFolder(handle.Get(in), known)
		if err != nil {
			return nil, err
		}
		return f.foldAll()
	}, func() bool { return handle.Get(s).Size() >= 0 })
}

// foldAll folds every range of the input, on this goroutine.
func (f *Folder) foldAll() (*Partial, error) {
	about := f.input.About()
	rangeSize := max(about.Size, 1<<20) // a stream's block stays in the cache
	var all partial.Findings
	f.input.Sample()
	end, err := f.input.Walk(rangeSize, func(r source.Range, from source.Boundary) (source.Boundary, error) {
		end, findings, err := f.fold(r, from)
		all.Add(findings)
		return end, err
	})
	if err != nil {
		return nil, err
	}
	record, err := f.input.Record(end, identity.Fingerprint{})
	if err != nil {
		return nil, err
	}
	p := f.take(saved.CountedInput{Name: about.Name, ID: rand.Text(), Reading: f.reading.String(), Content: record}, all)
	if err := partial.Conclude(handle.Get(p).Census(), about.Name, false); err != nil {
		return nil, err
	}
	return p, nil
}
