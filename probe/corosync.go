package probe

import (
	"maps"
	"net/netip"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"ibwizard/exec"
)

// The file can hold the cluster's key, so only these lines are read.
var ringAddress = regexp.MustCompile(`^\s*ring(\d+)_addr\s*:\s*(\S+)`)

// ClusterLink is one of the networks over which corosync reaches the other nodes.
type ClusterLink struct {
	Number int
	// Addresses are those of every node, this one included.
	Addresses []netip.Addr
}

// ClusterLinks is empty where corosync does not run, or has no other node to reach.
func (h *Host) ClusterLinks() []ClusterLink { return Fact(h, "corosync", h.readClusterLinks) }

func (h *Host) readClusterLinks() []ClusterLink {
	running, err := h.Processes("corosync")
	if err == nil && len(running) == 0 {
		return nil
	}
	var listed []netip.Addr
	addresses := map[int][]netip.Addr{}
	for number, nodes := range h.ringNodes() {
		ring := slices.Concat(Each(nodes, h.resolve)...)
		if listed = append(listed, ring...); len(nodes) > 1 {
			addresses[number] = ring
		}
	}
	// corosync may have been started with another file, or with a name that no longer resolves.
	for _, bound := range h.udpAddressesOf(running) {
		if own := bound.Addr(); own.IsGlobalUnicast() && !slices.Contains(listed, own) {
			number := linkAtPort(bound.Port())
			addresses[number] = append(addresses[number], own)
		}
	}
	var links []ClusterLink
	for _, number := range slices.Sorted(maps.Keys(addresses)) {
		links = append(links, ClusterLink{number, addresses[number]})
	}
	return links
}

// linkAtPort goes by corosync's usual ports. Any other counts as the first link's.
func linkAtPort(port uint16) int {
	const firstPort, mostLinks = 5405, 8
	if port < firstPort || port >= firstPort+mostLinks {
		return 0
	}
	return int(port - firstPort)
}

// udpAddressesOf lists what the UDP sockets of some processes are bound to.
func (h *Host) udpAddressesOf(processes []exec.Process) []netip.AddrPort {
	held := map[string]bool{}
	for _, process := range processes {
		for _, descriptor := range h.Glob(path.Join("/proc", strconv.Itoa(process.PID), "fd/*")) {
			target, _ := h.Link(descriptor)
			held[target] = true
		}
	}
	var bound []netip.AddrPort
	for _, socket := range h.UDPSockets() {
		if held["socket:["+socket.Inode+"]"] {
			bound = append(bound, socket.Local)
		}
	}
	return bound
}

// ringNodes has each link's names and addresses. Proxmox copies its own file over corosync's when it changes.
func (h *Host) ringNodes() map[int][]string {
	nodes := map[int][]string{}
	for _, line := range h.Grep(ringAddress, "/etc/corosync/corosync.conf", "/etc/pve/corosync.conf") {
		if match := ringAddress.FindStringSubmatch(line.Text); match != nil {
			if number, _ := strconv.Atoi(match[1]); !slices.Contains(nodes[number], match[2]) {
				nodes[number] = append(nodes[number], match[2])
			}
		}
	}
	return nodes
}

// resolve asks the host's own resolver, as corosync does.
func (h *Host) resolve(name string) []netip.Addr {
	if address, err := netip.ParseAddr(name); err == nil {
		return []netip.Addr{address.WithZone("")}
	}
	var addresses []netip.Addr
	answer := h.Query(exec.Run("getent", "ahosts", "--", name).Within(3 * time.Second))
	for line := range strings.Lines(answer.Text) {
		first, _, _ := strings.Cut(line, " ")
		if address, err := netip.ParseAddr(first); err == nil && !slices.Contains(addresses, address) {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

// ClusterCarriers names the interfaces that a cluster link depends on.
func (h *Host) ClusterCarriers(link ClusterLink) []string {
	network, _ := h.Network()
	var carriers []string
	for _, address := range link.Addresses {
		if owner := network.Owner(address); owner != "" {
			carriers = append(carriers, owner)
		} else if route, err := h.RouteTo(address.String()); err == nil && address.IsGlobalUnicast() {
			carriers = append(carriers, route)
		}
	}
	return carriers
}

// Fencing is what resets a node that has lost its cluster.
type Fencing int

// The kinds of fencing.
const (
	NoFencing Fencing = iota
	// FencesItself means that Proxmox's watchdog is armed on this node.
	FencesItself
	// FencesOthers means that the Proxmox cluster has HA resources, and this node's watchdog is idle.
	FencesOthers
	FencedByPacemaker
)

var haResource = regexp.MustCompile(`^(vm|ct):\s*\d+`)

// Fencing goes by the folder that watchdog-mux keeps while an HA service of this node holds the watchdog.
func (h *Host) Fencing() Fencing {
	switch pacemaker, _ := h.Processes("pacemakerd"); {
	case h.Exists("/run/watchdog-mux.active"):
		return FencesItself
	case len(h.Grep(haResource, "/etc/pve/ha/resources.cfg")) > 0:
		return FencesOthers
	case len(pacemaker) > 0:
		return FencedByPacemaker
	}
	return NoFencing
}
