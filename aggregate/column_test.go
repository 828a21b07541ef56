package aggregate_test

import (
	"testing"

	"github.com/rowfold/rowfold/aggregate"
)

func TestTraitsFollowTheFunction(t *testing.T) {
	for function, want := range map[string]aggregate.Traits{
		"": {}, "unknown": {}, "lower": {},
		"bucket":   {Bucket: true},
		"bin":      {Bin: true},
		"logbin":   {Bin: true, Logarithmic: true},
		"count":    {Counts: true, Adds: true},
		"distinct": {Counts: true},
		"share":    {Adds: true},
		"avg":      {Mean: true},
		"p99.9":    {Interpolates: true},
	} {
		if got := (aggregate.Column{Func: function}).Traits(); got != want {
			t.Errorf("%q: got %+v, want %+v", function, got, want)
		}
	}
}
