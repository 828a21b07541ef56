//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

// HasVBMI says whether AVX-512 can also permute and compress single bytes. Skylake
// and Cascade Lake cannot, and there the few loops that do so take their AVX2 form.
var HasVBMI = cpu.X86.HasAVX512VBMI && cpu.X86.HasAVX512VBMI2

// vectorKernels asks for the extensions that the assembly's "Requires" lines name.
func vectorKernels() []Kernel {
	switch x := &cpu.X86; {
	case !x.HasAVX2 || !x.HasBMI1 || !x.HasBMI2 || !x.HasPOPCNT:
		return nil
	case !x.HasAVX512F || !x.HasAVX512BW || !x.HasAVX512CD || !x.HasAVX512VL:
		return []Kernel{AVX2}
	}
	return []Kernel{AVX2, AVX512}
}
