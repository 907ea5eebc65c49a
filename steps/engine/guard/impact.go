package guard

import (
	"slices"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
)

// Interrupts says in a sentence what a plan interrupts on a host. It is empty where nothing in use is cut.
func Interrupts(host *probe.Host, plan exec.Plan) string {
	names := distinct(slices.Concat(nameUsers(host, plan), namePortUsers(host, plan)))
	switch {
	case len(names) == 0:
		return ""
	case host.Name() == "":
		return text.Clean(text.F("This interrupts %s.", text.List(names)))
	}
	return text.Clean(text.F("On %s, this interrupts %s.", host.Name(), text.List(names)))
}

// Disturbs is false where a plan cuts only ports that nothing uses yet.
func Disturbs(host *probe.Host, plan exec.Plan) bool {
	network, _ := host.Network()
	isBarePort := func(name string) bool {
		port := steps.First(host.Ports(), func(port *probe.Port) bool { return port.Netdev == name })
		return port != nil && len(network.Link(name).Prefixes()) == 0
	}
	losesManager := func(port *probe.Port) bool { return port.IsSM && port.Linked() && takesLink(plan, port) }
	return len(namePortUsers(host, plan)) > 0 || slices.ContainsFunc(host.Ports(), losesManager) ||
		slices.ContainsFunc(CutLinks(host, plan), func(name string) bool { return !isBarePort(name) })
}

// nameUsers names the interfaces that a plan cuts, and what runs over them.
func nameUsers(host *probe.Host, plan exec.Plan) []string {
	cut := CutLinks(host, plan)
	if len(cut) == 0 {
		return nil
	}
	var names []string
	for _, link := range cut {
		if name := nameInUse(host, link); name != "" {
			names = append(names, name)
		}
	}
	for _, mount := range host.MountsThrough(cut) {
		names = append(names, text.F("the mount %s", mount))
	}
	live := liveCutLinks(host, plan)
	for _, guest := range host.GuestsBehind(live) {
		names = append(names, nameGuest(guest))
	}
	for _, network := range host.CephNetworksOn(live) {
		names = append(names, nameCephNetwork(network))
	}
	return names
}

// nameInUse names an interface with its addresses. It is empty for a port with neither a link nor an address.
func nameInUse(host *probe.Host, name string) string {
	network, _ := host.Network()
	link := network.Link(name)
	var addresses []string
	for _, prefix := range link.Prefixes() {
		addresses = append(addresses, prefix.String())
	}
	switch port := steps.First(host.Ports(), func(port *probe.Port) bool { return port.Netdev == name }); {
	case port != nil && (port.Linked() || len(addresses) > 0):
		return text.F("port %s (%s)", port.Label(), text.Series(append([]string{name}, addresses...)))
	case port != nil || link == nil || probe.IsGuestPlumbing(*link):
		return ""
	case len(addresses) > 0:
		return text.F("%s %s (%s)", link.Kind, name, text.Series(addresses))
	}
	return text.F("%s %s", link.Kind, name)
}
