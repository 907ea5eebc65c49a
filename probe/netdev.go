package probe

import (
	"cmp"
	"net/netip"
	"path"
	"strconv"
	"strings"

	"ibwizard/exec"
)

const (
	netClass       = "/sys/class/net"
	infinibandType = "32"
)

func (p *Port) readNetdev() {
	h, parent := p.Host(), path.Join(pciDevices, p.netFunction(), "net")
	names, _ := h.List(parent)
	for _, name := range names {
		dir := path.Join(parent, name)
		child := h.Value(dir, "iflink") != h.Value(dir, "ifindex") || h.Value(dir, "parent") != ""
		layer := map[string]Layer{"1": Ethernet, infinibandType: InfiniBand}[h.Value(dir, "type")]
		// Old kernels give every IPoIB interface the first port's number.
		otherLayer := layer != "" && p.Layer != "" && layer != p.Layer
		if child || otherLayer || !p.owns(dir) {
			continue
		}
		p.Netdev, p.Layer = name, cmp.Or(p.Layer, layer)
		// An Ethernet port's RDMA rate is only a translation into InfiniBand's names.
		if mbps, _ := strconv.Atoi(h.Value(dir, "speed")); p.Layer == Ethernet && p.Linked() && mbps > 0 {
			p.Rate.Gbps = float64(mbps) / 1000
		}
		break
	}
	if p.Layer == Ethernet {
		p.Rate.Name, p.Rate.Lanes = "", 0
	}
}

func (p *Port) owns(dir string) bool {
	h := p.Host()
	if !p.sharesDevice() {
		return !strings.HasPrefix(h.Value(dir, "phys_port_name"), "pf") // not a representor
	}
	// Cards that were never given GUIDs have the same one on both ports.
	if h.Value(dir, "type") == infinibandType && p.GUID != 0 && !p.GUID.Blank() {
		return ParseGUID(h.Value(dir, "address")) == p.GUID
	}
	index, _ := strconv.Atoi(h.Value(dir, "dev_port"))
	return index+1 == p.ID.Number
}

// Link is the port's interface; nil if it has none, or if that cannot be read.
func (p *Port) Link() *exec.Link {
	network, _ := p.Host().Network()
	return network.Link(p.Netdev)
}

// Children lists the interfaces that are built directly on the port's own, such as P_Key children.
func (p *Port) Children() []exec.Link {
	network, _ := p.Host().Network()
	var children []exec.Link
	for _, link := range network.Links {
		if p.Netdev != "" && link.Parent == p.Netdev {
			children = append(children, link)
		}
	}
	return children
}

// Addresses lists those of the port's interface and of all that is built on it.
func (p *Port) Addresses() []netip.Prefix {
	network, _ := p.Host().Network()
	var prefixes []netip.Prefix
	for _, name := range network.Above(p.Netdev) {
		prefixes = append(prefixes, network.Link(name).Prefixes()...)
	}
	return prefixes
}

// IPoIBModeFile holds "datagram" or "connected".
func IPoIBModeFile(netdev string) string { return path.Join(netClass, netdev, "mode") }

// IPoIBMode is empty for an Ethernet port.
func (p *Port) IPoIBMode() string { return p.Host().Value(IPoIBModeFile(p.Netdev)) }

// CanConnect reports whether IPoIB's connected mode is possible. The kernel tests the same bit.
func (p *Port) CanConnect() bool {
	first, _, _ := strings.Cut(p.Host().Value(netClass, p.Netdev, "address"), ":")
	flags, err := strconv.ParseUint(first, 16, 8)
	return p.Layer == InfiniBand && err == nil && flags&0x80 != 0
}

// SentBytes is the interface's own count, which leaves out RDMA traffic.
func (p *Port) SentBytes() (uint64, bool) {
	total, err := strconv.ParseUint(p.Host().Live().Value(netClass, p.Netdev, "statistics/tx_bytes"), 10, 64)
	return total, err == nil
}
