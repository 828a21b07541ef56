//go:build !amd64 || purego

package kernel

func fastest() Kernel { return Portable }
