package union

import (
	"github.com/rowfold/rowfold/merge/internal/shape"
	"github.com/rowfold/rowfold/merge/internal/template"
)

// Finish shapes and sorts the groups, and leaves them as they are.
func (u *Union) Finish(o shape.Options) (*shape.Rows, error) {
	s := u.snapshot()
	groups, release, err := template.Regroup(s.Snapshot)
	defer release()
	if err != nil {
		return nil, err
	}
	return shape.Shape(groups, s.read, s.inputs <= 1, o)
}
