package probe

import (
	"net/netip"
	"path"
	"slices"
	"strconv"
	"strings"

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

// ErrorCounters are those whose rise means a bad cable or module.
var ErrorCounters = []string{"symbol_error", "port_rcv_errors", "link_error_recovery", "link_downed", "local_link_integrity_errors"}

// Counters maps a counter's name to its total. One that cannot be read is left out.
type Counters map[string]uint64

// Counters reads the named counters now.
func (p *Port) Counters(names ...string) Counters {
	counters := Counters{}
	for _, name := range names {
		if total, err := strconv.ParseUint(p.Host().Live().Value(p.dir, "counters", name), 10, 64); err == nil {
			counters[name] = total
		}
	}
	return counters
}

// Since returns the counters that have risen, with their rise.
func (c Counters) Since(before Counters) Counters {
	risen := Counters{}
	for name, total := range c {
		if old, read := before[name]; read && total > old {
			risen[name] = total - old
		}
	}
	return risen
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

// GID is one entry of a RoCE port's address table.
type GID struct {
	Index   int
	Address netip.Addr
	Version int
	Netdev  string
}

// GIDs lists the entries in use.
func (p *Port) GIDs() []GID {
	const slotsRead = 32
	var gids []GID
	for index := range slotsRead {
		slot := strconv.Itoa(index)
		address, err := netip.ParseAddr(p.Host().Value(p.dir, "gids", slot))
		if err != nil || address.IsUnspecified() || address == netip.MustParseAddr("fe80::") {
			continue
		}
		gid := GID{Index: index, Address: address.Unmap(), Version: 1, Netdev: p.Host().Value(p.dir, "gid_attrs/ndevs", slot)}
		if p.Host().Value(p.dir, "gid_attrs/types", slot) == RoCEModes[2] {
			gid.Version = 2
		}
		gids = append(gids, gid)
	}
	return gids
}

// RoCEModes are the kernel's names for the RoCE versions.
var RoCEModes = []string{1: "IB/RoCE v1", 2: "RoCE v2"}

// RoCEConfig is where rdma_cm keeps each device's settings.
const RoCEConfig = "/sys/kernel/config/rdma_cm"

// RoCEModeFile holds the default RoCE version, once the device's folder has been made.
func (p *Port) RoCEModeFile() string {
	return path.Join(RoCEConfig, p.Device, "ports", strconv.Itoa(p.ID.Number), "default_roce_mode")
}

// NewestRoCE is the highest version that the port has addresses for; 0 if it has none.
func (p *Port) NewestRoCE() int {
	newest := 0
	for _, gid := range p.GIDs() {
		newest = max(newest, gid.Version)
	}
	return newest
}

// DefaultRoCE is the version that rdma_cm programs use. Making the folder to read it would be a change,
// so without one it is taken to be the kernel's own choice, the newest.
func (p *Port) DefaultRoCE() int {
	if version := slices.Index(RoCEModes, p.Host().Value(p.RoCEModeFile())); version > 0 {
		return version
	}
	return p.NewestRoCE()
}

// Mode is a port's LINK_TYPE, as mlx4's sysfs files spell it; empty if unknown.
type Mode string

// The port modes.
const (
	ModeIB   Mode = "ib"
	ModeEth  Mode = "eth"
	ModeAuto Mode = "auto"
)

// Name is the mode for people.
func (m Mode) Name() string {
	return map[Mode]string{ModeIB: string(InfiniBand), ModeEth: string(Ethernet), ModeAuto: "auto", "": "unknown"}[m]
}

// ModeFile switches an mlx4 port at once. It is empty for other cards.
func (p *Port) ModeFile() string {
	file := path.Join(p.Card.Dir(), "mlx4_port"+strconv.Itoa(p.ID.Number))
	if p.Card.Model.Family != Mlx4 || !p.Card.Flashable() || !p.Host().Exists(file) {
		return ""
	}
	return file
}

// Mode is the setting in force now.
func (p *Port) Mode() Mode {
	if file := p.ModeFile(); file != "" {
		if mode, _ := ParseModeFile(p.Host().Value(file)); mode != "" {
			return mode
		}
	}
	return map[Layer]Mode{InfiniBand: ModeIB, Ethernet: ModeEth}[p.Layer]
}

// ParseModeFile reads mlx4_portN: "ib", "eth", or "auto (ib)".
func ParseModeFile(text string) (set, sensed Mode) {
	words := strings.FieldsFunc(text, func(r rune) bool { return r < 'a' || r > 'z' })
	if len(words) == 0 || !slices.Contains([]Mode{ModeIB, ModeEth, ModeAuto}, Mode(words[0])) {
		return "", ""
	}
	return Mode(words[0]), Mode(words[len(words)-1])
}
