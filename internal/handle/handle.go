// Package handle keeps the public API small. The four stages need more of each other
// than users do, so a public type such as reader.Input embeds an [Of] under a private
// name. The wider interface in it is then open to this module, and to no other.
package handle

// Of holds what is behind a public type.
type Of[T any] struct{ inner T }

func (h *Of[T]) place() *T { return &h.inner }

// A holder is a pointer to a type that embeds Of.
type holder[T any] interface{ place() *T }

// Get returns what is behind h, which is zero if h is nil.
func Get[H, T any, P interface {
	*H
	holder[T]
}](h P) (inner T) {
	if h != nil {
		inner = *h.place()
	}
	return inner
}

// Set puts inner behind h.
func Set[T any](h holder[T], inner T) { *h.place() = inner }

// New returns a public value with inner behind it.
func New[H, T any, P interface {
	*H
	holder[T]
}](inner T) *H {
	h := P(new(H))
	Set(h, inner)
	return h
}
