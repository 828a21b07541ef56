package eval

import (
	"bytes"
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
	if network, ok := value.ParseNetwork(cell); ok {
		return s.hasNetwork(cell, network)
	}
	if len(s.blocks) > 0 && value.HoldsAddress(cell) {
		return verdict{err: fmt.Errorf("%s is not one IP address: take that out of it, as split(x, ',', 1) or extract(x, '\\d+\\.\\d+\\.\\d+\\.\\d+') does", token.Quote(cell))}
	}
	return verdict{}
}

// hasNetwork judges a cell that has a length. 10.0.0.5/32 and 10.0.0.5/24 are one host's address. But
// 10.2.0.0/16 is inside 10.0.0.0/8 without being equal to it, and either may be what is asked.
func (s *quotedSet) hasNetwork(cell []byte, network netip.Prefix) verdict {
	address, _ := value.ParseAddress(cell[:bytes.IndexByte(cell, '/')])
	isInside := s.networks.Find(address) != 0
	if !isInside || network.IsSingleIP() || address != network.Addr() {
		return verdict{truth: truth(isInside)}
	}
	if slices.Contains(s.blocks, network) {
		return verdict{truth: 1}
	}
	for _, block := range s.blocks {
		if block.Contains(address) && block.Bits() < network.Bits() {
			return verdict{err: fmt.Errorf("%s is inside '%s' without being equal to it: test an address, such as split(x, '/', 1), or the spelling with ~", token.Quote(cell), block)}
		}
	}
	return verdict{}
}
