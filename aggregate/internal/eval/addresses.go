package eval

import (
	"fmt"
	"net/netip"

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
