// Package topology is the one map of what is cabled to what: hosts, ports, switches and cables.
// A cable is known or guessed, and says why. Any number of hosts can be on the map.
package topology

import (
	"slices"

	"ibwizard/exec"
	"ibwizard/probe"
)

// Graph is the map of one pass. The links are asked when a cable is first wanted, and once.
type Graph struct {
	Hosts []*probe.Host
	// named reports the ports that the user asked for, which is a hint at how they are cabled.
	named      func(*probe.Port) bool
	live, dark func() cabling
	// sendsPings lets Ethernet links be asked too, which takes traffic.
	sendsPings bool
}

// cabling has each port's cable, with that port as the near end.
type cabling map[*probe.Port]Cable

// New maps some hosts.
func New(hosts []*probe.Host, named func(*probe.Port) bool) *Graph {
	g := &Graph{Hosts: hosts, named: named}
	g.live, g.dark = exec.Once(g.mapLive), exec.Once(g.mapDark)
	return g
}

// NewAsking is New for a pass that may send a few packets. Without them, every Ethernet cable is a guess.
func NewAsking(hosts []*probe.Host, named func(*probe.Port) bool) *Graph {
	g := New(hosts, named)
	g.sendsPings = true
	return g
}

// Node is a switch, or an adapter in a host that is not on the map.
type Node struct {
	GUID        probe.GUID
	Description string
	Switch      bool
}

// End is where a cable is plugged in: a port of a host on the map, or a numbered port of a Node.
type End struct {
	Port   *probe.Port
	Node   Node
	Number int
}

// Cable leads from a port of a host on the map to somewhere.
type Cable struct {
	Near *probe.Port
	Far  End
	Why  Reason
	// Heard lists the ports on the map that answered on an Ethernet link. Shared is true where more than one neighbour did.
	Heard  []*probe.Port
	Shared bool
}

// Known is false for a guess, which only traffic can confirm.
func (c Cable) Known() bool { return c.Why == Answered }

// Sure finds the port that a port has a link to, if that is known, or the user has named both. Only this may lead to a change.
func (g *Graph) Sure(port *probe.Port) *probe.Port {
	far := g.Across(port)
	if far == nil || g.live()[port].Known() || (g.named(port) && g.named(far)) {
		return far
	}
	return nil
}

// Ports lists every port of every host.
func (g *Graph) Ports() []*probe.Port {
	var ports []*probe.Port
	for _, host := range g.Hosts {
		ports = append(ports, host.Ports()...)
	}
	return ports
}

// CableAt finds a port's cable. For a port without a link, it is the cable that would most likely give it one.
func (g *Graph) CableAt(port *probe.Port) (Cable, bool) {
	cables := g.dark
	if port.Linked() {
		cables = g.live
	}
	cable, found := cables()[port]
	return cable, found
}

// Across is the port that a port has a link to; nil without a link, or where that leads off the map.
func (g *Graph) Across(port *probe.Port) *probe.Port {
	if !port.Linked() {
		return nil
	}
	return g.live()[port].Far.Port
}

// Facing is the port that one without a link is probably cabled to; nil where there is no telling.
func (g *Graph) Facing(port *probe.Port) *probe.Port { return g.dark()[port].Far.Port }

// Links lists the working cables between ports on the map that touch some ports, each cable once and from the first of them.
func (g *Graph) Links(from []*probe.Port) []Cable {
	var links []Cable
	taken := map[*probe.Port]bool{}
	for _, port := range from {
		if far := g.Across(port); far != nil && !taken[port] && !taken[far] {
			taken[port], taken[far] = true, true
			links = append(links, g.live()[port])
		}
	}
	return links
}

func (g *Graph) where(keep func(*probe.Port) bool) []*probe.Port { return filter(g.Ports(), keep) }

func filter(ports []*probe.Port, keep func(*probe.Port) bool) []*probe.Port {
	return slices.DeleteFunc(slices.Clone(ports), func(port *probe.Port) bool { return !keep(port) })
}

func (g *Graph) mapLive() cabling {
	linked := g.where((*probe.Port).Linked)
	cables := cabling{}
	for i, far := range probe.Each(linked, (*probe.Port).FarEnd) {
		if far.Err == nil {
			cables[linked[i]] = Cable{Near: linked[i], Far: endOf(far, linked[i], linked), Why: Answered}
		}
	}
	if g.sendsPings {
		cables.askEthernet(linked)
	}
	// One end may answer where the other cannot ask, as when only one host has ib_umad.
	for _, port := range linked {
		far := cables[port].Far.Port
		if _, mapped := cables[far]; far != nil && !mapped {
			cables[far] = Cable{Near: far, Far: End{Port: port}, Why: Answered, Shared: cables[port].Shared}
		}
	}
	cables.guess(linked, mayBeLinked, g.hintsForLinks())
	return cables
}

func endOf(far probe.FarEnd, near *probe.Port, linked []*probe.Port) End {
	for _, port := range linked {
		if port != near && port.Layer == near.Layer && port.GUID == far.PortGUID && port.ID.Number == far.Port {
			return End{Port: port}
		}
	}
	return End{Node: Node{GUID: far.GUID, Description: far.Description, Switch: far.Switch}, Number: far.Port}
}

func (g *Graph) mapDark() cabling {
	cables := cabling{}
	cables.guess(g.where(func(port *probe.Port) bool { return !port.Linked() }), mayBeCabled, hintsForDarkPorts)
	return cables
}
