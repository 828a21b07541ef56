package pool

import (
	"io"
	"os"
)

// Here a child has neither timer slack nor raw system calls with which to quieten the runtime.

func loosenTimers() (restore func()) { return func() {} }

func awaitTask() {}

func newReplyPipe() io.Writer { return os.NewFile(replyFD, "replies") }
