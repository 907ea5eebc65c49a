// Package reach tries whether IP packets cross a link, and says what stops them: a route, a firewall or a setting.
// It sends pings, and changes nothing.
package reach

import (
	"cmp"
	"net/netip"
	"slices"

	"ibwizard/exec"
	"ibwizard/probe"
	"ibwizard/probe/topology"
	"ibwizard/steps"
)

// End is one end of a Path.
type End struct {
	// Port is nil for a neighbour whose host is not known.
	Port *probe.Port
	// Link is the interface that has the address: the port's own, a child, or a bridge or bond above it.
	Link    *exec.Link
	Address netip.Addr
}

// Label names the end in a sentence.
func (e End) Label() string {
	if e.Port == nil {
		return e.Address.String()
	}
	return e.Port.Label()
}

// Path is two addresses that should reach each other over a link.
type Path struct{ Near, Far End }

// Back is the path as its far end sees it.
func (p Path) Back() Path { return Path{p.Far, p.Near} }

// Ports lists the known ends.
func (p Path) Ports() []*probe.Port {
	return steps.Where([]*probe.Port{p.Near.Port, p.Far.Port}, func(port *probe.Port) bool { return port != nil })
}

// LinkLocal reports a path between the addresses that the interfaces have by themselves, which no route bears on.
func (p Path) LinkLocal() bool { return p.Far.Address.IsLinkLocalUnicast() && p.Far.Address.Is6() }

// Target is the far address as a program on the near host writes it.
func (p Path) Target() netip.Addr {
	if p.LinkLocal() {
		return p.Far.Address.WithZone(p.Near.Link.Name)
	}
	return p.Far.Address
}

// MTU is the largest packet that both ends are set to.
func (p Path) MTU() int {
	if p.Far.Link == nil {
		return p.Near.Link.MTU
	}
	return min(p.Near.Link.MTU, p.Far.Link.MTU)
}

// Ping sends small packets, or with a size those.
func (p Path) Ping(size int) probe.Echo {
	return p.Near.Port.Host().Ping(p.Near.Address, p.Target(), size)
}

// Partner finds the working port on the map that a port should be able to talk to; nil if there is none.
func Partner(env steps.Env, port *probe.Port) *probe.Port {
	works := func(far *probe.Port) bool { return far != nil && far.State == probe.Active }
	far := env.Map.Across(port)
	switch {
	case port.State != probe.Active:
		return nil
	// A guess will do where the addresses say that the two belong together.
	case works(far) && (env.Map.Sure(port) == far || topology.ShareSubnet(port, far)):
		return far
	}
	reached := steps.Where(env.AllPorts(), func(far *probe.Port) bool {
		return far.Host() != port.Host() && works(far) && env.Map.Reaches(port, far)
	})
	sameSubnet := steps.First(reached, func(far *probe.Port) bool { return topology.ShareSubnet(port, far) })
	return cmp.Or(sameSubnet, steps.First(reached, works))
}

// Pairs gives each chosen port with its Partner, each pair once.
func Pairs(env steps.Env) [][2]*probe.Port {
	var pairs [][2]*probe.Port
	for _, port := range env.Ports {
		if far := Partner(env, port); far != nil && !slices.Contains(pairs, [2]*probe.Port{far, port}) {
			pairs = append(pairs, [2]*probe.Port{port, far})
		}
	}
	return pairs
}

// Interfaces lists those that are up and carry a port's traffic, its own first.
func Interfaces(port *probe.Port) []*exec.Link {
	network, _ := port.Host().Network()
	var links []*exec.Link
	for _, name := range network.Above(port.Netdev) {
		if link := network.Link(name); link != nil && link.Up {
			links = append(links, link)
		}
	}
	return links
}

// Between lists the paths from one port to another: one for each subnet that they share, or else the link-local one.
// Between two ordinary addresses of one host, traffic never reaches the cable.
func Between(near, far *probe.Port) []Path {
	var paths []Path
	for _, here := range Interfaces(near) {
		for _, there := range Interfaces(far) {
			paths = append(paths, sharedSubnets(End{Port: near, Link: here}, End{Port: far, Link: there})...)
		}
	}
	if len(paths) > 0 && near.Host() != far.Host() {
		return paths
	}
	here, there := probe.LinkLocal(near.Link()), probe.LinkLocal(far.Link())
	if !here.IsValid() || !there.IsValid() {
		return nil
	}
	return []Path{{End{near, near.Link(), here}, End{far, far.Link(), there}}}
}

func sharedSubnets(near, far End) []Path {
	var paths []Path
	var seen []netip.Prefix
	for _, a := range near.Link.Prefixes() {
		for _, b := range far.Link.Prefixes() {
			if Meet(a, b) && !slices.Contains(seen, a.Masked()) {
				near.Address, far.Address = a.Addr(), b.Addr()
				paths, seen = append(paths, Path{near, far}), append(seen, a.Masked())
			}
		}
	}
	return paths
}

// Meet reports two addresses that each take the other for a neighbour.
func Meet(a, b netip.Prefix) bool {
	return a.Addr() != b.Addr() && a.Contains(b.Addr()) && b.Contains(a.Addr())
}

// ToNeighbour finds somebody on a port's link who answers a ping, for a cable that leaves the known hosts.
func ToNeighbour(port *probe.Port) (Path, bool) {
	// One that has left takes seconds to give no answer, so those that answered just now come first.
	isTwin := func(address netip.Addr) bool {
		return slices.ContainsFunc(port.Twins(), func(twin *probe.Port) bool { return probe.LinkLocal(twin.Link()) == address.WithZone("") })
	}
	if neighbours := slices.DeleteFunc(port.Neighbours(), isTwin); len(neighbours) > 0 {
		return Path{End{port, port.Link(), probe.LinkLocal(port.Link())}, End{Address: neighbours[0]}}, true
	}
	return Path{}, false
}

// ToKnownAddress finds an IPv4 neighbour that a port has talked to. It may have left since.
func ToKnownAddress(port *probe.Port) (Path, bool) {
	for _, link := range Interfaces(port) {
		for _, entry := range port.Host().ARPEntries(link.Name) {
			if own := steps.First(link.Prefixes(), func(p netip.Prefix) bool { return p.Contains(entry.Address) }); own.IsValid() {
				return Path{End{port, link, own.Addr()}, End{Address: entry.Address}}, true
			}
		}
	}
	return Path{}, false
}
