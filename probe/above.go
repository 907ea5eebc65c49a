package probe

import (
	"slices"
	"strconv"

	"ibwizard/exec"
)

// Above is Network.Above through Open vSwitch and veth pairs too.
// It runs ovs-vsctl, so it is for plans and not for every pass.
func (h *Host) Above(names ...string) []string {
	network, _ := h.Network()
	above := network.Above(names...)
	for known := 0; known != len(above); {
		known = len(above)
		next := h.switchedWith(above).internal
		for _, link := range h.pluggedInto(above) {
			next = append(next, h.otherEnd(link))
		}
		for _, name := range next {
			if !slices.Contains(above, name) {
				above = append(above, name)
			}
		}
		above = network.Above(above...)
	}
	return slices.DeleteFunc(above, func(name string) bool { return name == kernelDatapath })
}

// pluggedInto lists the members and children of some interfaces, and the other ports of the switches that they feed.
func (h *Host) pluggedInto(names []string) []exec.Link {
	network, _ := h.Network()
	switched := h.switchedWith(names).external
	var plugged []exec.Link
	for _, link := range network.Links {
		// All switches share the datapath, so it joins nothing.
		member := link.Master != kernelDatapath && slices.Contains(names, link.Master)
		if member || slices.Contains(names, link.Parent) || slices.Contains(switched, link.Name) {
			plugged = append(plugged, link)
		}
	}
	return plugged
}

// otherEnd is empty unless the link is a veth with both ends on the host. An index may be one of a container's,
// so each end has to point at the other.
func (h *Host) otherEnd(link exec.Link) string {
	network, _ := h.Network()
	pointsAt := func(from, to exec.Link) bool {
		return from.Kind == "veth" && to.Kind == "veth" && h.Value(netClass, from.Name, "iflink") == strconv.Itoa(to.Index)
	}
	for _, other := range network.Links {
		if other.Name != link.Name && pointsAt(link, other) && pointsAt(other, link) {
			return other.Name
		}
	}
	return ""
}
