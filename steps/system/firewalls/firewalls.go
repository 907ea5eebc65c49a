// Package firewalls follows a packet through a host's firewall, and names the rule that stops it.
// It only reads: for firewalld and ufw it gives an opening as data.
package firewalls

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"ibwizard/probe"
	"ibwizard/probe/netfilter"
)

// Protocol is the kind of a packet.
type Protocol int

// The protocols that can be followed.
const (
	Ping Protocol = iota
	TCP
)

// Packet is one packet, as one host sees it.
type Packet struct {
	// Incoming packets pass the ingress, prerouting and input hooks. Others pass output, postrouting and egress.
	Incoming bool
	Link     string
	From, To netip.Addr
	Protocol Protocol
	// Port is TCP's destination port.
	Port int
	// Reply is an answer in an established flow, such as an echo reply. Otherwise the packet opens a flow.
	Reply bool
	// Size is the IP packet's length, or 0 for a small one.
	Size int
}

// Block is what stops a packet.
type Block struct {
	// Firewall is nftables, iptables, firewalld, ufw or pve-firewall.
	Firewall string
	// Rule is the rule or policy as its own tool lists it, with its table and chain.
	Rule string
	// Allow is a shell line that lets the far address pass. It is empty where a name cannot be written in the tool's syntax.
	Allow string
	// Lasting is the file and line that bring the rule back at boot, if any was found.
	Lasting string
	// Certain is false if an earlier rule, which could not be evaluated, may let the packet pass.
	Certain bool
}

// AllowLasts is true where the tool of Allow stores the rule. Elsewhere the next reload drops it.
func (b Block) AllowLasts() bool {
	return strings.HasPrefix(b.Allow, "ufw ") || strings.HasPrefix(b.Allow, "pvesh ")
}

// Find follows a packet through every table of the host, and then the ARP or neighbour discovery message that must
// travel the same way before it. The error says why rules could not be read, and is nil if a block was found in spite
// of that. A host with no firewall tool blocks nothing.
func Find(host *probe.Host, packet Packet) (block Block, blocked bool, err error) {
	stops, err := stopsOf(host, packet)
	if len(stops) == 0 {
		return Block{}, false, err
	}
	firstCertain := slices.IndexFunc(stops, func(s *stop) bool { return s.certain })
	return describe(host, stops[max(0, firstCertain)]), true, nil
}

func stopsOf(host *probe.Host, packet Packet) ([]*stop, error) {
	packet.From, packet.To = packet.From.Unmap().WithZone(""), packet.To.Unmap().WithZone("")
	tables, err := netfilter.Read(host, packet.family())
	frames := []frame{{Packet: packet}, {Packet: packet, discovery: true}}
	if packet.To.IsLoopback() {
		frames = frames[:1]
	}
	var stops []*stop
	for _, frame := range frames {
		found, walkErr := follow(host, tables, frame)
		stops, err = append(stops, found...), cmp.Or(err, walkErr)
	}
	return stops, err
}

func (p Packet) family() string {
	if p.To.Is6() {
		return "ip6"
	}
	return "ip"
}
