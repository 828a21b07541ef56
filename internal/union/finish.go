package union

import "github.com/rowfold/rowfold/internal/shape"

// Finish checks a Partial, and shapes and sorts its groups. It leaves the Partial as it is.
func Finish(p Partial, o shape.Options) (*shape.Rows, error) {
	if err := o.Check(p.Plan().Result()); err != nil {
		return nil, err
	}
	if err := p.CheckReading(); err != nil {
		return nil, err
	}
	if err := p.CheckFields(); err != nil && !o.AllowAbsent {
		return nil, err
	}
	u, err := unionOf(p)
	if err != nil {
		return nil, err
	}
	s := u.snapshot()
	return shape.Shape(s.Snapshot, s.read, s.inputs <= 1, o)
}
