package probe

import (
	"slices"
	"strings"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/text"
)

// The kernel knows Open vSwitch's bridges only as internal ports, and shows every other port as a member of one datapath.
const (
	KindOpenVSwitch   = "openvswitch"
	kernelDatapath    = "ovs-system"
	userspaceDatapath = "ovs-netdev"
)

// ovsSwitch is an Open vSwitch bridge, with those that are joined to it by patch ports or are VLANs of it.
type ovsSwitch struct {
	// bridges are interfaces too. members has every other interface, those of a bond included.
	bridges, members []string
}

// Above is Network.Above through Open vSwitch too. It runs ovs-vsctl, so it is for plans and not for every pass.
func (h *Host) Above(names ...string) []string {
	network, _ := h.Network()
	above := network.Above(names...)
	for known := 0; known != len(above); {
		known = len(above)
		for _, s := range h.switchesFedBy(above) {
			for _, name := range slices.Concat(s.bridges, s.members) {
				endsHere := slices.Contains(s.bridges, name) || isInternalPort(network.Link(name))
				if endsHere && !slices.Contains(above, name) {
					above = append(above, name)
				}
			}
		}
		above = network.Above(above...)
	}
	return slices.DeleteFunc(above, func(name string) bool { return name == kernelDatapath })
}

func isInternalPort(link *exec.Link) bool { return link != nil && link.Kind == KindOpenVSwitch }

// switchesFedBy finds the switches that reach the outside through one of some interfaces.
func (h *Host) switchesFedBy(names []string) []ovsSwitch {
	network, _ := h.Network()
	feeds := func(member string) bool {
		return slices.Contains(names, member) && !isInternalPort(network.Link(member))
	}
	var fed []ovsSwitch
	for _, s := range Fact(h, "openvswitch", h.readSwitches) {
		if slices.ContainsFunc(s.members, feeds) {
			fed = append(fed, s)
		}
	}
	return fed
}

func (h *Host) readSwitches() []ovsSwitch {
	network, _ := h.Network()
	if network.Link(kernelDatapath) == nil && network.Link(userspaceDatapath) == nil {
		return nil
	}
	if switches, err := h.askSwitches(); err == nil {
		return switches
	}
	// Without root, or with the database stopped, any port may lead to any bridge.
	var all ovsSwitch
	for _, link := range network.Links {
		if link.Master == kernelDatapath || isInternalPort(&link) {
			all.members = append(all.members, link.Name)
		}
	}
	return []ovsSwitch{all}
}

// askSwitches never lists an interface's options as a whole, since a tunnel keeps its key there.
func (h *Host) askSwitches() (switches []ovsSwitch, err error) {
	ask := func(args ...string) []string {
		if err != nil {
			return nil
		}
		output := h.Query(exec.Run(append([]string{"ovs-vsctl", "--timeout=5"}, args...)...).Within(10 * time.Second))
		err = output.Failed()
		return strings.Fields(text.Clean(strings.NewReplacer(`"`, "", "\n", " ").Replace(output.Text)))
	}
	var joined [][]string
	for _, bridge := range ask("list-br") {
		switches = append(switches, ovsSwitch{bridges: []string{bridge}, members: ask("list-ifaces", bridge)})
		joined = append(joined, append(ask("br-to-parent", bridge), bridge))
	}
	for _, patch := range ask("--bare", "--columns=name", "find", "Interface", "type=patch") {
		joined = append(joined, append(ask("--if-exists", "get", "Interface", patch, "options:peer"), patch))
	}
	for _, names := range joined {
		switches = joinSwitches(switches, names)
	}
	return switches, err
}

// joinSwitches makes one switch of those that hold any of some interfaces.
func joinSwitches(switches []ovsSwitch, names []string) []ovsSwitch {
	var one ovsSwitch
	var others []ovsSwitch
	for _, s := range switches {
		if slices.ContainsFunc(slices.Concat(s.bridges, s.members), func(name string) bool { return slices.Contains(names, name) }) {
			one.bridges, one.members = append(one.bridges, s.bridges...), append(one.members, s.members...)
		} else {
			others = append(others, s)
		}
	}
	return append(others, one)
}
