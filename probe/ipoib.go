package probe

import (
	"cmp"
	"strconv"
)

// IPoIB is an interface that has to join its partition's broadcast group.
type IPoIB struct {
	Name string
	// Key is its partition, without the bit for full membership.
	Key uint16
}

// IPoIBs lists those of an InfiniBand port. Its own is left out where it only carries children that are in use.
func (p *Port) IPoIBs() []IPoIB {
	if p.Layer != InfiniBand || p.Netdev == "" {
		return nil
	}
	var found []IPoIB
	for _, child := range p.Children() {
		if child.PKey != 0 && (child.Up || len(child.Prefixes()) > 0) {
			found = append(found, IPoIB{child.Name, child.PKey & DefaultPartition})
		}
	}
	if own := p.Link(); len(found) > 0 && own != nil && len(own.Prefixes()) == 0 && own.Master == "" {
		return found
	}
	key, _ := strconv.ParseUint(p.Host().Value(netClass, p.Netdev, "pkey"), 0, 16)
	return append([]IPoIB{{p.Netdev, cmp.Or(uint16(key)&DefaultPartition, DefaultPartition)}}, found...)
}

// IPoIBCarrier is not known for an interface that is down. Carrier comes with the first join, and outlasts a
// restart of the subnet manager even if the next join fails.
func (h *Host) IPoIBCarrier(netdev string) (has, known bool) {
	value := h.Value(netClass, netdev, "carrier")
	return value == "1", value == "1" || value == "0"
}

// WireMTU is the largest packet of the port's link, in bytes; 0 where that cannot be asked.
func (p *Port) WireMTU() int { return p.onFabric().MTU() }
