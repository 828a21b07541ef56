package saved

import (
	"fmt"
	"math"
	"slices"
	"sort"
)

// Ranges tells which parts of an input are in a result that does not have them all. It is never changed.
type Ranges struct {
	Place int64  `json:"place"` // of the input in the result, from 0
	Spans []Span `json:"spans"` // in order, and with a gap after each
}

// A Span is the offsets of some text's start and end. That of the first rows
// starts at 0, whatever is above them, and that of the last ends at [ToEnd].
type Span [2]int64

// ToEnd stands for the end of an input, which is not known until a stream has been read.
const ToEnd = math.MaxInt64

// String words the span for a message.
func (s Span) String() string {
	if s[1] == ToEnd {
		return fmt.Sprintf("the text from byte %d on", s[0])
	}
	return fmt.Sprintf("the text from byte %d to %d", s[0], s[1])
}

// Plus returns r with the spans of other too, or nil if that is the whole input.
func (r *Ranges) Plus(other *Ranges) (*Ranges, error) {
	spans := slices.Clone(r.Spans)
	for _, s := range other.Spans {
		from := sort.Search(len(spans), func(i int) bool { return spans[i][1] > s[0] })
		if from < len(spans) && spans[from][0] < s[1] {
			return nil, fmt.Errorf("%s %w", Span{max(s[0], spans[from][0]), min(s[1], spans[from][1])}, ErrTwice)
		}
		to := from
		if to < len(spans) && spans[to][0] == s[1] {
			s[1], to = spans[to][1], to+1
		}
		if from > 0 && spans[from-1][1] == s[0] {
			s[0], from = spans[from-1][0], from-1
		}
		spans = slices.Replace(spans, from, to, s)
	}
	if slices.Contains(spans, Span{0, ToEnd}) {
		return nil, nil
	}
	return &Ranges{r.Place, spans}, nil
}

// HasEnd says whether the last rows are among the ranges.
func (r *Ranges) HasEnd() bool {
	return slices.ContainsFunc(r.Spans, func(s Span) bool { return s[1] == ToEnd })
}

// CheckRanges returns an error if some of an input's ranges are in the result, and others are not.
func (o *Origin) CheckRanges() error {
	for _, in := range o.Inputs {
		if in.Ranges == nil {
			continue
		}
		gap := Span{0, ToEnd}
		for _, s := range in.Ranges.Spans {
			if s[0] > gap[0] {
				gap[1] = s[0]
				break
			}
			gap[0] = s[1]
		}
		return fmt.Errorf("%s: a range is missing: %s has not been merged", in.Name, gap)
	}
	return nil
}
