package linktype

import (
	"cmp"
	"slices"

	"ibwizard/exec"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system/links"
)

// judgeBonds names each member that a working bond has lost. A bond that has lost all is a matter of no link.
func judgeBonds(env steps.Env, linked []*probe.Port, result *steps.Result) {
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
				result.Find(lostMember(env, cmp.Or(own, port), bond, member))
			}
		}
	}
}

func lostMember(env steps.Env, port *probe.Port, bond probe.Bond, member probe.BondMember) steps.Finding {
	host := port.Host()
	if member.Apart {
		return bondMemberDown.OnPort(port, "%s has a link, but carries nothing for %s on %s", member.Name, bond.Name, host.Label()).
			Saw("LACP has put %s in another aggregator than the active one", member.Name).Wanted("all members in one aggregator").
			Do("Put the switch ports of %s in one LACP group, at one speed.", bond.Name)
	}
	finding := bondMemberDown.OnPort(port, "%s is down, so %s on %s runs without it", member.Name, bond.Name, host.Label()).
		Saw("%s is a member of %s (%s), and has no link", member.Name, bond.Name, bond.Mode).Wanted("a link on every member")
	if isSwitchedOff(host, member.Name) {
		return finding.As(steps.Warning, steps.Todo).Saw("its interface has been set down").
			Do("`%s` brings it up.", env.Command("run", "linktype"))
	}
	return finding.Do("Reseat the cable of %s at both ends, then try another. See that the port at its far end is on.", member.Name)
}

func inDeadBond(port *probe.Port) bool {
	bond, bonded := port.Bond()
	return bonded && !slices.ContainsFunc(bond.Members, func(member probe.BondMember) bool { return !member.Down })
}

// standsBy reports the spare port of a bond. The kernel takes its GIDs away until it is needed.
func standsBy(port *probe.Port) bool {
	bond, _ := port.Bond()
	return slices.ContainsFunc(bond.Members, func(member probe.BondMember) bool {
		return member.Name == port.Netdev && (member.Standby || member.Down)
	})
}

func isSwitchedOff(host *probe.Host, netdev string) bool {
	network, _ := host.Network()
	link := network.Link(netdev)
	return link != nil && !link.Up
}

const keyMemberUp = "bond-member-up"

// planMembers brings up the members that were set down. Not each is a port that the interface-down plan could reach.
func planMembers(env steps.Env, result steps.Result) exec.Plan {
	if !result.Has(bondMemberDown) {
		return nil
	}
	var plan exec.Plan
	for _, host := range env.Hosts {
		var members []string
		for _, port := range steps.Where(env.PortsOn(host), (*probe.Port).Linked) {
			bond, _ := port.Bond()
			for _, member := range bond.Members {
				if member.Down && isSwitchedOff(host, member.Name) && !slices.Contains(members, member.Name) {
					members = append(members, member.Name)
				}
			}
		}
		for _, name := range members {
			up := links.Set(name, exec.LinkUp, "")
			up.Host, up.Saves = host.Name(), []exec.Value{{Subject: name, Key: keyMemberUp, Old: "down", New: "up"}}
			plan = append(plan, up)
		}
	}
	return plan
}

func undoMembers(undoing steps.Undoing) exec.Plan {
	network, _ := undoing.Host.Network()
	var plan exec.Plan
	for _, saved := range undoing.Entry.Values {
		if link := network.Link(saved.Subject); saved.Key == keyMemberUp && link != nil && link.Up {
			plan = append(plan, links.Set(link.Name, exec.LinkDown, ""))
		}
	}
	return plan
}
