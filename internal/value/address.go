package value

import (
	"bytes"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/rowfold/rowfold/internal/token"
)

// view saves a copy for the parsers of netip, of whose results no string is kept.
func view(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }

// ParseAddress reads an IP address. An IPv4 address is the same when it is written
// as IPv6, which servers that listen on both do.
func ParseAddress(text []byte) (address netip.Addr, ok bool) {
	address, err := netip.ParseAddr(view(text))
	return address.Unmap().WithZone(""), err == nil
}

// ParseHost is ParseAddress, but also takes an address with a port, such as 192.0.2.1:80 or [::1]:80.
func ParseHost(text []byte) (address netip.Addr, ok bool) {
	if bytes.Count(text, []byte(":")) != 1 && !bytes.HasPrefix(text, []byte("[")) {
		return ParseAddress(text)
	}
	withPort, err := netip.ParseAddrPort(string(text))
	return withPort.Addr().Unmap().WithZone(""), err == nil
}

// ParseNetwork reads a network such as 10.0.0.0/8. Bits past its length are dropped.
func ParseNetwork(text []byte) (network netip.Prefix, ok bool) {
	const mappedBits = 96 // that come before an IPv4 address written as IPv6
	if bytes.IndexByte(text, '/') < len("::") || !bytes.ContainsAny(text[:min(len(text), len("fe80:"))], ".:") {
		return network, false
	}
	network, err := netip.ParsePrefix(view(text))
	if network.Addr().Is4In6() && network.Bits() >= mappedBits {
		network = netip.PrefixFrom(network.Addr().Unmap(), network.Bits()-mappedBits)
	}
	return network.Masked(), err == nil
}

// ReadKey is Read for sorting, where an address may have a port or the length of a network after it.
func (r *Reader) ReadKey(text []byte) {
	if r.Read(text); r.Kind != Text || IsWord(text) {
		r.Suffix = 0
		return
	}
	cut := bytes.LastIndexAny(text, ":/")
	if suffix, err := strconv.ParseUint(view(text[cut+1:]), 10, 16); err == nil && cut > 0 {
		var ok bool
		r.Address, ok = ParseAddress(bytes.Trim(text[:cut], "[]"))
		r.Suffix = uint16(suffix)
		r.found(Address, ok)
	}
}

// Locate has find seek a cell's address among some networks, and gives zero if the cell has none.
// The address may have a port or, as in 10.0.0.5/24, the length of its network. It is an error if the
// cell holds more than an address, or is itself a network and is found, as "inside" and "equal" then differ.
func Locate[T comparable](cell []byte, find func(netip.Addr) T) (found T, err error) {
	if address, ok := ParseHost(cell); ok {
		return find(address), nil
	}
	var none T
	if network, ok := ParseNetwork(cell); ok {
		address, _ := ParseAddress(cell[:bytes.IndexByte(cell, '/')])
		if found = find(address); found == none || network.IsSingleIP() || address != network.Addr() {
			return found, nil
		}
		return none, fmt.Errorf("%s is a network that starts inside another without being equal to it: take an address, such as split(x, '/', 1), or test the spelling with ~", token.Quote(cell))
	}
	if holdsAddress(cell) {
		return none, fmt.Errorf(`%s is not one IP address: take that out of it, as trim(x), split(x, ',', 1) or extract(x, '\d+\.\d+\.\d+\.\d+') does`, token.Quote(cell))
	}
	return none, nil
}

// holdsAddress says whether an address is some part of text, as of a list, a URL or tcpdump's 192.0.2.1.443.
func holdsAddress(text []byte) bool {
	if bytes.Count(text, []byte(".")) >= 3 && dottedQuad().Match(text) {
		return true
	}
	if bytes.Count(text, []byte(":")) < 2 {
		return false
	}
	return slices.ContainsFunc(bytes.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" ,;[]/.", r) }), func(part []byte) bool {
		_, ok := ParseAddress(part)
		return ok
	})
}

var dottedQuad = pattern(`(?:^|[^\w.-])\d{1,3}(?:\.\d{1,3}){3}\b`)
