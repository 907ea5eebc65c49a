package firewalls

// symbols are the names that the tools list for a field's numbers. A name that is left out is not one of our packets'.
type symbols = map[string]uint64

var (
	states        = symbols{"invalid": 1, "established": 2, "related": 4, "new": 8, "untracked": 64}
	families      = symbols{"ip": 2, "ipv4": 2, "ip6": 10, "ipv6": 10}
	etherTypes    = symbols{"ip": 0x800, "arp": 0x806, "ip6": 0x86dd}
	packetTypes   = symbols{"host": 0, "unicast": 0, "broadcast": 1, "multicast": 2}
	protocols     = symbols{"icmp": 1, "tcp": 6, "icmpv6": 58, "ipv6-icmp": 58}
	arpOperations = symbols{"request": 1, "reply": 2}
	icmpTypes     = symbols{"echo-reply": 0, "echo-request": 8}
	icmp6Types    = symbols{"echo-request": 128, "echo-reply": 129, "nd-neighbor-solicit": 135, "nd-neighbor-advert": 136}
	statuses      = symbols{"expected": 1, "seen-reply": 2, "assured": 4, "confirmed": 8, "snat": 16, "dnat": 32, "dying": 512}
	tcpFlags      = symbols{"none": 0, "fin": 1, "syn": 2, "rst": 4, "psh": 8, "ack": 16, "urg": 32, "ecn": 64, "cwr": 128}
)
