package worker

import (
	"io"
	"testing"
)

func TestAnUnsavedJobCannotBeSaved(t *testing.T) {
	job := newJob(files(t, header+rows(0, 9))...)
	job.Unsaved = true
	partial, _, err := Collect(t.Context(), job)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := partial.WriteTo(io.Discard); err == nil {
		t.Error("it was saved with no record of its input")
	}
}
