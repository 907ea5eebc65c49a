package guard

import (
	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
)

// Endangered says which way in a plan may cut on a host: this run's own, anyone's connection, or a default route.
// It is empty where there is none. A way into one known host may run over an interface of the other.
func Endangered(hosts []*probe.Host, host *probe.Host, plan exec.Plan) (danger string) {
	cut := CutLinks(host, plan)
	if len(cut) == 0 {
		return ""
	}
	for _, server := range hosts {
		for _, connection := range server.Connections() {
			if link, found := firstOf(carriers(host, server, connection), cut); found {
				return text.F("this SSH connection runs over %s, which the change may cut", link)
			}
		}
	}
	if cut = liveCutLinks(host, plan); len(cut) == 0 {
		return ""
	}
	for _, server := range hosts {
		for _, connection := range server.Incoming() {
			if link, found := firstOf(carriers(host, server, connection), cut); found {
				return text.F("a connection from %s to %s runs over %s, which the change may cut",
					connection.Client.Addr(), connection.Server, link)
			}
		}
	}
	return endangeredRoute(hosts, host, cut)
}

// carriers lists a host's interfaces that a connection uses. One between two known hosts has an end on each.
func carriers(host, server *probe.Host, connection probe.Connection) []string {
	if server != host {
		return host.Carriers(connection.Client.Addr(), connection.Server.Addr())
	}
	return host.Carriers(connection.Server.Addr(), connection.Client.Addr())
}

func endangeredRoute(hosts []*probe.Host, host *probe.Host, cut []string) string {
	network, _ := host.Network()
	for _, routed := range hosts {
		for _, route := range routed.DefaultRoutes() {
			links := []string{route.Link, network.Owner(route.Source)}
			if routed != host {
				links = []string{network.Owner(route.Via)}
			}
			if link, found := firstOf(links, cut); found {
				return text.F("the default route of %s runs over %s, which the change may cut", routed.Label(), link)
			}
		}
	}
	return ""
}
