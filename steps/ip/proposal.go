package ip

import (
	"net/netip"
	"slices"

	"ibwizard/probe"
	"ibwizard/steps"
)

// proposal is the address that a port has or is set up for, else the partner of the other host's, else one in a free subnet.
func proposal(env steps.Env, port *probe.Port, configs []config) (netip.Prefix, bool) {
	own := port.Link().Prefixes()
	if len(own) == 0 {
		own = configuredAddresses(port)
	}
	if optionPKey.For(env, port) != 0 {
		own = nil
		for _, child := range port.Children() {
			if pkey(child.PKey) == optionPKey.For(env, port) {
				own = child.Prefixes()
			}
		}
	}
	other, known := otherAddress(env, port, configs)
	_, configured := findConfig(configs, remoteEnd(env, port))
	fitting := slices.IndexFunc(own, func(p netip.Prefix) bool { return p.Masked() == other.Masked() && p != other })
	switch {
	case configured && fitting >= 0:
		return own[fitting], true
	// On a switch, other hosts may know a port by its address.
	case len(own) > 0 && (!configured || onSwitch(port)):
		return own[0], true
	case known:
		return beside(env, port, other)
	case onSwitch(port):
		return suggestOnSwitch(port, takenRanges(env, configs))
	}
	return suggest(takenRanges(env, configs))
}

// otherAddress is the one that the other host's end is to get, or has.
func otherAddress(env steps.Env, port *probe.Port, configs []config) (netip.Prefix, bool) {
	other := remoteEnd(env, port)
	if c, configured := findConfig(configs, other); configured {
		return c.Address, true
	}
	if other != nil && len(other.Link().Prefixes()) > 0 && optionPKey.For(env, port) == 0 {
		return other.Link().Prefixes()[0], true
	}
	return netip.Prefix{}, false
}

func takenRanges(env steps.Env, configs []config) []netip.Prefix {
	var taken []netip.Prefix
	for _, host := range env.Hosts {
		network, _ := host.Network()
		for _, link := range network.Links {
			taken = append(taken, link.Prefixes()...)
		}
		for _, route := range network.Routes {
			if route.To.Bits() > 1 { // VPNs split the default route in two
				taken = append(taken, route.To)
			}
		}
	}
	for _, c := range configs {
		taken = append(taken, c.Address)
	}
	return taken
}

// partner is the address for the other end of the cable.
func partner(prefix netip.Prefix) netip.Prefix {
	next := netip.PrefixFrom(prefix.Addr().Next(), prefix.Bits())
	if prefix.Contains(next.Addr()) && usable(next) == nil {
		return next
	}
	return netip.PrefixFrom(prefix.Addr().Prev(), prefix.Bits())
}

// suggest finds a private /24 that overlaps nothing, away from the ranges that routers and Docker favour.
func suggest(taken []netip.Prefix) (netip.Prefix, bool) {
	for _, base := range [][2]byte{{10, 77}, {172, 29}, {192, 168}} {
		for third := range 200 {
			offset := map[byte]int{192: 50}[base[0]]
			candidate := netip.PrefixFrom(netip.AddrFrom4([4]byte{base[0], base[1], byte(1 + offset + third), 1}), 24)
			if !slices.ContainsFunc(taken, candidate.Overlaps) {
				return candidate, true
			}
		}
	}
	return netip.Prefix{}, false
}
