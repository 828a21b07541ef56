package identity

import (
	"bytes"
	"iter"
	"slices"
)

// An Index finds, among many texts, those that start as another does. The zero value is empty.
type Index[T comparable] struct {
	items []indexed[T] // sorted by lines, which puts the texts with a common start side by side
}

type indexed[T comparable] struct {
	lines []byte
	value T
}

// search returns the place of the first item that does not sort before lines.
func (x *Index[T]) search(lines []byte) int {
	i, _ := slices.BinarySearchFunc(x.items, lines, func(item indexed[T], lines []byte) int {
		return bytes.Compare(item.lines, lines)
	})
	return i
}

// Add files a value under a fingerprint.
func (x *Index[T]) Add(f Fingerprint, value T) {
	x.items = slices.Insert(x.items, x.search(f.Lines), indexed[T]{f.Lines, value})
}

// AddAll is Add for many values, which it sorts so that few items must move.
func (x *Index[T]) AddAll(values []T, fingerprint func(T) Fingerprint) {
	slices.SortStableFunc(values, func(a, b T) int { return bytes.Compare(fingerprint(a).Lines, fingerprint(b).Lines) })
	for _, value := range values {
		x.Add(fingerprint(value), value)
	}
}

// StartingAlike yields the values of the texts whose first lines are f's, as far as both go.
func (x *Index[T]) StartingAlike(f Fingerprint) iter.Seq[T] {
	return func(yield func(T) bool) {
		for size := 0; size <= len(f.Lines); size += digestSize {
			start, matches := f.Lines[:size], bytes.Equal
			if size == len(f.Lines) {
				matches = bytes.HasPrefix
			}
			for _, item := range x.items[x.search(start):] {
				if !matches(item.lines, start) {
					break
				}
				if !yield(item.value) {
					return
				}
			}
		}
	}
}

// IsEmpty says whether the index has no text.
func (x *Index[T]) IsEmpty() bool { return len(x.items) == 0 }
