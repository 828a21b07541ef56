package blocks

import "github.com/rowfold/rowfold/internal/times"

// A Derivation is a way to work out a slot from other groups than its own.
type Derivation uint8

// The derivations. A slot that needs only its own group has none, which is zero.
const (
	// Sum adds up a term over all the groups, or over those with the same --per keys.
	Sum Derivation = iota + 1
	// Running adds up a term over the buckets so far, among the groups with the same other keys.
	Running
	// Earlier is another slot in an earlier bucket, for the same other keys.
	Earlier
)

// A Derived slot is one that a Finisher leaves missing, for merging to fill in.
type Derived struct {
	Slot int
	How  Derivation

	// For Earlier:
	From    int         // the slot to read
	FromHow Derivation  // of that slot, which is never Earlier
	Lags    []times.Lag // the steps back to the bucket, to be taken in order
}
