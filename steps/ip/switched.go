package ip

import (
	"encoding/binary"
	"hash/fnv"
	"net/netip"
	"slices"

	"ibwizard/probe"
	"ibwizard/steps"
)

// switchedRanges are the subnets for ports on a switch. They are clear of those that suggest gives to cables.
var switchedRanges = []netip.Prefix{
	netip.MustParsePrefix("10.78.0.0/16"), netip.MustParsePrefix("10.79.0.0/16"),
	netip.MustParsePrefix("172.28.0.0/16"), netip.MustParsePrefix("172.27.0.0/16"),
}

func onSwitch(port *probe.Port) bool { return port.FarEnd().Switch }

// suggestOnSwitch gives each host of a fabric another address in the same subnet, though none knows what the others chose.
func suggestOnSwitch(port *probe.Port, taken []netip.Prefix) (netip.Prefix, bool) {
	for _, subnet := range switchedRanges {
		if !slices.ContainsFunc(taken, subnet.Overlaps) {
			return placeIn(subnet, port), true
		}
	}
	return netip.Prefix{}, false
}

// beside is the address for a port whose other end has one. In a subnet that a person shares out among many hosts, there is no telling.
func beside(env steps.Env, port *probe.Port, other netip.Prefix) (netip.Prefix, bool) {
	switch {
	case !onSwitch(port):
	case slices.Contains(switchedRanges, other.Masked()):
		return placeIn(other.Masked(), port, other.Addr()), true
	case hasStrangers(env, port):
		return netip.Prefix{}, false
	}
	return partner(other), true
}

// hasStrangers reports ports of other hosts than the known ones on a port's fabric.
func hasStrangers(env steps.Env, port *probe.Port) bool {
	members, whole := port.FabricMembers()
	return !whole || slices.ContainsFunc(members, func(guid probe.GUID) bool {
		return !slices.ContainsFunc(env.AllPorts(), func(known *probe.Port) bool { return known.GUID == guid })
	})
}

// placeIn takes the port's first choice that is neither the first nor the second of another port on the fabric.
// Among some hundred cards, two GUIDs are likely to end alike.
func placeIn(subnet netip.Prefix, port *probe.Port, used ...netip.Addr) netip.Prefix {
	const tries = 64
	claimed := map[netip.Addr]bool{}
	members, _ := port.FabricMembers() // those that answered are all that can be avoided
	for _, guid := range members {
		if guid != port.GUID {
			claimed[choice(subnet, guid, 0).Addr()], claimed[choice(subnet, guid, 1).Addr()] = true, true
		}
	}
	for rank := range tries {
		address := choice(subnet, port.GUID, rank)
		if !claimed[address.Addr()] && !slices.Contains(used, address.Addr()) && usable(address) == nil {
			return address
		}
	}
	return choice(subnet, port.GUID, tries)
}

// choice is first the GUID's last two bytes, and then hashes of it. Hosts with different releases have to agree on it.
func choice(subnet netip.Prefix, guid probe.GUID, rank int) netip.Prefix {
	number := uint16(guid)
	if rank > 0 {
		hash := fnv.New32a()
		hash.Write(binary.BigEndian.AppendUint64([]byte{byte(rank)}, uint64(guid)))
		number = uint16(hash.Sum32() ^ hash.Sum32()>>16)
	}
	bytes := subnet.Addr().As4()
	binary.BigEndian.PutUint16(bytes[2:], number)
	return netip.PrefixFrom(netip.AddrFrom4(bytes), subnet.Bits())
}

// unguessable is the subnet that a port has to join, where only a person knows which address is free.
func unguessable(env steps.Env, port *probe.Port, configs []config) (netip.Prefix, bool) {
	other, known := otherAddress(env, port, configs)
	if _, found := proposal(env, port, configs); found || !known {
		return netip.Prefix{}, false
	}
	return other.Masked(), true
}
