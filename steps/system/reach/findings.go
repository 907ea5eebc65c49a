package reach

import "ibwizard/steps"

// brokenLink has the causes that leave no packet a chance. All that this package finds rests on them.
var brokenLink = []string{
	"sm-gone", "sm-failing", "sm-misconfigured", "sm-partition", "sm-config-stale", "sm-wrong-port",
	"no-carrier", "pkey-not-member", "ipoib-down", "subnet-mismatch",
}

// The kinds of finding. The ip step reports them.
var (
	RouteElsewhere = &steps.Kind{
		Code: "route-elsewhere", Severity: steps.Error, Status: steps.Blocked, Rung: steps.RungAddress,
		HiddenBy: []string{"ipoib-down", "subnet-mismatch"},
		Symptom:  "Traffic to the other end fails, or is as slow as the management network.",
		Cause:    "A route or a routing rule sends it another way than over the link.",
		ByHand:   "Remove the route that `ip route get` shows for the far address, and the line that sets it at boot.",
	}
	FirewallBlocks = &steps.Kind{
		Code: "firewall-blocks", Severity: steps.Error, Status: steps.Blocked, Rung: steps.RungTraffic,
		Symptom: "Both ends have a link and an address, and nothing answers.",
		Cause:   "A firewall drops what crosses the link. RDMA passes it by, but most programs first meet over TCP.",
		ByHand:  "Allow the far end's address on that interface.",
	}
	PingsDropped = &steps.Kind{
		Code: "pings-dropped", Severity: steps.Warning, Status: steps.Warn, Rung: steps.RungTraffic,
		Symptom: "ping fails, and other traffic may well pass.",
		Cause:   "A firewall or a sysctl drops echo requests, so the link cannot be proved with them.",
		ByHand:  "Allow ICMP echo on that interface.",
	}
	NeighbourUnresolved = &steps.Kind{
		Code: "arp-broken", Severity: steps.Error, Status: steps.Blocked, Rung: steps.RungTraffic,
		Symptom: "IPv4 does not cross a link that is up, while RDMA does.",
		Cause:   "One end cannot learn the other's hardware address: ARP is switched off, or a fixed entry is out of date.",
		ByHand:  "Switch ARP on, or delete the entry with `ip neighbour del`.",
	}
	AddressOnMember = &steps.Kind{
		Code: "address-on-member", Severity: steps.Error, Status: steps.Blocked, Rung: steps.RungAddress,
		Symptom: "The address stopped answering when its interface was put into a bridge or a bond.",
		Cause:   "The bridge or bond receives all that arrives on its members, so their own addresses are dead.",
		ByHand:  "Move the address to the bridge or bond.",
	}
	SegmentsDiffer = &steps.Kind{
		Code: "vlan-mismatch", Severity: steps.Error, Status: steps.Blocked, Rung: steps.RungAddress,
		HiddenBy: brokenLink,
		Symptom:  "Both ends have a link and an address of one subnet, and nothing answers.",
		Cause:    "The two addresses are in different VLANs, or in different InfiniBand partitions.",
		ByHand:   "Put both on interfaces with the same VLAN id or P_Key. With a switch between them, see how it tags each port.",
	}
	PingFailed = &steps.Kind{
		Code: "ping-failed", Severity: steps.Error, Status: steps.Blocked, Rung: steps.RungTraffic,
		HiddenBy: brokenLink,
		Symptom:  "Both ends have a link and an address, and ping gets no answer.",
		Cause:    "No route, firewall rule or setting that ibwizard reads explains it.",
		ByHand:   "Watch with tcpdump at both ends where the packets stop. Look at the switch's VLANs, and at `tc qdisc`.",
	}
	LargePacketsLost = &steps.Kind{
		Code: "large-packets-lost", Severity: steps.Error, Status: steps.Blocked, Rung: steps.RungTraffic,
		HiddenBy: append([]string{"mtu-mismatch"}, brokenLink...),
		Symptom:  "Small pings pass, and transfers hang.",
		Cause:    "Something on the way has a smaller MTU than the interfaces: a switch, a route or the far end.",
		ByHand:   "Raise the MTU on the switch, or lower it at both ends.",
	}
)

// Kinds lists them all.
var Kinds = []*steps.Kind{
	RouteElsewhere, FirewallBlocks, PingsDropped, NeighbourUnresolved, AddressOnMember, SegmentsDiffer, PingFailed, LargePacketsLost,
}
