package probe

import (
	"net/netip"
	"strconv"
	"strings"
)

// ARPEntry is one IPv4 neighbour whose hardware address the kernel has.
type ARPEntry struct {
	Address        netip.Addr
	Hardware, Link string
	// Permanent entries were set by a person.
	Permanent bool
}

// ARPEntries lists the complete entries of one interface.
func (h *Host) ARPEntries(link string) []ARPEntry {
	const complete, permanent = 0x2, 0x4
	table, _ := h.Text("/proc/net/arp") // a folder has none
	var entries []ARPEntry
	for line := range strings.Lines(table) {
		fields := strings.Fields(line)
		if len(fields) < 5 || fields[len(fields)-1] != link {
			continue
		}
		address, err := netip.ParseAddr(fields[0])
		flags, _ := strconv.ParseUint(fields[2], 0, 16)
		if err == nil && flags&complete != 0 {
			entries = append(entries, ARPEntry{Address: address, Hardware: fields[3], Link: link, Permanent: flags&permanent != 0})
		}
	}
	return entries
}
