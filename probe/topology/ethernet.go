package topology

import (
	"net/netip"
	"slices"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
)

// askEthernet maps the Ethernet links on which somebody answers. One answer is a cable, and more are a switch or a bridge.
func (c cabling) askEthernet(linked []*probe.Port) {
	ports := filter(linked, func(port *probe.Port) bool { return port.Layer == probe.Ethernet })
	awaitAddresses(ports)
	for i, neighbours := range probe.Each(ports, (*probe.Port).Neighbours) {
		if len(neighbours) == 0 {
			continue
		}
		near := ports[i]
		cable := Cable{Near: near, Why: Answered, Shared: len(neighbours) > 1}
		cable.Heard = filter(ports, func(port *probe.Port) bool { return port != near && answersAs(port, neighbours) })
		remote := filter(cable.Heard, func(port *probe.Port) bool { return onOtherHost(near, port) })
		switch {
		case len(cable.Heard) == 1 && !cable.Shared:
			cable.Far.Port = cable.Heard[0]
		case len(remote) == 1:
			cable.Far.Port = remote[0]
		default:
			cable.Far.Node = Node{Switch: cable.Shared, Description: neighbours[0].String()}
		}
		c[near] = cable
	}
}

// answersAs goes by the address of the port's interface, or of the bridge or bond that speaks for it.
func answersAs(port *probe.Port, neighbours []netip.Addr) bool {
	network, _ := port.Host().Network()
	return port.Link() != nil && slices.ContainsFunc(neighbours, func(address netip.Addr) bool {
		owner := network.Owner(address)
		return owner != "" && (owner == port.Netdev || owner == port.Link().Master)
	})
}

// awaitAddresses gives an interface that has just come up the second that IPv6 takes to check its address.
func awaitAddresses(ports []*probe.Port) {
	const patience = 4 * time.Second
	checking := func(port *probe.Port, view exec.View) bool {
		network, _ := view.Network()
		link := network.Link(port.Netdev)
		return link != nil && slices.ContainsFunc(link.Addresses, func(address exec.Address) bool { return address.Tentative })
	}
	waiting := filter(ports, func(port *probe.Port) bool { return checking(port, port.Host().View) })
	if len(waiting) == 0 {
		return
	}
	exec.Linger(waiting[0].Host().View, text.T("link-local addresses"), patience, false, func(bool, time.Duration) (bool, bool) {
		return false, !slices.ContainsFunc(waiting, func(port *probe.Port) bool { return checking(port, port.Host().Live()) })
	})
}
