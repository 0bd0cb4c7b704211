package limit

import (
	"bytes"
	"fmt"
	"net/netip"
	"slices"
	"strings"
)

// Ranges is a set of addresses and CIDR ranges. The zero value is empty.
type Ranges struct {
	prefixes map[netip.Prefix]bool
	lengths  []int
}

// ParseRange reads an address, or a range such as 203.0.113.0/24 or 2001:db8::/32.
func ParseRange(text string) (netip.Prefix, error) {
	text = strings.TrimSpace(text)
	prefix, err := netip.ParsePrefix(text)
	if address, notBare := netip.ParseAddr(text); notBare == nil {
		prefix, err = address.Prefix(address.BitLen())
	}
	if err != nil {
		return prefix, fmt.Errorf("%.60q is neither an IP address nor a range such as 203.0.113.0/24 or 2001:db8::/32", text)
	}
	const mappedBits = 96
	if prefix.Addr().Is4In6() && prefix.Bits() >= mappedBits {
		prefix = netip.PrefixFrom(prefix.Addr().Unmap(), prefix.Bits()-mappedBits)
	}
	return prefix.Masked(), nil
}

// ParseRanges reads a list of what ParseRange does.
func ParseRanges(texts []string) (Ranges, error) {
	r := Ranges{prefixes: make(map[netip.Prefix]bool, len(texts))}
	for _, text := range texts {
		prefix, err := ParseRange(text)
		if err != nil {
			return Ranges{}, err
		}
		if r.prefixes[prefix] = true; !slices.Contains(r.lengths, prefix.Bits()) {
			r.lengths = append(r.lengths, prefix.Bits())
		}
	}
	return r, nil
}

// Contains costs one look-up for each distinct prefix length, however long the list is.
func (r Ranges) Contains(address netip.Addr) bool {
	for _, length := range r.lengths {
		if prefix, err := address.Prefix(length); err == nil && r.prefixes[prefix] {
			return true
		}
	}
	return false
}

// Client finds who is calling, given the peer and the X-Forwarded-For headers. Each proxy appends the
// address that it saw, so the walk goes from the right and ends at the first that is not in r: all
// that stands left of it is that client's own invention.
func (r Ranges) Client(peer netip.Addr, forwarded [][]byte) netip.Addr {
	client := peer.Unmap().WithZone("")
	for _, header := range slices.Backward(forwarded) {
		for len(header) > 0 && r.Contains(client) {
			comma := bytes.LastIndexByte(header, ',')
			hop := string(bytes.TrimSpace(header[comma+1:]))
			header = header[:max(comma, 0)]
			address, err := netip.ParseAddr(hop)
			if err != nil {
				withPort, err := netip.ParseAddrPort(hop)
				if err != nil {
					return client
				}
				address = withPort.Addr()
			}
			client = address.Unmap().WithZone("")
		}
	}
	return client
}

// AddressKey counts an IPv6 client by its /64, since it can choose any address within that.
func AddressKey(address netip.Addr) Key {
	if address.Is6() {
		network, _ := address.Prefix(64) // valid for every IPv6 address
		address = network.Addr()
	}
	return Key{'a', address.String()}
}

var sharedAddressSpace = netip.MustParsePrefix("100.64.0.0/10") // cloud load balancers use it

// MayBeProxy reports whether an address is loopback or private. Banning an unlisted proxy would ban everyone behind it.
func MayBeProxy(address netip.Addr) bool {
	return address.IsLoopback() || address.IsPrivate() || address.IsLinkLocalUnicast() || sharedAddressSpace.Contains(address)
}
