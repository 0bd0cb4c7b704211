package limit_test

import (
	"bytes"
	"net/netip"
	"testing"

	"hongbao/internal/limit"
)

func rangesOf(t *testing.T, texts ...string) limit.Ranges {
	t.Helper()
	ranges, err := limit.ParseRanges(texts)
	if err != nil {
		t.Fatal(err)
	}
	return ranges
}

func TestRangeIsReadIntoOneForm(t *testing.T) {
	for text, want := range map[string]string{
		"203.0.113.7": "203.0.113.7/32", "203.0.113.7/24": "203.0.113.0/24", "2001:DB8::1": "2001:db8::1/128",
		"2001:db8:1::/32": "2001:db8::/32", "::ffff:203.0.113.7": "203.0.113.7/32", "::ffff:203.0.113.7/120": "203.0.113.0/24",
	} {
		if got, err := limit.ParseRange(text); err != nil || got.String() != want {
			t.Errorf("%q: got %s, %v; want %s", text, got, err, want)
		}
	}
	for _, text := range []string{"", "example.com", "203.0.113", "203.0.113.0/33", "203.0.113.7:80", "2001:db8::/129", "203.0.113.07"} {
		if got, err := limit.ParseRange(text); err == nil {
			t.Errorf("%q was read as %s", text, got)
		}
	}
}

func TestRangesHoldTheirAddressesOnly(t *testing.T) {
	ranges := rangesOf(t, "203.0.113.0/25", " 198.51.100.7 ", "2001:db8:1::/48")
	for address, want := range map[string]bool{
		"203.0.113.0": true, "203.0.113.127": true, "203.0.113.128": false, "198.51.100.7": true, "198.51.100.8": false,
		"2001:db8:1:ffff::1": true, "2001:db8:2::1": false,
	} {
		if got := ranges.Contains(netip.MustParseAddr(address)); got != want {
			t.Errorf("%s: got %t", address, got)
		}
	}
}

func TestClientIsTheFirstUntrustedAddressFromTheRight(t *testing.T) {
	trusted := rangesOf(t, "10.0.0.0/8")
	for _, c := range []struct{ peer, headers, want string }{
		{"203.0.113.7", "198.51.100.1", "203.0.113.7"},
		{"203.0.113.7", "10.0.0.2", "203.0.113.7"},
		{"10.0.0.1", "", "10.0.0.1"},
		{"10.0.0.1", "198.51.100.1, 203.0.113.7", "203.0.113.7"},
		{"10.0.0.1", "198.51.100.1,10.0.0.3,203.0.113.7 , 10.0.0.2", "203.0.113.7"},
		{"10.0.0.1", "198.51.100.1\n203.0.113.7\n10.0.0.2", "203.0.113.7"},
		{"10.0.0.1", "nonsense, 203.0.113.7:4711", "203.0.113.7"},
		{"10.0.0.1", "198.51.100.1, unknown", "10.0.0.1"},
		{"10.0.0.1", "198.51.100.1,", "10.0.0.1"},
		{"10.0.0.1", "[2001:db8::1]:4711", "2001:db8::1"},
		{"10.0.0.1", "2001:db8::1%eth0", "2001:db8::1"},
		{"::ffff:10.0.0.1", "::ffff:203.0.113.7", "203.0.113.7"},
	} {
		if got := trusted.Client(netip.MustParseAddr(c.peer), bytes.Split([]byte(c.headers), []byte("\n"))); got.String() != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestIPv6CountsByItsNetwork(t *testing.T) {
	key := func(address string) limit.Key { return limit.AddressKey(netip.MustParseAddr(address)) }
	if key("2001:db8::1") != key("2001:db8::ffff:0:0:2") || key("2001:db8::1") == key("2001:db8:0:1::1") || key("203.0.113.1") == key("203.0.113.2") {
		t.Error("a key must be one IPv4 address, or one /64")
	}
}

func TestLoopbackAndPrivateAddressesMayBeProxies(t *testing.T) {
	for address, want := range map[string]bool{
		"127.0.0.1": true, "::1": true, "10.1.2.3": true, "172.31.0.1": true, "192.168.0.1": true, "100.64.0.1": true, "fd00::1": true,
		"203.0.113.7": false, "2001:db8::1": false,
	} {
		if got := limit.MayBeProxy(netip.MustParseAddr(address)); got != want {
			t.Errorf("%s: got %t", address, got)
		}
	}
}
