package guard

import (
	"slices"

	"ibwizard/exec"
	"ibwizard/probe"
)

// CutLinks lists what a plan takes down on a host, with all that is built on it.
func CutLinks(host *probe.Host, plan exec.Plan) []string {
	var named []string
	for _, change := range plan {
		for _, link := range change.Cuts {
			if change.Host == host.Name() && link != "" && !slices.Contains(named, link) {
				named = append(named, link)
			}
		}
	}
	if len(named) == 0 {
		return nil
	}
	network, _ := host.Network()
	return network.Above(named...)
}

// Endangered finds an interface of a host that a plan cuts, and that one of this run's connections uses.
func Endangered(hosts []*probe.Host, host *probe.Host, plan exec.Plan) (link string, found bool) {
	cut := CutLinks(host, plan)
	if len(cut) == 0 {
		return "", false
	}
	for _, link := range connectionLinks(hosts, host) {
		if slices.Contains(cut, link) {
			return link, true
		}
	}
	return "", false
}

// connectionLinks lists a host's interfaces that this run's connections use. A connection between two known hosts
// has an end on each, whichever of them is the server.
func connectionLinks(hosts []*probe.Host, host *probe.Host) []string {
	var links []string
	for _, server := range hosts {
		for _, connection := range server.Connections() {
			local, remote := connection.Server.Addr(), connection.Client.Addr()
			if server != host {
				local, remote = remote, local
			}
			links = append(links, host.Carriers(local, remote)...)
		}
	}
	return links
}
