package shard

import (
	"fmt"
	"path/filepath"
)

// InputID returns the saved.CountedInput.ID of one version of an input.
func InputID(name string, size int64, version string) string {
	return Digest(fmt.Appendf(nil, "%q %d %q", filepath.Base(name), size, version))
}
