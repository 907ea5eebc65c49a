package bandwidth

import (
	"slices"

	"ibwizard/probe"
	"ibwizard/steps"
)

// reaches reports whether two Active ports can talk: over one cable, one fabric or one Ethernet subnet.
func reaches(env steps.Env, a, b *probe.Port) bool {
	if other, _ := env.OtherEnd(a); other == b {
		return true
	}
	if a.Layer != b.Layer || a == b {
		return false
	}
	if a.Layer == probe.Ethernet {
		return steps.SharedSubnet(a, b)
	}
	here, there := a.Fabric().Manager, b.Fabric().Manager
	return here != nil && there != nil && here.GUID == there.GUID
}

// pairsOf lists the client and server ports to test. With a peer, pairs within one host are left out.
func pairsOf(env steps.Env) [][2]*probe.Port {
	isActive := func(port *probe.Port) bool { return port.State == probe.Active }
	clients := steps.Where(env.Ports, isActive)
	if env.Answers.Value(optionConnect) != "" && len(clients) > 0 {
		leaving := steps.Where(clients, func(port *probe.Port) bool {
			other, _ := env.OtherEnd(port)
			return other == nil
		})
		return [][2]*probe.Port{{append(leaving, clients...)[0], nil}}
	}
	matrix := env.Answers.Is(optionMatrix)
	var pairs [][2]*probe.Port
	used := func(port *probe.Port) bool {
		return !matrix && slices.ContainsFunc(pairs, func(pair [2]*probe.Port) bool { return pair[0] == port || pair[1] == port })
	}
	for _, from := range clients {
		// Chosen ports first, then the end of the cable that --port left out.
		for _, to := range append(slices.Clone(clients), steps.Where(env.AllPorts(), func(p *probe.Port) bool { return isActive(p) && !env.Chosen(p) })...) {
			if (len(env.Hosts) == 1 || from.Host() != to.Host()) && !used(from) && !used(to) && reaches(env, from, to) {
				pairs = append(pairs, [2]*probe.Port{from, to})
			}
		}
	}
	return pairs
}
