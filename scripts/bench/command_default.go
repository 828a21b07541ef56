//go:build !linux

package main

import (
	"context"
	"errors"
	"os/exec"
	"time"
)

// Away from Linux only wall time is measured.

func adoptOrphans() error { return nil }

func await(cmd *exec.Cmd, start time.Time) (usage, error) {
	err := cmd.Wait() // which also waits for orphans to close standard error
	wall := time.Since(start).Seconds()
	return usage{Wall: wall, Exit: wall}, err
}

func watchMemory(context.Context, int) memory { return memory{} }

func evict(string) error { return errors.New("a cold cache can only be measured on Linux") }
