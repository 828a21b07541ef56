package worker

import (
	"errors"
	"io"
	"testing"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/merge"
	"github.com/rowfold/rowfold/reader"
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

func TestOnlyARecordedResultGoesOn(t *testing.T) {
	job := newJob(files(t, header+rows(0, 9))...)
	recorded, _, err := Collect(t.Context(), job)
	must(err)
	job.Unsaved = true
	unsaved, _, err := Collect(t.Context(), job)
	must(err)
	for _, pair := range [][2]*aggregate.Partial{{unsaved, unsaved}, {unsaved, recorded}, {recorded, unsaved}} {
		var m merge.Merger
		if must(m.Add(pair[0])); m.Add(pair[1]) == nil {
			t.Error("one file was merged twice")
		}
	}

	in, err := reader.Open(job.Inputs[0], job.Read)
	must(err)
	defer in.Close()
	folder, err := recorded.Plan().NewFolder(in)
	must(err)
	starts := []*aggregate.Partial{unsaved}
	for r, err := range in.Ranges(40) {
		must(err)
		part, err := folder.Fold(r)
		must(err)
		starts = append(starts, part)
	}
	for i, from := range starts {
		if _, _, err := Resume(t.Context(), job, Live{From: from}); !errors.Is(err, ErrResume) {
			t.Errorf("result %d was resumed: %v", i, err)
		}
	}
}
