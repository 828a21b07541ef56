package kernel_test

import (
	"slices"
	"testing"

	"github.com/rowfold/rowfold/internal/kernel"
)

func TestOnlyAvailableKernelsResolve(t *testing.T) {
	available := kernel.Available()
	for _, name := range kernel.Names() {
		var k kernel.Kernel
		if err := k.UnmarshalText([]byte(name)); err != nil || k.String() != name {
			t.Fatalf("%q is read as %s: %v", name, k, err)
		}
		want := k
		if k == kernel.Auto {
			want = available[len(available)-1]
		}
		got, err := k.Resolve()
		if runs := slices.Contains(available, want); runs != (err == nil) || runs && got != want {
			t.Errorf("%s resolves to %s, %v, where %v are available", k, got, err, available)
		}
	}
}
