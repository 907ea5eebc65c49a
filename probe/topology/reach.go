package topology

import (
	"net/netip"
	"slices"

	"ibwizard/probe"
)

// ShareSubnet reports whether two ports have addresses in one IP subnet.
func ShareSubnet(a, b *probe.Port) bool {
	return slices.ContainsFunc(a.Addresses(), func(address netip.Prefix) bool {
		return slices.ContainsFunc(b.Addresses(), address.Overlaps)
	})
}

// Reaches reports whether two working ports can talk: over one cable, one InfiniBand fabric or one Ethernet subnet.
func (g *Graph) Reaches(a, b *probe.Port) bool {
	switch {
	case a == b || a.IsTwinOf(b) || a.Layer != b.Layer:
		return false
	case g.Across(a) == b:
		return true
	case a.Layer == probe.Ethernet:
		return ShareSubnet(a, b) || slices.Contains(g.live()[a].Heard, b)
	}
	return shareManager(a, b)
}

// Opposite is the port that a port is set up to talk to: the Sure end of its cable, or another host's port behind its switch.
// Where the hosts have several ports on one fabric, they pair up in order, and named ones go first.
func (g *Graph) Opposite(port *probe.Port) *probe.Port {
	if far := g.Sure(port); far != nil || len(g.Hosts) < 2 || !port.FarEnd().Switch {
		return far
	}
	onFabric := g.where(func(other *probe.Port) bool { return other == port || shareSwitches(port, other) })
	onFabric = append(filter(onFabric, g.named), filter(onFabric, func(other *probe.Port) bool { return !g.named(other) })...)
	here := filter(onFabric, func(other *probe.Port) bool { return !onOtherHost(port, other) })
	there := filter(onFabric, func(other *probe.Port) bool { return onOtherHost(port, other) })
	if rank := slices.Index(here, port); rank < len(there) {
		return there[rank]
	}
	return nil
}

func shareSwitches(a, b *probe.Port) bool {
	return b.FarEnd().Switch && (a.FarEnd().GUID == b.FarEnd().GUID || shareManager(a, b) || Fabric{Fabric: a.Fabric()}.met(b))
}

func shareManager(a, b *probe.Port) bool {
	here, there := a.Fabric().Manager, b.Fabric().Manager
	return here != nil && there != nil && here.GUID == there.GUID
}

// Fabrics groups some linked InfiniBand ports by the subnet manager that they need, each with the other ports that are known to be there.
// Only the given ports search their fabric.
func (g *Graph) Fabrics(searching []*probe.Port) []Fabric {
	probe.Each(searching, (*probe.Port).Fabric)
	var fabrics []Fabric
	placed := map[*probe.Port]bool{}
	for _, first := range searching {
		if placed[first] {
			continue
		}
		fabric := Fabric{Fabric: first.Fabric()}
		fabric.Ports = g.where(func(port *probe.Port) bool {
			sameManager := slices.Contains(searching, port) && shareManager(first, port)
			return port == first || port == g.Across(first) || fabric.met(port) || sameManager
		})
		for _, port := range fabric.Ports {
			placed[port] = true
			// One end may see what the other cannot.
			if fabric.Err != nil && slices.Contains(searching, port) {
				fabric.Fabric = port.Fabric()
			}
		}
		fabrics = append(fabrics, fabric)
	}
	return fabrics
}

// Fabric is the ports on the map that share one subnet manager, and what the search for it found.
type Fabric struct {
	Ports []*probe.Port
	probe.Fabric
}

// met reports that the search came by a port. Cards that were never given GUIDs cannot be told apart.
func (f Fabric) met(port *probe.Port) bool {
	hasIdentity := port.GUID != 0 && !port.GUID.Blank()
	return port.Linked() && hasIdentity && slices.Contains(f.Members, port.GUID)
}

// ManagerOf finds the port on the map that a port's subnet manager runs on; nil if it runs elsewhere, or not at all.
func (g *Graph) ManagerOf(port *probe.Port) *probe.Port {
	manager := port.Fabric().Manager
	for _, candidate := range g.Ports() {
		if manager != nil && candidate.GUID == manager.GUID {
			return candidate
		}
	}
	return nil
}
