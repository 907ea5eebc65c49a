package probe

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	pciDevices     = "/sys/bus/pci/devices"
	mellanoxVendor = "0x15b3"
)

var pciAddress = regexp.MustCompile(`^[0-9a-f]{4,8}:[0-9a-f]{2}:[0-9a-f]{2}\.[0-7]$`)

func (h *Host) readPCICards() (cards []*Card, complete bool) {
	addresses, err := h.List(pciDevices)
	// Hosts can have thousands of functions; what is read only here need not be remembered.
	once := h.Live()
	ours := Each(addresses, func(address string) bool {
		dir := path.Join(pciDevices, address)
		return pciAddress.MatchString(address) && once.Value(dir, "vendor") == mellanoxVendor && !once.Exists(path.Join(dir, "physfn"))
	})
	for i, address := range addresses {
		if !ours[i] {
			continue
		}
		function := h.readFunction(address)
		id, _ := strconv.ParseUint(h.Value(function.Dir(), "device"), 0, 16)
		model, recovery, known := ModelOf(uint16(id))
		if family := Family(strings.TrimSuffix(function.Driver, "_core")); !known && (family == Mlx4 || family == Mlx5) {
			model, known = unlistedModel(family), true
		}
		if !known {
			continue
		}
		if own := slices.IndexFunc(cards, func(card *Card) bool { return card.hasFunction(function, uint16(id)) }); own >= 0 {
			cards[own].Functions = append(cards[own].Functions, function)
			continue
		}
		cards = append(cards, &Card{
			Host: h, PCI: address, Model: model, DeviceID: uint16(id), Recovery: recovery, Functions: []Function{function},
		})
	}
	return Each(cards, (*Card).readFunctions), err == nil
}

// hasFunction goes by the slot, and by the system image GUID, which also joins the two slots of a Socket Direct card.
// A virtual machine can be given different cards as functions of one slot, and one card as two slots.
func (c *Card) hasFunction(function Function, id uint16) bool {
	// Two cards that were given the same GUIDs by hand are still two.
	clones := func(known Function) bool {
		return known.nodeGUID != 0 && known.nodeGUID == function.nodeGUID && !sameSlot(known.PCI, function.PCI)
	}
	if c.Model.SharedFunction || c.Model.Virtual || c.DeviceID != id || slices.ContainsFunc(c.Functions, clones) {
		return false
	}
	return slices.ContainsFunc(c.Functions, func(known Function) bool {
		identified := known.systemGUID != 0 && function.systemGUID != 0
		if identified && known.systemGUID == function.systemGUID {
			return true
		}
		return sameSlot(known.PCI, function.PCI) && (!identified || !c.Host.InVM())
	})
}

func sameSlot(a, b string) bool { return a[:len(a)-1] == b[:len(b)-1] }

func (c *Card) readFunctions() *Card {
	for _, function := range c.Functions {
		if function.Device != "" && !function.PassedThrough() && !c.Recovery {
			c.readDevice(function.deviceDir(function.Device), function.Device, function.PCI)
		}
	}
	for i := range c.Functions {
		function := &c.Functions[i]
		entries, _ := c.Host.List(function.Dir())
		for _, entry := range entries {
			c.VirtualFunctions += count(strings.HasPrefix(entry, "virtfn"))
		}
		if function.Device != "" || function.PassedThrough() || c.Recovery {
			continue
		}
		if function.Absorbed = c.absorbs(*function); function.Absorbed {
			continue
		}
		c.Ports = append(c.Ports, &Port{ID: PortID{c.Host.Name(), function.PCI, 1}, Card: c})
		if slices.Contains(entries, "mlx4_port2") {
			c.Ports = append(c.Ports, &Port{ID: PortID{c.Host.Name(), function.PCI, 2}, Card: c})
		}
	}
	for _, port := range c.Ports {
		port.readNetdev()
	}
	if c.NVLinkBridge = c.managesNVLink(); c.NVLinkBridge {
		c.Ports = nil
	}
	return c
}

// absorbs reports that another function's RDMA device serves one that has none: it lists that port, or the two are in a bond.
// The kernel names a bond's device mlx5_bond_N, but rdma-core renames it.
func (c *Card) absorbs(function Function) bool {
	if function.Unbound {
		return false
	}
	if slices.ContainsFunc(c.Ports, func(port *Port) bool { return port.borrowed == function.PCI }) {
		return true
	}
	return slices.ContainsFunc(c.Functions, func(other Function) bool {
		if other.Device == "" {
			return false
		}
		bond := c.Host.bondOf(function)
		return strings.Contains(other.Device, "_bond_") || (bond != "" && bond == c.Host.bondOf(other))
	})
}

// bondOf names the bond or team that a function's interface is in.
func (h *Host) bondOf(function Function) string {
	for _, name := range h.netdevs(function) {
		dir := path.Join(function.Dir(), "net", name)
		if master, err := h.Link(path.Join(dir, "master")); err == nil && !h.Exists(path.Join(dir, "brport")) {
			return path.Base(master)
		}
	}
	return ""
}
