//go:build !linux

package main

import (
	"context"
	"time"
)

// Away from Linux memory is not measured, and the clock runs until orphans close standard error.

func adoptOrphans() error                    { return nil }
func awaitOrphans() time.Duration            { return 0 }
func watchMemory(context.Context, int) int64 { return 0 }
