// Package fault holds the errors that tell callers of any stage what is to blame.
package fault

import (
	"errors"
	"strings"
)

// ErrQuery matches every error that the query is to blame for, and not the input.
var ErrQuery = errors.New("wrong query")

// Query marks an error as the query's, and leaves its message as it is. Nil stays nil.
func Query(err error) error {
	if err == nil {
		return nil
	}
	return queryError{err}
}

type queryError struct{ error }

func (e queryError) Unwrap() []error { return []error{e.error, ErrQuery} }

// ErrMemory reports groups that have outgrown the memory that they may take.
var ErrMemory = errors.New("the groups need more memory than they may take")

// A SettingError is a mistake in one of the several queries of a run.
type SettingError struct {
	Query string // its name
	Flag  string // the setting at fault, by its flag's name; empty if that is not known
	Err   error
}

func (e *SettingError) Error() string {
	return strings.TrimSpace("["+e.Query+"] "+e.Flag) + ": " + e.Err.Error()
}

func (e *SettingError) Unwrap() error { return e.Err }
