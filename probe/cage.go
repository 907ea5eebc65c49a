package probe

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// numberCages gives each port the number printed on the bracket, which LINK_TYPE_Pn goes by.
func (c *Card) numberCages() {
	for _, port := range c.Ports {
		var known bool
		port.Cage, known = port.findCage()
		port.CageUnknown = !known
	}
	slices.SortStableFunc(c.Ports, func(a, b *Port) int { return cmp.Compare(a.Cage, b.Cage) })
}

func (p *Port) findCage() (cage int, known bool) {
	card, function := p.Card, p.Function()
	if card.Model.SharedFunction || !card.HasPCI() {
		return p.ID.Number, true
	}
	if index, named := p.physicalIndex(); named {
		return index + 1, true
	}
	if p.sharesDevice() || p.borrowed != "" {
		return p.ID.Number, true
	}
	// A card counts its functions' GUIDs up from its own. A virtual machine numbers the functions as it likes.
	const mostPorts = 4
	offset := function.nodeGUID - function.systemGUID
	counted := function.nodeGUID != 0 && function.systemGUID != 0 && offset < mostPorts
	switch {
	case counted && int(offset) == function.number(), card.Model.Virtual, card.hasWholeSlot(function), !p.Host().InVM():
		return function.number() + 1, true
	case counted:
		return int(offset) + 1, true
	}
	return function.number() + 1, false
}

// physicalIndex reads a name such as "p1", which only an Ethernet interface has.
func (p *Port) physicalIndex() (int, bool) {
	if p.Netdev == "" || p.Layer != Ethernet {
		return 0, false
	}
	name := p.Host().Value(pciDevices, p.netFunction(), "net", p.Netdev, "phys_port_name")
	index, err := strconv.ParseUint(strings.TrimPrefix(name, "p"), 10, 8)
	return int(index), err == nil
}

func (c *Card) hasWholeSlot(function Function) bool {
	return slices.ContainsFunc(c.Functions, func(other Function) bool {
		return other.PCI != function.PCI && sameSlot(other.PCI, function.PCI)
	})
}

// Twins are the other functions of the same physical port, as on a Socket Direct card or in a DGX Spark.
// Traffic between twins never reaches the cable.
func (p *Port) Twins() []*Port {
	return slices.DeleteFunc(slices.Clone(p.Card.Ports), func(other *Port) bool { return !p.IsTwinOf(other) })
}

// IsTwinOf reports two functions of one physical port.
func (p *Port) IsTwinOf(other *Port) bool {
	return other != nil && p != other && p.Card == other.Card && p.Cage == other.Cage && !p.CageUnknown && !other.CageUnknown
}

// TwinRank is 0 for a physical port's first function, 1 for its next, and so on.
func (p *Port) TwinRank() (rank int) {
	for _, twin := range p.Twins() {
		rank += count(twin.ID.PCI < p.ID.PCI)
	}
	return rank
}

// HasTwins reports a card whose ports reach the host by more than one function.
func (c *Card) HasTwins() bool {
	return slices.ContainsFunc(c.Ports, func(port *Port) bool { return len(port.Twins()) > 0 })
}

// netFunction has the port's interface. It is another than the RDMA device's where one device serves two functions.
func (p *Port) netFunction() string { return cmp.Or(p.borrowed, p.ID.PCI) }
