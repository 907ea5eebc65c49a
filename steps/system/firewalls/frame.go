package firewalls

import (
	"cmp"
	"net/netip"
	"strings"
)

// frame is a packet on its way through the hooks.
type frame struct {
	Packet
	// discovery stands for the ARP or neighbour discovery message that precedes the packet: the answer, for a reply.
	discovery bool
	// tracked is set once connection tracking has seen the packet.
	tracked, untracked bool
	mark               uint64
	// What a rule may have changed is no longer known.
	markLost, stateLost, redirected bool
}

// value is the content of a field: a number, an address or a name.
type value struct {
	// known is no for a field that the packet lacks.
	known   answer
	number  uint64
	symbols map[string]uint64
	address netip.Addr
	name    string
	isName  bool
}

var (
	absent  = value{known: no}
	unknown = value{known: maybe}
)

func number(n int) value                   { return value{known: yes, number: uint64(max(n, 0))} }
func address(a netip.Addr) value           { return value{known: yes, address: a} }
func name(word string) value               { return value{known: yes, name: word, isName: true} }
func symbol(of symbols, word string) value { return value{known: yes, number: of[word], symbols: of} }

func choose[T any](condition bool, then, otherwise T) T {
	if condition {
		return then
	}
	return otherwise
}

func (f *frame) isARP() bool          { return f.discovery && !f.To.Is6() }
func (f *frame) isSolicitation() bool { return f.discovery && f.To.Is6() && !f.Reply }

func (f *frame) network() string { return choose(f.isARP(), "arp", f.family()) }

func (f *frame) transport() string {
	switch {
	case f.isARP():
		return ""
	case f.Protocol == TCP && !f.discovery:
		return "tcp"
	}
	return choose(f.To.Is6(), "icmpv6", "icmp")
}

// solicitedNode is the group to which a solicitation for an address is sent.
func solicitedNode(target netip.Addr) netip.Addr {
	bytes := target.As16()
	return netip.AddrFrom16([16]byte{0: 0xff, 1: 2, 11: 1, 12: 0xff, 13: bytes[13], 14: bytes[14], 15: bytes[15]})
}

func (f *frame) length() int {
	const solicitation, ping4, ping6, syn4, syn6 = 72, 84, 104, 60, 80
	switch {
	case f.discovery:
		return solicitation
	case f.Protocol == TCP:
		return cmp.Or(f.Size, choose(f.To.Is6(), syn6, syn4))
	}
	return cmp.Or(f.Size, choose(f.To.Is6(), ping6, ping4))
}

func (f *frame) state() value {
	switch {
	case f.stateLost:
		return unknown
	case f.untracked, f.tracked && f.discovery:
		return symbol(states, "untracked")
	case !f.tracked:
		return symbol(states, "invalid")
	}
	return symbol(states, choose(f.Reply, "established", "new"))
}

// field reads a field by its name in nftables.
func (f *frame) field(key string) value {
	header, part, _ := strings.Cut(key, " ")
	switch header {
	case "meta":
		return f.meta(part)
	case "ct":
		return f.connection(part)
	case "fib":
		return f.route(part)
	case "ip", "ip6", "arp":
		if header == f.network() {
			return f.networkField(part)
		}
		return absent
	case "tcp", "icmp", "icmpv6":
		if header == f.transport() {
			return f.transportField(part)
		}
		return absent
	case "th":
		return choose(f.transport() == "tcp", f.transportField(part), unknown)
	case "udp", "udplite", "sctp", "dccp", "esp", "ah", "comp", "igmp", "gre", "rt":
		return absent
	}
	return unknown
}

func (f *frame) meta(key string) value {
	switch key {
	case "iif", "iifname":
		return name(choose(f.Incoming, f.Link, ""))
	case "oif", "oifname":
		return name(choose(f.Incoming, "", f.Link))
	case "mark":
		return choose(f.markLost, unknown, value{known: yes, number: f.mark})
	case "protocol":
		return symbol(etherTypes, f.network())
	case "pkttype":
		toAll := choose(f.isARP(), "broadcast", "multicast")
		return symbol(packetTypes, choose(f.discovery && !f.Reply, toAll, "host"))
	case "nfproto":
		return choose(f.isARP(), absent, symbol(families, f.family()))
	case "l4proto":
		return choose(f.isARP(), absent, symbol(protocols, f.transport()))
	case "length":
		return choose(f.isARP(), unknown, number(f.length()))
	}
	return unknown
}

func (f *frame) connection(key string) value {
	switch {
	case key == "state":
		return f.state()
	case f.stateLost || f.redirected:
		return unknown
	case !f.tracked || f.untracked || f.discovery:
		return absent
	case key == "status" && !f.Reply:
		return symbol(statuses, "")
	case key == "status":
		return value{known: yes, number: statuses["seen-reply"] | statuses["confirmed"], symbols: statuses}
	case key == "direction":
		return name(choose(f.Reply, "reply", "original"))
	}
	return unknown
}

func (f *frame) route(key string) value {
	switch {
	case key == "daddr type" && f.isSolicitation():
		return name("multicast")
	case key == "daddr type":
		return name(choose(f.Incoming, "local", "unicast"))
	case key == "saddr type":
		return name(choose(f.Incoming, "unicast", "local"))
	}
	return unknown
}

func (f *frame) networkField(key string) value {
	const ip6Header, discoveryHops = 40, 255
	switch key {
	case "saddr", "saddr ip":
		return address(f.From)
	case "daddr", "daddr ip":
		return address(choose(f.isSolicitation(), solicitedNode(f.To), f.To))
	case "protocol", "nexthdr":
		return symbol(protocols, f.transport())
	case "length":
		return number(f.length() - choose(f.To.Is6(), ip6Header, 0))
	case "hoplimit":
		return choose(f.discovery, number(discoveryHops), unknown)
	case "operation":
		return symbol(arpOperations, choose(f.Reply, "reply", "request"))
	}
	return unknown
}

func (f *frame) transportField(key string) value {
	switch {
	case key == "dport":
		return number(f.Port)
	case key == "flags":
		return value{known: yes, number: tcpFlags["syn"] | choose(f.Reply, tcpFlags["ack"], 0), symbols: tcpFlags}
	case key == "code":
		return number(0)
	case key == "type" && f.discovery:
		return symbol(icmp6Types, choose(f.Reply, "nd-neighbor-advert", "nd-neighbor-solicit"))
	case key == "type":
		return symbol(choose(f.To.Is6(), icmp6Types, icmpTypes), choose(f.Reply, "echo-reply", "echo-request"))
	}
	return unknown
}
