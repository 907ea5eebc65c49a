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
	// internal has the host's own interfaces on it: the bridges and the internal ports.
	// external has those that lead elsewhere, the members of a bond included.
	internal, external []string
}

func (s ovsSwitch) holds(name string) bool {
	return slices.Contains(s.internal, name) || slices.Contains(s.external, name)
}

// switchedWith has the interfaces of every switch that reaches the outside through one of some interfaces.
func (h *Host) switchedWith(names []string) ovsSwitch {
	var all ovsSwitch
	for _, s := range Fact(h, "openvswitch", h.readSwitches) {
		if slices.ContainsFunc(names, func(name string) bool { return slices.Contains(s.external, name) }) {
			all.add(s)
		}
	}
	return all
}

func (s *ovsSwitch) add(other ovsSwitch) {
	s.internal, s.external = append(s.internal, other.internal...), append(s.external, other.external...)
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
		if link.Master == kernelDatapath {
			all.external = append(all.external, link.Name)
		} else if link.Kind == KindOpenVSwitch {
			all.internal = append(all.internal, link.Name)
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
	ofType := func(kind string) []string { return ask("--bare", "--columns=name", "find", "Interface", "type="+kind) }
	internal := ofType("internal")
	var joined [][]string
	for _, bridge := range ask("list-br") {
		s := ovsSwitch{internal: []string{bridge}}
		for _, name := range ask("list-ifaces", bridge) {
			if slices.Contains(internal, name) {
				s.internal = append(s.internal, name)
			} else {
				s.external = append(s.external, name)
			}
		}
		switches, joined = append(switches, s), append(joined, append(ask("br-to-parent", bridge), bridge))
	}
	for _, patch := range ofType("patch") {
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
		if slices.ContainsFunc(names, s.holds) {
			one.add(s)
		} else {
			others = append(others, s)
		}
	}
	return append(others, one)
}
