package pool

import (
	"io"
	"os"
)

// Here a child has no raw system calls with which to spare the runtime its watch over them.

func awaitTask() {}

func newReplyPipe() io.Writer { return os.NewFile(replyFD, "replies") }
