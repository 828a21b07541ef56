//go:build !purego

package pairs

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/rowfold/rowfold/internal/kernel"
)

func TestKernelsReadAsPortableWithoutVBMI(t *testing.T) {
	had := kernel.HasVBMI
	t.Cleanup(func() { kernel.HasVBMI = had })
	kernel.HasVBMI = false
	rapid.Check(t, checkKernels)
}
