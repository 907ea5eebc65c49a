package linktype

import (
	"cmp"
	"slices"

	"ibwizard/probe"
	"ibwizard/steps"
)

// judgeBonds names each member that a working bond has lost. A bond that has lost all is a matter of no link.
func judgeBonds(linked []*probe.Port, result *steps.Result) {
	type place struct{ host, bond string }
	judged := map[place]bool{}
	for _, port := range linked {
		bond, bonded := port.Bond()
		here := place{port.ID.Host, bond.Name}
		works := slices.ContainsFunc(bond.Members, func(member probe.BondMember) bool { return !member.Down })
		if !bonded || !works || judged[here] {
			continue
		}
		judged[here] = true
		for _, member := range bond.Members {
			// A card that bonds its ports in hardware shows them as one.
			own := steps.First(port.Host().Ports(), func(p *probe.Port) bool { return p.Netdev == member.Name })
			if member.Down || member.Apart {
				result.Find(lostMember(cmp.Or(own, port), bond, member))
			}
		}
	}
}

func lostMember(port *probe.Port, bond probe.Bond, member probe.BondMember) steps.Finding {
	host := port.Host()
	if member.Apart {
		return bondMemberDown.OnPort(port, "%s has a link, but carries nothing for %s on %s", member.Name, bond.Name, host.Label()).
			Saw("LACP has put %s in another aggregator than the active one", member.Name).Wanted("all members in one aggregator").
			Do("Put the switch ports of %s in one LACP group, at one speed.", bond.Name)
	}
	finding := bondMemberDown.OnPort(port, "%s is down, so %s on %s runs without it", member.Name, bond.Name, host.Label()).
		Saw("%s is a member of %s (%s), and has no link", member.Name, bond.Name, bond.Mode).Wanted("a link on every member")
	network, _ := host.Network()
	if link := network.Link(member.Name); link != nil && !link.Up {
		return finding.Do("It has been switched off. `ip link set %s up` brings it back.", member.Name)
	}
	return finding.Do("Reseat the cable of %s at both ends, then try another. See that the port at its far end is on.", member.Name)
}

// standsBy reports the spare port of a bond. The kernel takes its GIDs away until it is needed.
func standsBy(port *probe.Port) bool {
	bond, _ := port.Bond()
	return slices.ContainsFunc(bond.Members, func(member probe.BondMember) bool {
		return member.Name == port.Netdev && (member.Standby || member.Down)
	})
}
