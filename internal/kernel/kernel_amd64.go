//go:build !purego

package kernel

import "github.com/klauspost/cpuid/v2"

// HasVBMI says whether AVX-512 can also permute and compress single bytes. Skylake
// and Cascade Lake cannot, and there the few loops that do so take their AVX2 form.
var HasVBMI = cpuid.CPU.Supports(cpuid.AVX512VBMI, cpuid.AVX512VBMI2)

// vectorKernels asks for the extensions that the assembly's "Requires" lines name.
func vectorKernels() []Kernel {
	switch cpu := &cpuid.CPU; {
	case !cpu.Supports(cpuid.AVX2, cpuid.BMI1, cpuid.POPCNT):
		return nil
	case !cpu.Supports(cpuid.AVX512F, cpuid.AVX512BW, cpuid.AVX512CD, cpuid.AVX512VL):
		return []Kernel{AVX2}
	}
	return []Kernel{AVX2, AVX512}
}
