package main

import "testing"

func TestSplitAndMergedLabelsAreWrong(t *testing.T) {
	cells := []cell{{"a", "right", 6}, {"b", "split", 5}, {"c", "split", 1}, {"d", "merged", 3}, {"d", "merged too", 1}}
	if got := groupingAccuracy(cells); got != 6.0/16 {
		t.Errorf("got %v, want 6/16", got)
	}
}
