package links

import (
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/text"
)

// words joins groups of words for the ip command, without the empty ones.
func words(groups ...[]string) []string {
	return slices.DeleteFunc(slices.Concat(groups...), func(word string) bool { return word == "" })
}

func wordIf(applies bool, word string) string {
	if !applies {
		return ""
	}
	return word
}

// pair is nothing where there is no value.
func pair(name, value string) []string { return []string{wordIf(value != "", name), value} }

func number(value uint32) string { return wordIf(value != 0, strconv.FormatUint(uint64(value), 10)) }

func addressText(address netip.Addr) string { return wordIf(address.IsValid(), address.String()) }

// routeCommand appends, so that a route which has come since still goes first.
func routeCommand(route exec.Route, netdev string) []string {
	return append([]string{"ip", "route", "append"}, RouteWords(route, netdev)...)
}

// RouteWords writes a route as `ip route` takes it.
func RouteWords(route exec.Route, netdev string) []string {
	otherFamily := route.Via.Is6() && route.To.Addr().Is4()
	return words(
		[]string{route.To.String()},
		[]string{wordIf(route.Via.IsValid(), "via"), wordIf(otherFamily, "inet6"), addressText(route.Via), "dev", netdev},
		pair("table", number(route.Table)), pair("proto", wordIf(route.Protocol != exec.RouteAtBoot, route.Protocol)),
		pair("scope", route.Scope), pair("src", addressText(route.Source)), pair("metric", number(route.Metric)),
		[]string{wordIf(route.OnLink, "onlink")}, strings.Fields(route.Options),
	)
}

func (c ChildState) command(parent string) []string {
	add := []string{"ip", "link", "add", "link", parent, "name", c.Name, "type"}
	if c.PKey != 0 {
		return append(add, "ipoib", "pkey", fmt.Sprintf("0x%04x", c.PKey), "mode", Datagram)
	}
	return words(add, []string{"vlan"}, pair("protocol", c.VLANProtocol), []string{"id", strconv.Itoa(c.VLAN)})
}

func describeRoute(route exec.Route, netdev string) string {
	// A routing daemon may have made thousands.
	if !slices.Contains([]string{exec.RouteAtBoot, exec.RouteStatic, ""}, route.Protocol) {
		return text.F("the routes that a daemon (proto %s) gave %s", route.Protocol, netdev)
	}
	if route.Table != 0 {
		return text.F("the route to %s over %s in table %d", route.To, netdev, route.Table)
	}
	return text.F("the route to %s over %s", route.To, netdev)
}

// describe names all that the state holds.
func (s State) describe(netdev string) []string {
	var parts []string
	if s.Master != "" {
		parts = append(parts, text.F("the place of %s in %s", netdev, s.Master))
	}
	if s.inOpenVSwitch {
		parts = append(parts, text.F("the place of %s in Open vSwitch", netdev))
	}
	for _, address := range s.ownAddresses() {
		parts = append(parts, text.F("the address %s on %s", address, netdev))
	}
	for _, route := range s.Routes {
		parts = append(parts, describeRoute(route, netdev))
	}
	for _, route := range s.Sourced {
		parts = append(parts, describeRoute(route, route.Link))
	}
	for _, child := range s.Children {
		parts = append(append(parts, text.F("the interface %s", child.Name)), child.describe(child.Name)...)
	}
	return parts
}

// allLost names what cannot be put back, on the children too.
func (s State) allLost() []string {
	lost := slices.Clone(s.lost)
	for _, child := range s.Children {
		lost = append(lost, child.allLost()...)
	}
	slices.Sort(lost)
	return slices.Compact(lost)
}

// withoutRoutes counts some routes as lost.
func (s State) withoutRoutes(netdev string, gone func(exec.Route) bool) State {
	s.lost, s.Children = slices.Clone(s.lost), slices.Clone(s.Children)
	for _, route := range s.Routes {
		if gone(route) {
			s.lost = append(s.lost, describeRoute(route, netdev))
		}
	}
	s.Routes = slices.DeleteFunc(slices.Clone(s.Routes), gone)
	for i, child := range s.Children {
		s.Children[i].State = child.withoutRoutes(child.Name, gone)
	}
	return s
}
