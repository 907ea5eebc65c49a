package probe

import (
	"path"
	"slices"
	"strconv"

	"ibwizard/probe/fabric"
)

const rdmaClass = "/sys/class/infiniband"

func (c *Card) readDevice(dir, device, function string) {
	h := c.Host
	if c.Firmware == "" {
		c.PSID, c.Firmware, c.GUID = h.Value(dir, "board_id"), Version(h.Value(dir, "fw_ver")), ParseGUID(h.Value(dir, "node_guid"))
	}
	entries, _ := h.List(path.Join(dir, "ports"))
	for _, entry := range entries {
		number, err := strconv.Atoi(entry)
		if err != nil {
			continue
		}
		port := &Port{ID: PortID{h.Name(), function, number}, Card: c, Device: device, dir: path.Join(dir, "ports", entry)}
		if number > 1 && !c.Model.SharedFunction && !port.isPhysical() {
			continue
		}
		port.readAttributes()
		c.Ports = append(c.Ports, port)
	}
}

// isPhysical judges a further port of a device that usually has one. In switchdev mode those are representors,
// which are Ethernet and have no GIDs. With dual-port RoCE it is the port of another function.
func (p *Port) isPhysical() bool {
	h := p.Host()
	if Layer(h.Value(p.dir, "link_layer")) == InfiniBand {
		return true
	}
	netdev := h.Value(p.dir, "gid_attrs/ndevs/0")
	for _, function := range p.Card.Functions {
		if function.NoDevice && slices.Contains(h.netdevs(function), netdev) {
			p.borrowed = function.PCI
		}
	}
	return p.borrowed != ""
}

// sharesDevice reports a port whose own function has further ports.
func (p *Port) sharesDevice() bool {
	return p.Card.Model.SharedFunction || slices.ContainsFunc(p.Card.Ports, func(other *Port) bool {
		return other != p && other.netFunction() == p.netFunction()
	})
}

// managementDir is where the port shows a subnet manager that runs on it.
func (p *Port) managementDir() string {
	if function := p.Function(); function.management != "" {
		return path.Join(function.deviceDir(function.management), "ports", strconv.Itoa(p.ID.Number))
	}
	return p.dir
}

func (p *Port) readAttributes() {
	value := func(name string) string { return p.Host().Value(p.dir, name) }
	number := func(name string) uint64 {
		parsed, _ := strconv.ParseUint(value(name), 0, 32)
		return parsed
	}
	p.State, p.Physical = parseState(value("state"), logicalStates), parseState(value("phys_state"), physicalStates)
	if layer := Layer(value("link_layer")); layer == InfiniBand || layer == Ethernet {
		p.Layer = layer
	}
	// A port without a link shows a made-up rate.
	if p.Linked() {
		p.Rate = ParseRate(value("rate"))
	}
	if p.Layer == InfiniBand {
		p.GUID = ParseGUID(value("gids/0"))
		p.LID, p.SMLID = uint16(number("lid")), uint16(number("sm_lid"))
		capabilities, _ := strconv.ParseUint(p.Host().Value(p.managementDir(), "cap_mask"), 0, 32)
		p.IsSM = (capabilities|number("cap_mask"))&fabric.IsSMBit != 0
	}
}

// PKeys lists the partitions that the subnet manager has put the port in. The top bit is full membership.
func (p *Port) PKeys() []uint16 {
	var keys []uint16
	// The table has 128 slots and is filled from the front, so a few empty ones end it.
	for slot, empty := 0, 0; empty < 4; slot++ {
		key, err := strconv.ParseUint(p.Host().Value(p.dir, "pkeys", strconv.Itoa(slot)), 0, 16)
		switch {
		case err != nil:
			return keys
		case key&0x7fff == 0:
			empty++
		default:
			keys = append(keys, uint16(key))
		}
	}
	return keys
}
