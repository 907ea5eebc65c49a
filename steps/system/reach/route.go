package reach

import (
	"errors"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"ibwizard/exec"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system/links"
)

// Detour is a route that takes a link's traffic another way.
type Detour struct {
	// From is the end whose host has the route.
	From End
	To   netip.Addr
	// Over is the interface that the traffic takes; empty where it is dropped.
	Over string
	// Route is the one that decides. Its To is not valid where it could not be told.
	Route exec.Route
}

// FindDetour asks the kernel which way a path's packets take. It sends nothing.
func FindDetour(path Path) (Detour, bool) {
	if path.LinkLocal() || path.Near.Port == nil {
		return Detour{}, false
	}
	host := path.Near.Port.Host()
	over, err := host.RouteTo(path.Far.Address.String())
	detour := Detour{From: path.Near, To: path.Far.Address, Over: over, Route: decidingRoute(host, path.Far.Address, over)}
	if errors.Is(err, exec.ErrUnknown) {
		return Detour{}, false
	}
	// A gateway for a neighbour is as wrong as another interface.
	viaGateway := detour.Route.Via.IsValid() && detour.Route.Via != path.Far.Address
	return detour, over != path.Near.Link.Name || viaGateway
}

// decidingRoute is the narrowest one to an address over an interface. Of equals, it is that of the main table.
func decidingRoute(host *probe.Host, to netip.Addr, over string) (deciding exec.Route) {
	network, _ := host.Network()
	for _, route := range network.AllRoutes() {
		sameWay := route.Link == over || (over == "" && route.Unusual)
		if sameWay && route.To.Contains(to) && route.To.Bits() > deciding.To.Bits() {
			deciding = route
		}
	}
	return deciding
}

// DetoursWithin finds the routes that lead a part of a port's own subnet away from it, for a port whose far end is not known.
func DetoursWithin(port *probe.Port) []Detour {
	network, _ := port.Host().Network()
	var detours []Detour
	for _, link := range Interfaces(port) {
		for _, own := range link.Prefixes() {
			for _, route := range network.AllRoutes() {
				inside := own.Contains(route.To.Addr()) && route.To.Bits() > own.Bits() && route.To.Addr() != own.Addr()
				if !inside || route.Link == link.Name || route.Protocol == exec.RouteByKernel {
					continue
				}
				if detour, found := FindDetour(Path{End{port, link, own.Addr()}, End{Address: route.To.Addr()}}); found {
					detours = append(detours, detour)
				}
			}
		}
	}
	return detours
}

// Removable reports a route that a person added, and that can be put back as it is.
func (d Detour) Removable() bool {
	route := d.Route
	byHand := route.Protocol == exec.RouteAtBoot || route.Protocol == exec.RouteStatic
	withinSubnet := slices.ContainsFunc(d.From.Link.Prefixes(), func(own netip.Prefix) bool {
		return own.Contains(d.To) && route.To.Bits() >= own.Bits()
	})
	return route.To.IsValid() && byHand && withinSubnet && !route.Unusual
}

// Finding names the route, and the host that has it.
func (d Detour) Finding() steps.Finding {
	port, host := d.From.Port, d.From.Port.Host()
	finding := RouteElsewhere.OnPort(port, "%s sends traffic for %s over %s, not over %s", host.Label(), d.To, d.Over, d.From.Link.Name)
	switch d.Over {
	case "":
		finding = RouteElsewhere.OnPort(port, "%s has no route to %s, or one that drops the traffic", host.Label(), d.To)
	case d.From.Link.Name:
		finding = RouteElsewhere.OnPort(port, "%s sends traffic for its neighbour %s to the gateway %s", host.Label(), d.To, d.Route.Via)
	}
	finding = finding.Wanted("a direct route over %s", d.From.Link.Name).
		Do("On %s, `ip route get %s` and `ip rule` show what decides. Remove that route or rule.", host.Label(), d.To)
	if d.Route.To.IsValid() {
		finding = finding.Saw("the route %s", d.words())
	}
	if d.Route.Table != 0 || !d.Route.To.IsValid() {
		for _, rule := range addedRules(host) {
			finding = finding.Saw("the rule %s", rule)
		}
	}
	if d.Route.Protocol == exec.RouteByKernel && d.Over != "" {
		finding = finding.Do("%s on %s has an address in the same range. Give one of the two a subnet of its own.", d.Over, host.Label())
	}
	return finding
}

// words writes the route as `ip route` does.
func (d Detour) words() string {
	if d.Route.Link == "" {
		return d.Route.To.String()
	}
	return strings.Join(links.RouteWords(d.Route, d.Route.Link), " ")
}

var usualRule = regexp.MustCompile(`^(0|32766|32767):`)

func addedRules(host *probe.Host) []string {
	var rules []string
	for line := range strings.Lines(host.Query(exec.Run("ip", "rule", "show")).Text) {
		if !usualRule.MatchString(line) {
			rules = append(rules, strings.Join(strings.Fields(line), " "))
		}
	}
	return rules
}
