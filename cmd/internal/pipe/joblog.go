package pipe

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"github.com/rowfold/rowfold/worker/pool"
)

// A jobLog gets a line as each attempt ends, so it can be followed, and is there
// after a failure.
type jobLog struct{ file *os.File }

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

func createJobLog(job Job) (*jobLog, error) {
	if old, err := os.Stat(job.JobLog); err == nil && isInput(job, old) {
		return nil, fmt.Errorf("%w: the job log %s is the input: give it another name", pool.ErrSettings, job.JobLog)
	}
	f, err := os.OpenFile(job.JobLog, os.O_WRONLY|os.O_CREATE|os.O_TRUNC|os.O_APPEND, 0o666)
	if err != nil {
		return nil, logError(err)
	}
	return &jobLog{f}, nil
}

func isInput(job Job, file fs.FileInfo) bool {
	var input fs.FileInfo
	if job.Input != "-" {
		input, _ = os.Stat(job.Input)
	} else if stdin, ok := job.Stdin.(*os.File); ok {
		input, _ = stdin.Stat()
	}
	return os.SameFile(input, file) && file.Mode()&fs.ModeCharDevice == 0
}

// record does nothing if l is nil.
func (l *jobLog) record(a pool.Attempt[*task]) error {
	if l == nil {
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
	return logError(json.NewEncoder(l.file).Encode(rec))
}

func (l *jobLog) close() error { return logError(l.file.Close()) }

func logError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write the job log: %w", err)
}
