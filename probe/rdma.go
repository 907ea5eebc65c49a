package probe

import (
	"path"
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
		// In switchdev mode, further numbers are representors.
		if err != nil || (number > 1 && !c.Model.SharedFunction) {
			continue
		}
		port := &Port{ID: PortID{h.Name(), function, number}, Card: c, Device: device, dir: path.Join(dir, "ports", entry)}
		port.readAttributes()
		c.Ports = append(c.Ports, port)
	}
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
		p.IsSM = number("cap_mask")&fabric.IsSMBit != 0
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
