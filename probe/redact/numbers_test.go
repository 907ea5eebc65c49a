package redact

import (
	"fmt"
	"math/rand/v2"
	"net/netip"
	"testing"

	"ibwizard/exec/exectest/check"
	"ibwizard/probe"
)

func sharedBits(a, b netip.Addr) int {
	bits := a.BitLen()
	for !netip.PrefixFrom(a, bits).Contains(b) {
		bits--
	}
	return bits
}

func kindOf(a netip.Addr) []bool {
	return []bool{a.IsPrivate(), a.IsLinkLocalUnicast(), a.IsLoopback(), a.IsMulticast(), a.IsUnspecified(), a.IsGlobalUnicast()}
}

func TestScrambledAddressesKeepTheirSubnetsAndTheirKind(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	starts := []string{"10.0.0.1", "172.16.0.1", "192.168.1.1", "169.254.0.1", "126.0.0.1", "223.1.1.1",
		"2001:db8::1", "fd00::1", "fe80::1"}
	for round := range 2000 {
		s := scrambler{fmt.Sprint(round)}
		a := netip.MustParseAddr(starts[round%len(starts)])
		raw := a.AsSlice()
		raw[random.IntN(min(len(raw), 8))] ^= byte(random.Uint32())
		b, _ := netip.AddrFromSlice(raw)
		check.Equal(t, fmt.Sprint("bits shared by ", a, b), sharedBits(s.address(a), s.address(b)), sharedBits(a, b))
		check.Equal(t, fmt.Sprint("kind of ", b), kindOf(s.address(b)), kindOf(b))
	}
}

func TestMACAddressStillMatchesItsLinkLocalAddress(t *testing.T) {
	s := newScrambler()
	mac := s.mac(0x0002c9abcde1)
	check.Equal(t, "maker", mac>>24, 0x0002c9)
	check.Equal(t, "link-local",
		probe.ParseGUID(s.address(netip.MustParseAddr("fe80::202:c9ff:feab:cde1")).String()), probe.GUID(0x0202c9fffe<<24|mac&0xffffff))
}
