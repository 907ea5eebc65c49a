package probe

import (
	"maps"
	"net/netip"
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
	if running, err := h.Processes("corosync"); err == nil && len(running) == 0 {
		return nil
	}
	nodes := h.ringNodes()
	if len(nodes) > 0 && !slices.ContainsFunc(slices.Collect(maps.Values(nodes)), func(ring []string) bool { return len(ring) > 1 }) {
		return nil
	}
	addresses := map[int][]netip.Addr{}
	for number, ring := range nodes {
		addresses[number] = slices.Concat(Each(ring, h.resolve)...)
	}
	// A name may no longer resolve to what corosync was started with, and an old configuration has no list of nodes.
	const firstPort, mostLinks = 5405, 8
	for _, socket := range h.UDPSockets() {
		own, number := socket.Local.Addr(), int(socket.Local.Port())-firstPort
		listed := slices.Contains(slices.Concat(slices.Collect(maps.Values(addresses))...), own)
		if listed || !own.IsGlobalUnicast() || !h.socketsOf("corosync")[socket.Inode] {
			continue
		}
		if number < 0 || number >= mostLinks {
			number = 0
		}
		addresses[number] = append(addresses[number], own)
	}
	var links []ClusterLink
	for _, number := range slices.Sorted(maps.Keys(addresses)) {
		links = append(links, ClusterLink{number, addresses[number]})
	}
	return links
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
	for line := range strings.Lines(h.Query(exec.Run("getent", "ahosts", "--", name).Within(3 * time.Second)).Text) {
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
