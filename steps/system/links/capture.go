package links

import (
	"cmp"
	"encoding/binary"
	"net/netip"
	"slices"
	"strconv"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
)

const netClass = "/sys/class/net"

// capturer reads the interfaces of one port.
type capturer struct {
	port    *probe.Port
	network exec.Network
	routes  []exec.Route
	// onCard names the interfaces that a reset of the port's card takes away.
	onCard []string
}

// Capture reads the state now.
func Capture(port *probe.Port) State {
	link := port.Link()
	if link == nil {
		return State{}
	}
	network, _ := port.Host().Network()
	c := capturer{port: port, network: network, routes: network.AllRoutes()}
	for _, sibling := range port.Card.Ports {
		c.onCard = append(c.onCard, c.withDescendants(sibling.Netdev)...)
	}
	return c.capture(*link)
}

func (c capturer) childrenOf(name string) []exec.Link {
	return steps.Where(c.network.Links, func(link exec.Link) bool { return name != "" && link.Parent == name })
}

func (c capturer) withDescendants(name string) []string {
	names := []string{name}
	for i := 0; i < len(names); i++ {
		for _, child := range c.childrenOf(names[i]) {
			if !slices.Contains(names, child.Name) {
				names = append(names, child.Name)
			}
		}
	}
	return names
}

func (c capturer) attribute(link, name string) string {
	return c.port.Host().Value(netClass, link, name)
}

func (c capturer) capture(link exec.Link) State {
	state := State{Up: link.Up, MTU: link.MTU}
	if c.port.Layer == probe.InfiniBand {
		state.Mode = cmp.Or(c.attribute(link.Name, "mode"), wordIf(link.Connected, Connected), Datagram)
	}
	c.captureSettings(link, &state)
	c.captureMaster(link, &state)
	c.captureAddresses(link, &state)
	c.captureRoutes(link, &state)
	for _, child := range c.childrenOf(link.Name) {
		if made, known := c.identify(child); known {
			made.State = c.capture(child)
			state.Children = append(state.Children, made)
			continue
		}
		for _, name := range c.withDescendants(child.Name) {
			state.lost = append(state.lost, text.F("the %s interface %s", c.network.Link(name).Kind, name))
		}
	}
	return state
}

// identify tells how a child was made, if it is of a kind that can be made again.
func (c capturer) identify(link exec.Link) (ChildState, bool) {
	child := ChildState{Name: link.Name, PKey: link.PKey, VLAN: link.VLAN, VLANProtocol: link.VLANProtocol}
	if key, err := strconv.ParseUint(c.attribute(link.Name, "pkey"), 0, 16); err == nil {
		child.PKey, child.BySysfs = uint16(key), true
	}
	return child, child.PKey != 0 || link.Kind == "vlan"
}

func (c capturer) captureMaster(link exec.Link, state *State) {
	const setByHand = "3"
	master := c.network.Link(link.Master)
	inBond := master != nil && master.Kind == "bond"
	if !inBond && c.attribute(link.Name, "addr_assign_type") == setByHand {
		state.lost = append(state.lost, text.F("the hardware address that was set on %s", link.Name))
	}
	if master == nil {
		return
	}
	hasMemberElsewhere := slices.ContainsFunc(c.network.Links, func(other exec.Link) bool {
		return other.Master == master.Name && !slices.Contains(c.onCard, other.Name)
	})
	switch {
	case inBond && state.Mode != "" && !hasMemberElsewhere: // the kernel deletes an IPoIB bond with its last member
		state.lost = append(state.lost, text.F("the bond %s with all that is on it", master.Name))
		return
	case master.Kind == probe.KindOpenVSwitch: // its daemon takes back an interface that returns under the same name
		state.inOpenVSwitch = true
		return
	case c.attribute(master.Name, "bridge/vlan_filtering") == "1":
		state.lost = append(state.lost, text.F("the VLANs that %s allows on %s", master.Name, link.Name))
	}
	state.Master, state.Bonded = master.Name, inBond
}

// madeByKernel tells the IPv6 link-local address that every interface gets from one such as fe80::1, which a person chose.
func madeByKernel(address netip.Addr) bool {
	raw := address.As16()
	return address.Is6() && address.IsLinkLocalUnicast() && binary.BigEndian.Uint32(raw[8:]) != 0
}

func (c capturer) captureAddresses(link exec.Link, state *State) {
	for _, address := range link.Addresses {
		switch prefix := address.Prefix; {
		case madeByKernel(prefix.Addr()):
			continue
		case address.Leased:
			state.lost = append(state.lost, text.F("the lease of %s on %s", prefix, link.Name))
			continue
		case prefix.Addr().IsLinkLocalUnicast():
			state.LinkLocal = append(state.LinkLocal, prefix)
		default:
			state.Addresses = append(state.Addresses, prefix)
		}
		if words := c.addressWords(link, address); words != nil {
			if state.AddressWords == nil {
				state.AddressWords = map[netip.Prefix][]string{}
			}
			state.AddressWords[address.Prefix] = words
		}
	}
}

// addressWords is nil where exec.AddAddress makes the same address.
func (c capturer) addressWords(link exec.Link, address exec.Address) []string {
	own, metric := address.Prefix.Addr(), c.addressMetric(link, address)
	// An IPv6 address is no route's source until it has been checked for duplicates, which needs a link.
	isSource := own.Is6() && slices.ContainsFunc(c.routes, func(route exec.Route) bool { return route.Source == own })
	options := words(
		pair("peer", wordIf(address.Peer.IsValid(), address.Peer.String())), pair("label", address.Label), pair("scope", address.Scope),
		pair("metric", number(metric)), []string{wordIf(address.NoPrefixRoute, "noprefixroute"), wordIf(address.NoDAD || isSource, "nodad")},
	)
	if len(options) == 0 && address.Broadcast == usualBroadcast(address.Prefix) {
		return nil
	}
	first := cmp.Or(wordIf(address.Peer.IsValid(), own.String()), address.Prefix.String())
	return words([]string{first}, pair("broadcast", addressText(address.Broadcast)), options)
}

// addressMetric is read from the route that the kernel made for the address.
func (c capturer) addressMetric(link exec.Link, address exec.Address) uint32 {
	const usualForIPv6 = 256
	for _, route := range c.routes {
		own := route.Protocol == exec.RouteByKernel && route.Link == link.Name && route.To == reach(address)
		if own && (route.To.Addr().Is4() || route.Metric != usualForIPv6) {
			return route.Metric
		}
	}
	return 0
}

// reach is the network that an address makes reachable.
func reach(address exec.Address) netip.Prefix { return cmp.Or(address.Peer, address.Prefix).Masked() }

func usualBroadcast(prefix netip.Prefix) netip.Addr {
	if !prefix.Addr().Is4() || prefix.Bits() > 30 {
		return netip.Addr{}
	}
	raw := prefix.Addr().As4()
	binary.BigEndian.PutUint32(raw[:], binary.BigEndian.Uint32(raw[:])|^uint32(0)>>prefix.Bits())
	return netip.AddrFrom4(raw)
}

func (c capturer) captureRoutes(link exec.Link, state *State) {
	var direct, indirect []exec.Route
	for _, route := range c.routes {
		sourced := route.Source.Is4() && state.holds(route.Source) && route.Link != "" && !slices.Contains(c.onCard, route.Link)
		switch {
		case route.Protocol == exec.RouteByKernel || (route.Link != link.Name && !sourced):
		case !c.lasting(route):
			state.lost = append(state.lost, describeRoute(route, route.Link))
		case sourced:
			state.Sourced = append(state.Sourced, route)
		case route.Via.IsValid():
			indirect = append(indirect, route)
		default:
			direct = append(direct, route)
		}
	}
	// A gateway may be reached over one of the direct routes, so those go first.
	state.Routes = direct
	for _, route := range indirect {
		reached := slices.ContainsFunc(link.Addresses, func(a exec.Address) bool {
			return !a.Leased && !a.NoPrefixRoute && reach(a).Contains(route.Via)
		}) || slices.ContainsFunc(direct, func(other exec.Route) bool { return other.To.Contains(route.Via) })
		if reached || needsNoRoute(route) {
			state.Routes = append(state.Routes, route)
		} else {
			state.lost = append(state.lost, describeRoute(route, link.Name))
		}
	}
}

func needsNoRoute(route exec.Route) bool {
	return route.OnLink || (route.Via.Is6() && route.Via.IsLinkLocalUnicast())
}

// lasting reports a route that a person or a configuration file made, and that can be made again as it is.
func (c capturer) lasting(route exec.Route) bool {
	if route.Unusual || !slices.Contains([]string{exec.RouteAtBoot, exec.RouteStatic, ""}, route.Protocol) {
		return false
	}
	// dhclient's routes look like a person's.
	if route.Protocol == exec.RouteAtBoot && route.To.Addr().Is4() && onlyLeased(c.network.Link(route.Link)) {
		return false
	}
	return !route.Source.IsValid() || c.lastingAddress(route.Source)
}

func onlyLeased(link *exec.Link) bool {
	if link == nil {
		return false
	}
	ipv4 := steps.Where(link.Addresses, func(a exec.Address) bool { return a.Prefix.Addr().Is4() })
	return len(ipv4) > 0 && !slices.ContainsFunc(ipv4, func(a exec.Address) bool { return !a.Leased })
}

func (c capturer) lastingAddress(address netip.Addr) bool {
	owner := c.network.Link(c.network.Owner(address))
	if owner == nil || madeByKernel(address) {
		return false
	}
	if owner.Parent != "" && slices.Contains(c.onCard, owner.Name) {
		if _, known := c.identify(*owner); !known {
			return false
		}
	}
	return slices.ContainsFunc(owner.Addresses, func(a exec.Address) bool { return a.Prefix.Addr() == address && !a.Leased })
}
