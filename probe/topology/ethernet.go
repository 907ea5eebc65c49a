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
		near := ports[i]
		// A twin answers from inside the chip.
		neighbours = slices.DeleteFunc(neighbours, func(address netip.Addr) bool {
			return slices.ContainsFunc(near.Twins(), func(twin *probe.Port) bool { return answersAs(twin, []netip.Addr{address}) })
		})
		if len(neighbours) > 0 {
			c[near] = cableTo(near, neighbours, ports)
		}
	}
}

func cableTo(near *probe.Port, neighbours []netip.Addr, ports []*probe.Port) Cable {
	cable := Cable{Near: near, Why: Answered}
	cable.Heard = filter(ports, func(port *probe.Port) bool { return port != near && answersAs(port, neighbours) })
	physical := oneOfEachTwin(near, cable.Heard)
	cable.Shared = len(neighbours)-(len(cable.Heard)-len(physical)) > 1
	remote := filter(physical, func(port *probe.Port) bool { return onOtherHost(near, port) })
	switch {
	case len(physical) == 1 && !cable.Shared:
		cable.Far.Port = physical[0]
	case len(remote) == 1:
		cable.Far.Port = remote[0]
	default:
		// A card like this one would answer with as many voices, without any switch.
		cable.Shared = cable.Shared && len(neighbours) != len(near.Twins())+1
		cable.Far.Node = Node{Switch: cable.Shared, Description: neighbours[0].String()}
	}
	return cable
}

// oneOfEachTwin keeps, of each physical port, the function that suits the near one: in its subnet, or else of its rank.
func oneOfEachTwin(near *probe.Port, heard []*probe.Port) []*probe.Port {
	return filter(heard, func(port *probe.Port) bool {
		twins := filter(heard, func(other *probe.Port) bool { return other == port || other.IsTwinOf(port) })
		for _, suits := range []func(near, far *probe.Port) bool{ShareSubnet, likeTwins} {
			if suited := filter(twins, func(far *probe.Port) bool { return suits(near, far) }); len(suited) > 0 {
				twins = suited
			}
		}
		return twins[0] == port
	})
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
