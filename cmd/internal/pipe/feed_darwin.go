package pipe

import "os"

// widen does nothing: the system sizes pipes by itself.
func widen(*os.File, int) {}

func send(pipe, from *os.File, offset, length int64) error {
	return copyRange(pipe, from, offset, length)
}
