package ip

import (
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"ibwizard/exec/text"
)

const automatic = "auto"

// parseAddress takes 10.0.0.1/24, 10.0.0.1 255.255.255.0 and the like. It never guesses a prefix length.
func parseAddress(typed string) (string, error) {
	if strings.EqualFold(typed, automatic) {
		return automatic, nil
	}
	words := slices.DeleteFunc(strings.Fields(strings.ReplaceAll(typed, "/", " ")), func(word string) bool { return word == "netmask" || word == "mask" })
	address, err := netip.ParseAddr(append(words, "")[0])
	switch {
	case err != nil || address.Zone() != "" || address.Is4In6() || len(words) > 2:
		return "", text.Errorf("%q is not an address; write it as 10.77.1.1/24", typed)
	case len(words) == 1:
		return "", text.Errorf("%s has no prefix length; write it as %[1]s/24, or with its netmask", address)
	}
	bits, err := strconv.Atoi(words[1])
	if mask, maskErr := netip.ParseAddr(words[1]); maskErr == nil && mask.Is4() && address.Is4() {
		var size int
		if bits, size = net.IPMask(mask.AsSlice()).Size(); size == 0 {
			return "", text.Errorf("%s is not a netmask", mask)
		}
		err = nil
	}
	if err != nil || bits < 1 || bits > address.BitLen() {
		return "", text.Errorf("%q is not a prefix length or a netmask", words[1])
	}
	prefix := netip.PrefixFrom(address, bits)
	return prefix.String(), usable(prefix)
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
func parsePKey(typed string) (string, error) {
	digits, marked := strings.CutPrefix(strings.ToLower(typed), "0x")
	key, err := strconv.ParseUint(digits, 16, 16)
	switch {
	case err != nil || key&defaultPartition == 0 || key&defaultPartition == defaultPartition:
		return "", text.Errorf("%q is not a P_Key from 0x0001 to 0x7ffe (or 0x8001 to 0xfffe)", typed)
	case !marked && len(digits) != 4 && key > 9:
		return "", text.Errorf("%q could be decimal or hexadecimal; write it with 0x", typed)
	}
	return fmt.Sprintf("0x%04x", key|fullMember), nil
}
