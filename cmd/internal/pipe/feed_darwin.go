package pipe

import "os"

func send(pipe, from *os.File, offset, length int64) error {
	return copyRange(pipe, from, offset, length)
}
