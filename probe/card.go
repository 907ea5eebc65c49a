package probe

import (
	"path"
	"slices"
	"strconv"
	"strings"
)

// Card is one adapter with one flash, and all its PCI functions, in however many slots.
type Card struct {
	Host *Host
	// PCI is the address of the first function. In a tree with no PCI part, it is the RDMA device's name.
	PCI       string
	Model     Model
	DeviceID  uint16
	Recovery  bool
	Functions []Function
	Ports     []*Port
	// PSID, Firmware and GUID are those of the running firmware; empty without an RDMA device.
	PSID     string
	Firmware Version
	GUID     GUID
	// VirtualFunctions counts the ones that are switched on.
	VirtualFunctions int
	// NVLinkBridge cards belong to NVIDIA's fabric manager, and are given no Ports.
	NVLinkBridge bool
}

// PassedThrough reports a card of which a virtual machine owns any function.
func (c *Card) PassedThrough() bool { return slices.ContainsFunc(c.Functions, Function.PassedThrough) }

// HasPCI is false in a captured tree that lacks the PCI part.
func (c *Card) HasPCI() bool { return len(c.Functions) > 0 }

// Flashable reports a card whose firmware and stored settings belong to this host.
func (c *Card) Flashable() bool {
	return c.HasPCI() && !c.Model.Virtual && !c.Recovery && !c.PassedThrough() && !c.NVLinkBridge
}

// Dir is the first function's folder in sysfs.
func (c *Card) Dir() string { return path.Join(pciDevices, c.PCI) }

// Label names the card in a sentence.
func (c *Card) Label() string { return ShortName(c.Host.Name(), c.PCI) }

// Inventory is all the RDMA hardware of a host.
type Inventory struct {
	Cards []*Card
	// Foreign names other vendors' RDMA devices.
	Foreign []string
	// Complete is false where the list of PCI devices could not be read.
	Complete bool
}

// Inventory reads the cards from sysfs. It needs no tool and no root.
func (h *Host) Inventory() Inventory {
	return Fact(h, "inventory", func() Inventory {
		cards, complete := h.readPCICards()
		inventory := Inventory{Cards: cards, Complete: complete}
		h.addDevicesWithoutCard(&inventory)
		return inventory
	})
}

// Cards lists the ConnectX cards.
func (h *Host) Cards() []*Card { return h.Inventory().Cards }

// Ports lists every port of every card.
func (h *Host) Ports() []*Port {
	var ports []*Port
	for _, card := range h.Cards() {
		ports = append(ports, card.Ports...)
	}
	return ports
}

// Port finds a port; nil if it is not there now.
func (h *Host) Port(id PortID) *Port {
	for _, port := range h.Ports() {
		if port.ID == id {
			return port
		}
	}
	return nil
}

func (h *Host) addDevicesWithoutCard(inventory *Inventory) {
	claimed := map[string]bool{}
	for _, card := range inventory.Cards {
		for _, function := range card.Functions {
			devices, _ := h.List(path.Join(function.Dir(), "infiniband"))
			for _, device := range devices {
				claimed[device] = device == function.Device || h.Value(function.deviceDir(device), "hca_type") != ""
			}
		}
	}
	devices, _ := h.List(rdmaClass) // absent until a driver loads
	for _, device := range devices {
		dir := path.Join(rdmaClass, device)
		if claimed[device] || h.Live().Exists(path.Join(dir, "device/physfn")) {
			continue
		}
		id, _ := strconv.ParseUint(strings.TrimPrefix(h.Value(dir, "hca_type"), "MT"), 10, 16)
		model, _, known := ModelOf(uint16(id))
		if family := Family(strings.Split(device, "_")[0]); !known && (family == Mlx4 || family == Mlx5) {
			model, known = unlistedModel(family), true
		}
		switch {
		case !known:
			inventory.Foreign = append(inventory.Foreign, device)
		case h.Exists(path.Join(dir, "device/sfnum")): // a sub-function belongs to its card
		case h.isSubDevice(dir, inventory.Cards):
		default:
			card := &Card{Host: h, PCI: device, Model: model, DeviceID: uint16(id)}
			card.readDevice(dir, device, device)
			inventory.Cards = append(inventory.Cards, card)
		}
	}
	for _, card := range inventory.Cards {
		card.numberCages()
	}
}

// isSubDevice reports a second RDMA device of a known card, which shares the first one's GUIDs.
func (h *Host) isSubDevice(dir string, cards []*Card) bool {
	guid := h.identity(dir, "node_guid")
	sharesGUID := func(card *Card) bool { return card.GUID == guid }
	return guid != 0 && h.identity(dir, "sys_image_guid") != 0 && slices.ContainsFunc(cards, sharesGUID)
}
