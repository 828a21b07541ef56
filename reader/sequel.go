package reader

import (
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/reader/internal/detect"
)

func (in *input) DetectSequel(needs source.Needs, s source.Sequel) (source.Reading, *source.Format, error) {
	r, err := detect.ReadSequel(in.preview(), in.options, needs, s)
	return r, r.Inheritance(), err
}
