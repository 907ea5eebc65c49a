package probe

import (
	"net/netip"
	"path"
	"slices"
	"strconv"
)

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
		if err != nil || isEmptyGID(address) {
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

// LacksGIDs reports a table in which every slot was read, and is empty. A healthy port costs one read.
func (p *Port) LacksGIDs() bool {
	empty := func(slot string) bool {
		address, err := netip.ParseAddr(p.Host().Value(p.dir, "gids", slot))
		return err == nil && isEmptyGID(address)
	}
	if !empty("0") {
		return false
	}
	slots, err := p.Host().List(path.Join(p.dir, "gids"))
	return err == nil && !slices.ContainsFunc(slots, func(slot string) bool { return !empty(slot) })
}

func isEmptyGID(address netip.Addr) bool {
	return address.IsUnspecified() || address == netip.MustParseAddr("fe80::")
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
