//go:build !purego

package kernel

// vectorKernels asks the processor nothing: the NEON kernel keeps to ARMv8.0,
// whose vector instructions Go itself requires.
func vectorKernels() []Kernel { return []Kernel{NEON} }
