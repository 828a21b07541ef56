//go:build !amd64 || purego

package scan

func prefetch(*byte) {}
