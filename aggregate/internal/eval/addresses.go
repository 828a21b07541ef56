package eval

import (
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"sync"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/token"
	"github.com/rowfold/rowfold/internal/value"
)

// readAddress reads a row's cell of e, unless it is missing or makes the row bad.
func (p *Program) readAddress(row int, e *syntax.Expr, cell []byte) (address netip.Addr, ok bool) {
	if decimal.IsMissing(cell) {
		return address, false
	}
	address, ok = value.ParseAddress(cell)
	if !ok {
		p.fault(row, e, fmt.Errorf("%s is not an IP address", token.Quote(cell)))
	}
	return address, ok
}

// subnet keeps so many bits of an address. A third argument gives the number for IPv6.
func (p *Program) subnet(e *syntax.Expr) Texts {
	bits4, bits6 := p.wholeSetting(e.Args[1], 0, 128), p.wholeSetting(e.Args[len(e.Args)-1], 0, 128)
	return rewrite(p, p.Texts(e.Args[0]), func(dst []byte, cells *batch.Column, row int) []byte {
		address, ok := p.readAddress(row, e.Args[0], cells.Cell(row))
		if !ok {
			return dst
		}
		bits := bits6
		if address.Is4() {
			bits = min(bits4, address.BitLen())
		}
		return netip.PrefixFrom(address, bits).Masked().AppendTo(dst)
	})
}

// nearlyNetwork matches other ways of writing many addresses: 10/8, 10.0.0.*, a mask, a range or a list.
var nearlyNetwork = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^ ?\d{1,3}(\.\d{1,3})*(\.|\.?[*%]|(\.[*%xX])+|[/,; -][\d./,; :a-fA-F-]*)$|^[\da-fA-F]*:[\da-fA-F:]*(\*|/\d+[,; ].*)$`)
})

// hasAddress gives no verdict unless a cell is in one of the set's networks, or might be meant to be.
func (s *quotedSet) hasAddress(cell []byte) verdict {
	address, isHost := value.ParseHost(cell)
	switch {
	case isHost && s.networks != nil && s.networks.Find(address) != 0:
		return verdict{truth: 1}
	case isHost && s.nearNetwork != "":
		return verdict{err: fmt.Errorf("'%s' is not a network: write it as '192.0.2.0/24' is, and several as in ('10.0.0.0/8', '192.0.2.0/24')", s.nearNetwork)}
	case isHost, s.networks == nil:
		return verdict{}
	case s.texts[string(cell)]:
		return verdict{truth: 1}
	}
	if network, ok := value.ParseNetwork(cell); ok && slices.Contains(s.blocks, network) {
		return verdict{truth: 1}
	}
	row, err := value.Locate(cell, s.networks.Find)
	if len(s.blocks) == 0 { // only a network has an inside
		err = nil
	}
	return verdict{truth(row != 0), err}
}

// eitherIsInside says whether one of two cells is a network that has the other.
func eitherIsInside(a, b []byte) (bool, error) {
	x, isX := value.ParseNetwork(a)
	y, isY := value.ParseNetwork(b)
	switch {
	case isX && isY && x.Bits() == y.Bits(): // they may be two hosts of one network
		return x == y && (isBare(a, x) || isBare(b, y)), nil
	case isX && (!isY || x.Bits() < y.Bits()):
		return value.Locate(b, x.Contains)
	case isY:
		return value.Locate(a, y.Contains)
	}
	return false, nil
}

// isBare says whether a cell that was read as a network names no host in it.
func isBare(cell []byte, network netip.Prefix) bool {
	address, _ := value.ParseAddress(cell[:slices.Index(cell, '/')])
	return address == network.Addr()
}
