package saved

import (
	"bytes"
	"errors"
	"io"

	"github.com/klauspost/compress/flate"

	"github.com/rowfold/rowfold/internal/exactjson"
	"github.com/rowfold/rowfold/internal/source"
)

// A state may list a year of objects, whose long keys differ in a few bytes. So a
// header holds the inputs that are objects apart, as JSON that is deflated.

// packObjects moves the objects out of the header's inputs.
func (h *Header[R]) packObjects() error {
	var objects, others []CountedInput
	for _, in := range h.Inputs {
		if source.IsObject(in.Name) && h.Live != nil {
			objects = append(objects, in)
		} else {
			others = append(others, in)
		}
	}
	if objects == nil {
		return nil
	}
	text, err := exactjson.Marshal(objects)
	if err != nil {
		return err
	}
	var packed bytes.Buffer
	w, _ := flate.NewWriter(&packed, flate.DefaultCompression) // the level is valid
	_, err = w.Write(text)
	err = errors.Join(err, w.Close())
	h.Inputs, h.Objects = others, packed.Bytes()
	return err
}

// unpackObjects puts them back.
func (h *Header[R]) unpackObjects() error {
	if h.Objects == nil {
		return nil
	}
	text, err := io.ReadAll(flate.NewReader(bytes.NewReader(h.Objects)))
	var objects []CountedInput
	if err == nil {
		err = exactjson.Unmarshal(text, &objects)
	}
	h.Inputs, h.Objects = append(h.Inputs, objects...), nil
	return err
}
