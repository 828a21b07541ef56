package value

import (
	"bytes"
	"net/netip"
	"unsafe"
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
