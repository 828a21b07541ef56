package spill

import (
	"bytes"
	"math"
	"math/bits"

	"github.com/rowfold/rowfold/internal/scan"
)

// A tournament merges cursors with a tree of losers. Each node keeps the record that lost
// there, so the winner's successor plays only those on its own way to the root.
type tournament struct {
	cursors []*Cursor // nil once one has ended
	nodes   []player  // the first is the winner, and node i is above 2i and 2i+1
	shared  int       // bytes that all the keys start with
	err     error
}

// A player is a cursor's record, with 16 bytes of its key at hand, as they settle most matches.
type player struct {
	high, low uint64
	cursor    uint64
}

// newTournament takes at least one cursor. Each is on a record, or is nil.
func newTournament(cursors []*Cursor, shared int) *tournament {
	t := &tournament{cursors: cursors, nodes: make([]player, len(cursors)), shared: shared}
	t.nodes[0] = t.playBelow(1)
	return t
}

// playBelow fills in a node and those below it, and returns their winner. The cursors follow the last node.
func (t *tournament) playBelow(node int) player {
	if node >= len(t.nodes) {
		return t.playerOf(uint64(node - len(t.nodes)))
	}
	winner, loser := t.playBelow(2*node), t.playBelow(2*node+1)
	if t.beats(loser.cursor, winner.cursor) {
		winner, loser = loser, winner
	}
	t.nodes[node] = loser
	return winner
}

func (t *tournament) playerOf(cursor uint64) player {
	c := t.cursors[cursor]
	if c == nil {
		return player{math.MaxUint64, math.MaxUint64, cursor}
	}
	return player{word(c.Key, t.shared), word(c.Key, t.shared+8), cursor}
}

// beats compares the whole keys of two cursors.
func (t *tournament) beats(a, b uint64) bool {
	return t.cursors[a] != nil && (t.cursors[b] == nil || bytes.Compare(t.cursors[a].Key, t.cursors[b].Key) < 0)
}

// least returns the cursor with the least key, or nil if all have ended or one has failed.
func (t *tournament) least() *Cursor {
	if t.err != nil {
		return nil
	}
	return t.cursors[t.nodes[0].cursor]
}

// advance moves the least cursor to its next record.
func (t *tournament) advance() {
	const ahead = 192 // bytes: there are more runs than the processor can follow by itself
	cursor := t.nodes[0].cursor
	if c := t.cursors[cursor]; c.Next() {
		scan.Prefetch(c.rest, ahead)
	} else {
		t.cursors[cursor], t.err = nil, c.Err
	}
	p, node := t.playerOf(cursor), (int(cursor)+len(t.nodes))/2
	for {
		if p, node = climb(t.nodes, p, node); node == 0 {
			break
		}
		if t.beats(t.nodes[node].cursor, p.cursor) {
			p, t.nodes[node] = t.nodes[node], p
		}
		node /= 2
	}
	t.nodes[0] = p
}

// climb plays from a node upwards, and stops at a tie or past the root. Who wins is
// unpredictable, so the two change places without a branch.
//
//go:noinline
func climb(nodes []player, p player, node int) (winner player, stop int) {
	for ; node > 0; node >>= 1 {
		other := &nodes[node]
		high, low := other.high^p.high, other.low^p.low
		if high|low == 0 {
			break
		}
		_, borrow := bits.Sub64(other.low, p.low, 0)
		_, borrow = bits.Sub64(other.high, p.high, borrow)
		swap := -borrow // all ones if the other wins
		high, low, cursor := high&swap, low&swap, (other.cursor^p.cursor)&swap
		other.high, other.low, other.cursor = other.high^high, other.low^low, other.cursor^cursor
		p = player{p.high ^ high, p.low ^ low, p.cursor ^ cursor}
	}
	return p, node
}
