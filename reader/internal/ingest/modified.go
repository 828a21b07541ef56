package ingest

import "time"

// Modified returns when the input last changed. It is zero for a pipe or a remote object.
func (in *Input) Modified() time.Time {
	if in.disk == nil || in.disk.remote != nil {
		return time.Time{}
	}
	return in.disk.info.ModTime()
}
