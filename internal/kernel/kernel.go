// Package kernel names the instruction sets that rowfold's hot loops are
// written for, and says which of them this processor can run.
package kernel

import (
	"fmt"
	"slices"
	"strings"
)

// A Kernel is one implementation of the hot loops. All give the same results.
// Their numbers have no order: ask for a kernel by name.
type Kernel uint8

// The kernels. Auto stands for the fastest one available.
const (
	Auto Kernel = iota
	Portable
	AVX2
	AVX512
	NEON
)

var names = []string{Auto: "auto", Portable: "portable", AVX2: "avx2", AVX512: "avx512", NEON: "neon"}

// Names lists the names of all kernels, whether or not they can run here.
func Names() []string { return slices.Clone(names) }

func (k Kernel) String() string { return names[k] }

// MarshalText returns the kernel's name.
func (k Kernel) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// UnmarshalText sets k from a kernel's name.
func (k *Kernel) UnmarshalText(name []byte) error {
	i := slices.Index(names, strings.ToLower(string(name)))
	if i < 0 {
		return fmt.Errorf("unknown kernel %q: choose one of %s", name, strings.Join(names, ", "))
	}
	*k = Kernel(i)
	return nil
}

// Available lists the kernels that this processor and build can run. The first
// is Portable, and the last is the fastest.
func Available() []Kernel { return append([]Kernel{Portable}, vectorKernels()...) }

// Resolve turns Auto into a real kernel, and refuses one that cannot run here.
func (k Kernel) Resolve() (Kernel, error) {
	available := Available()
	fastest := available[len(available)-1]
	switch {
	case k == Auto:
		return fastest, nil
	case !slices.Contains(available, k):
		return Auto, fmt.Errorf("the %s kernel cannot run on this processor or build: the fastest here is %s", k, fastest)
	}
	return k, nil
}
