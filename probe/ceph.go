package probe

import (
	"net/netip"
	"regexp"
	"slices"
	"strings"
)

// The file can hold a key, so only these lines are read.
var cephNetwork = regexp.MustCompile(`^\s*(public|cluster)[ _-]network\s*=([^#;]*)`)

// CephNetwork is one that Ceph's clients use, or one over which its disks replicate.
type CephNetwork struct {
	Public bool
	Prefix netip.Prefix
}

// CephNetworksOn lists the ones in which one of these interfaces has an address.
func (h *Host) CephNetworksOn(links []string) []CephNetwork {
	network, _ := h.Network()
	var own []netip.Prefix
	for _, name := range links {
		own = append(own, network.Link(name).Prefixes()...)
	}
	var found []CephNetwork
	// cephadm keeps a file for each daemon.
	for _, line := range h.Grep(cephNetwork, "/etc/ceph/*.conf", "/etc/pve/ceph.conf", "/var/lib/ceph/*-*/mon.*/config") {
		match := cephNetwork.FindStringSubmatch(line.Text)
		if match == nil {
			continue
		}
		for word := range strings.FieldsSeq(strings.NewReplacer(",", " ", `"`, " ").Replace(match[2])) {
			prefix, _ := netip.ParsePrefix(word) // what is not valid contains nothing
			ceph := CephNetwork{Public: match[1] == "public", Prefix: prefix.Masked()}
			if slices.ContainsFunc(own, func(p netip.Prefix) bool { return prefix.Contains(p.Addr()) }) && !slices.Contains(found, ceph) {
				found = append(found, ceph)
			}
		}
	}
	return found
}
