package ip

import (
	"net"
	"net/netip"
	"strconv"
	"strings"

	"ibwizard/exec/text"
	"ibwizard/steps"
)

// parseAddress takes 10.0.0.1/24, 10.0.0.1 255.255.255.0 and the like. It never guesses a prefix length.
func parseAddress(typed string) (netip.Prefix, error) {
	words := steps.Where(strings.Fields(strings.ReplaceAll(typed, "/", " ")), func(word string) bool {
		return word != "netmask" && word != "mask"
	})
	notAnAddress := text.Errorf("%q is not an address; write it as 10.77.1.1/24", typed)
	if len(words) == 0 || len(words) > 2 {
		return netip.Prefix{}, notAnAddress
	}
	address, err := netip.ParseAddr(words[0])
	switch {
	case err != nil || address.Zone() != "" || address.Is4In6():
		return netip.Prefix{}, notAnAddress
	case len(words) == 1:
		return netip.Prefix{}, text.Errorf("%s has no prefix length; write it as %[1]s/24, or with its netmask", address)
	}
	bits, err := parseLength(address, words[1])
	if err != nil {
		return netip.Prefix{}, err
	}
	prefix := netip.PrefixFrom(address, bits)
	return prefix, usable(prefix)
}

func parseLength(address netip.Addr, typed string) (int, error) {
	bits, err := strconv.Atoi(typed)
	if mask, maskErr := netip.ParseAddr(typed); maskErr == nil && mask.Is4() && address.Is4() {
		var size int
		if bits, size = net.IPMask(mask.AsSlice()).Size(); size == 0 {
			return 0, text.Errorf("%s is not a netmask", mask)
		}
		err = nil
	}
	if err != nil || bits < 1 || bits > address.BitLen() {
		return 0, text.Errorf("%q is not a prefix length or a netmask", typed)
	}
	return bits, nil
}

func usable(prefix netip.Prefix) error {
	address, spare := prefix.Addr(), prefix.Addr().BitLen()-prefix.Bits()
	switch {
	case !address.IsGlobalUnicast() || (address.Is4() && (address.As4()[0] == 0 || address.As4()[0] >= 240)):
		return text.Errorf("%s is a loopback, link-local, multicast or reserved address", address)
	case spare == 0:
		return text.Error("a prefix of that length leaves no address for the other end")
	case spare > 1 && address == prefix.Masked().Addr():
		return text.Errorf("%s is the network address of its subnet; use %s or a later one", address, address.Next())
	case spare > 1 && address.Is4() && !prefix.Contains(address.Next()):
		return text.Errorf("%s is the broadcast address of its subnet", address)
	}
	return nil
}

const fullMember, defaultPartition = 0x8000, 0x7fff

// parsePKey reads hexadecimal, as every tool prints a P_Key. The kernel sets the top bit by itself.
func parsePKey(typed string) (pkey, error) {
	digits, marked := strings.CutPrefix(strings.ToLower(typed), "0x")
	key, err := strconv.ParseUint(digits, 16, 16)
	switch {
	case err != nil || key&defaultPartition == 0 || key&defaultPartition == defaultPartition:
		return 0, text.Errorf("%q is not a P_Key from 0x0001 to 0x7ffe (or 0x8001 to 0xfffe)", typed)
	case !marked && len(digits) != 4 && key > 9:
		return 0, text.Errorf("%q could be decimal or hexadecimal; write it with 0x", typed)
	}
	return pkey(key | fullMember), nil
}
