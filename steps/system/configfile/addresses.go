package configfile

import (
	"net/netip"
	"slices"
	"strings"

	"ibwizard/exec"
	"ibwizard/steps"
)

func wordsIn(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\r\n=,;/[]\"'", r) })
}

func AddressesIn(text string) []netip.Addr {
	var addresses []netip.Addr
	for _, word := range wordsIn(text) {
		if address, err := netip.ParseAddr(word); err == nil {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

// Addresses lists those in the lines that ibwizard wrote.
func (w Written) Addresses() []netip.Addr {
	return AddressesIn(strings.Join(steps.Where(SplitLines(w.Text), inEffect), ""))
}

// Holds reports whether a planned file has an address in a line that counts.
func Holds(content exec.Blob, address netip.Addr) bool {
	return slices.Contains(Written{Text: string(content)}.Addresses(), address)
}
