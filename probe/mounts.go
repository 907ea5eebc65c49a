package probe

import (
	"net/netip"
	"slices"
	"strings"
)

// MountsThrough lists the network mounts whose server is reached through one of these interfaces.
func (h *Host) MountsThrough(links []string) []string {
	table, _ := h.Text("/proc/mounts")
	var mounts []string
	for line := range strings.Lines(table) {
		words := strings.Fields(line)
		if len(words) < 4 {
			continue
		}
		if server := mountServer(words[0], words[3]); server.IsValid() {
			if route, _ := h.RouteTo(server.String()); slices.Contains(links, route) {
				mounts = append(mounts, strings.ReplaceAll(words[1], `\040`, " "))
			}
		}
	}
	return mounts
}

// mountServer finds the address in an NFS or SMB option, or at the start of a Ceph or Lustre source.
func mountServer(source, options string) netip.Addr {
	for option := range strings.SplitSeq(options, ",") {
		if value, found := strings.CutPrefix(option, "addr="); found {
			source = value
		}
	}
	if address, err := netip.ParseAddr(source); err == nil {
		return address
	}
	address, _ := netip.ParseAddr(source[:max(0, strings.IndexAny(source, ":@"))])
	return address
}
