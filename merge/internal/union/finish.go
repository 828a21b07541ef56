package union

import "github.com/rowfold/rowfold/merge/internal/shape"

// Finish shapes and sorts the groups, and leaves them as they are.
func (u *Union) Finish(o shape.Options) (*shape.Rows, error) {
	s := u.snapshot()
	return shape.Shape(s.Snapshot, s.read, s.inputs <= 1, o)
}
