package probe

import (
	"path"
	"slices"
	"strings"
)

// Place is where a PCI function sits in its host.
type Place struct {
	PCI string
	// Root names its host bridge, and is empty if unknown. Bridges lead from there down to it.
	Root    string
	Bridges []string
	// Node is -1 where no memory is nearer than other. CPUs are the processors next to it.
	Node int
	CPUs CPUs
}

// PlaceOf reads the place of any PCI function.
func (h *Host) PlaceOf(address string) Place {
	dir := path.Join(pciDevices, address)
	place := Place{PCI: address, Node: h.numaNode(dir), CPUs: h.cpusIn(dir, "local_cpulist")}
	resolved, _ := h.RealPath(dir) // without it, the place has no root
	for part := range strings.SplitSeq(path.Dir(resolved), "/") {
		switch {
		case pciAddress.MatchString(part):
			place.Bridges = append(place.Bridges, part)
		case place.Root == "" && strings.HasPrefix(part, "pci") && strings.Contains(part, ":"):
			place.Root = part
		}
	}
	return place
}

// Between lists the bridges on the way to another function. Where the two share none, the way leads through the processor.
func (p Place) Between(other Place) (bridges []string, shareBridge bool) {
	shared := 0
	for shared < min(len(p.Bridges), len(other.Bridges)) && p.Bridges[shared] == other.Bridges[shared] {
		shared++
	}
	return slices.Concat(p.Bridges[shared:], other.Bridges[shared:]), shared > 0
}
