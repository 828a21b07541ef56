package pipe

import (
	"encoding/json"
	"time"

	"golang.org/x/sys/unix"

	"github.com/rowfold/rowfold/worker/pool"
)

// A record is a line of the job log.
type record struct {
	Range       int       `json:"range"`
	Offset      int64     `json:"offset"`
	Length      int64     `json:"length"`
	Attempt     int       `json:"attempt"`
	Worker      int       `json:"worker"`
	PID         int       `json:"pid"`
	Start       time.Time `json:"start"`
	End         time.Time `json:"end"`
	OK          bool      `json:"ok"`
	Exit        *int      `json:"exit"`
	Signal      string    `json:"signal,omitempty"`
	Error       string    `json:"error,omitempty"`
	StdoutBytes int64     `json:"stdout_bytes"`
	Stderr      string    `json:"stderr"`
}

// logAttempt adds a line to the job log, if there is one.
func (r *run) logAttempt(a pool.Attempt[*task]) error {
	if r.JobLog == nil {
		return nil
	}
	t := a.Task
	rec := record{
		Range: t.number, Offset: t.Start, Length: t.End - t.Start,
		Attempt: a.Number, Worker: a.Worker, PID: a.PID, Start: a.Start, End: a.End,
		OK: a.Err == nil, Signal: unix.SignalName(a.Signal), StdoutBytes: t.output.size, Stderr: string(a.Stderr),
	}
	if a.Signal == 0 {
		rec.Exit = &a.ExitStatus
	}
	if a.Err != nil {
		rec.Error = a.Err.Error()
	}
	return json.NewEncoder(r.JobLog).Encode(rec)
}
