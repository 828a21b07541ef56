package report

import (
	"cmp"
	"encoding/json"
	"io"
	"slices"
	"time"

	"github.com/rowfold/rowfold/merge/render"
)

// An event is one record of the Chrome trace format. Times are in microseconds.
type event struct {
	Name     string    `json:"name"`
	Category string    `json:"cat,omitempty"`
	Phase    string    `json:"ph"`
	Time     float64   `json:"ts"`
	Duration *float64  `json:"dur,omitempty"`
	Process  int       `json:"pid"`
	Thread   int       `json:"tid"`
	Args     eventArgs `json:"args,omitzero"`
}

type eventArgs struct {
	Name    string `json:"name,omitempty"`
	PID     int    `json:"pid,omitempty"`
	Attempt int    `json:"attempt,omitempty"`
	Death   string `json:"death,omitempty"`
}

// The phases that a trace uses.
const (
	metadata = "M"
	complete = "X"
	instant  = "i"
)

// WriteTrace writes every span of a run in the Chrome trace format, which
// Perfetto opens. The run is shown as one process and each lane as a thread,
// so that a worker and its replacement share a track.
func WriteTrace(w io.Writer, run Run) error {
	const process = 1
	events := []event{{Name: "process_name", Phase: metadata, Process: process, Args: eventArgs{Name: render.Escape(run.Title)}}}
	spans := slices.SortedStableFunc(slices.Values(run.Spans), func(a, b Span) int {
		return cmp.Or(cmp.Compare(a.Lane, b.Lane), cmp.Compare(a.Start, b.Start))
	})
	firstThread := process        // of the current lane
	var busyUntil []time.Duration // for each of its threads
	for i, s := range spans {
		if i > 0 && s.Lane != spans[i-1].Lane {
			firstThread, busyUntil = firstThread+len(busyUntil), nil
		}
		// The format forbids a thread's spans to cross, so an overlap takes another thread.
		free := slices.IndexFunc(busyUntil, func(end time.Duration) bool { return end <= s.Start })
		if free < 0 {
			free, busyUntil = len(busyUntil), append(busyUntil, 0)
			events = append(events, event{
				Name: "thread_name", Phase: metadata, Process: process, Thread: firstThread + free,
				Args: eventArgs{Name: laneName(s.Lane)},
			})
		}
		busyUntil[free] = s.End

		e := event{
			Name: render.Escape(s.Name), Category: s.outcome().String(), Phase: complete,
			Time: microseconds(s.Start), Duration: new(microseconds(max(s.End-s.Start, 0))),
			Process: process, Thread: firstThread + free,
			Args: eventArgs{PID: s.PID, Attempt: s.Attempt, Death: render.Escape(s.Death)},
		}
		events = append(events, e)
		if s.outcome() == died {
			e.Name, e.Phase, e.Time, e.Duration = "died", instant, microseconds(s.End), nil
			events = append(events, e)
		}
	}
	return json.NewEncoder(w).Encode(struct {
		Events []event `json:"traceEvents"`
	}{events})
}

func microseconds(d time.Duration) float64 { return float64(d) / float64(time.Microsecond) }
