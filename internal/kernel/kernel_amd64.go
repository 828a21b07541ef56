//go:build !purego

package kernel

import "github.com/klauspost/cpuid/v2"

func fastest() Kernel {
	cpu := &cpuid.CPU
	switch {
	case !cpu.Supports(cpuid.AVX2, cpuid.BMI1, cpuid.BMI2, cpuid.POPCNT, cpuid.LZCNT, cpuid.AESNI, cpuid.CLMUL):
		return Portable
	case !cpu.Supports(cpuid.AVX512F, cpuid.AVX512BW, cpuid.AVX512CD, cpuid.AVX512DQ, cpuid.AVX512VL,
		cpuid.AVX512VBMI, cpuid.AVX512VBMI2, cpuid.VAES):
		return AVX2
	}
	return AVX512
}
