package linktype

import (
	"slices"

	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system/services"
)

// expected reports a port that somebody means to have a link: it was asked for, or has an address or an opensm.
func expected(env steps.Env, port *probe.Port) bool {
	wholeCard := slices.Contains(steps.NamedPorts.All(env), port.ID.Function())
	if env.Named(port) && (!wholeCard || !slices.ContainsFunc(port.Card.Ports, (*probe.Port).Linked)) {
		return true
	}
	if len(steps.NamedPorts.All(env)) > 0 && !wholeCard {
		return false
	}
	// An opensm on an empty port, while a cabled one has none, is on the wrong port. That is the opensm step's to say.
	starving := slices.ContainsFunc(port.Host().Ports(), func(p *probe.Port) bool { return p.State == probe.Initializing })
	hasSM := port.GUID != 0 && slices.Contains(services.SubnetManager(port.Host()).Ports().GUIDs, port.GUID)
	return len(port.Addresses()) > 0 || (hasSM && !starving) || inDeadBond(port)
}

// judgeUnlinked names a cause for each port that should have a link. Which cause hides which is declared in findings.go.
func judgeUnlinked(env steps.Env, dark []*probe.Port, result *steps.Result) {
	judgeLoneTwins(env, steps.Where(dark, hasLinkedTwin), result)
	dark = steps.Where(dark, func(port *probe.Port) bool { return !hasLinkedTwin(port) })
	wanted := steps.Where(dark, func(port *probe.Port) bool { return expected(env, port) })
	// A port that was chosen only along with its card is idle, as long as the card has a link.
	candidates := steps.Where(dark, func(port *probe.Port) bool {
		idle := env.Named(port) && slices.ContainsFunc(port.Card.Ports, (*probe.Port).Linked)
		return (env.Chosen(port) && !idle) || slices.Contains(wanted, port)
	})
	noneLinked := !slices.ContainsFunc(env.Ports, (*probe.Port).Linked)
	if len(wanted) == 0 && noneLinked {
		candidates = likelyInUse(candidates)
	}
	// Once it is known which ports are meant, what is wrong with an idle one explains nothing.
	meant := steps.Where(candidates, func(port *probe.Port) bool {
		return len(wanted) == 0 || slices.Contains(wanted, port) || slices.Contains(wanted, env.Map.Facing(port))
	})
	for _, port := range meant {
		finding, found := judgeMismatch(env, port)
		if found {
			findOnce(result, finding, port, env.Map.Facing(port))
		}
		if found && len(wanted) == 0 {
			return // any one cable may be the only one that is plugged in
		}
	}
	for _, port := range steps.Where(candidates, switchedOff) {
		findOnce(result, portDisabled.OnPort(port, "%s is switched off", port.Label()).
			Saw("physical state Disabled").Wanted("Polling or LinkUp").
			Do("`ibwizard run linktype` enables it."), port, nil)
	}
	if down := result.Unexplained(env, interfaceDown.HiddenBy, steps.Where(meant, isDown)); len(down) > 0 {
		result.Find(interfacesDown(down))
	}
	for _, port := range meant {
		if finding, found := judgeSpeeds(port, env.Map.Facing(port)); found {
			findOnce(result, finding, port, env.Map.Facing(port))
		}
	}
	if dead := result.Unexplained(env, noLink.HiddenBy, wanted); len(dead) > 0 {
		finding := noLink.OnPort(dead[0], "there is no link on %s", steps.Labels(onePerCage(dead))).Also(dead...)
		if bond, _ := dead[0].Bond(); inDeadBond(dead[0]) {
			finding = finding.Saw("no member of %s has a link", bond.Name)
		}
		result.Find(withCause(env, finding, dead))
	}
	// With no port singled out, one link would do, so a cause on any of them explains the lack.
	needsAnyLink := len(wanted) == 0 && len(candidates) > 0 && noneLinked
	if needsAnyLink && len(result.Unexplained(env, noLink.HiddenBy, candidates)) == len(candidates) {
		result.Find(withCause(env, noLink.OnPort(candidates[0], "no port has a link").Also(candidates...), candidates))
	}
}

// likelyInUse leaves out the ports that show no cable, as long as another of their card shows one.
func likelyInUse(ports []*probe.Port) []*probe.Port {
	readCables(ports)
	showsCable := func(port *probe.Port) bool {
		_, err := port.Cable()
		return err == nil
	}
	cabled := steps.Where(ports, showsCable)
	return steps.Where(ports, func(port *probe.Port) bool {
		return showsCable(port) || !slices.ContainsFunc(cabled, func(other *probe.Port) bool { return other.Card == port.Card })
	})
}

func interfacesDown(ports []*probe.Port) steps.Finding {
	var names []string
	for _, port := range ports {
		names = append(names, port.Netdev)
	}
	return interfaceDown.OnPort(ports[0], "there is no link on %s: an Ethernet interface has to be up first", steps.Labels(ports)).
		Also(ports...).Saw("down: %s", text.Series(names)).Wanted("up at both ends").
		Do("`ibwizard run linktype` brings it up, or switches to InfiniBand.")
}

func isDown(port *probe.Port) bool {
	return port.Layer == probe.Ethernet && port.Link() != nil && !port.Link().Up
}

// mayBeCabled is false where a card sees no cable, so that no setting can be the cause.
func mayBeCabled(port, far *probe.Port) bool { return !port.CageIsEmpty() && !far.CageIsEmpty() }

func judgeMismatch(env steps.Env, port *probe.Port) (steps.Finding, bool) {
	cable, _ := env.Map.CableAt(port)
	far := cable.Far.Port
	if far == nil || far.Layer == port.Layer || far.Layer == "" || port.Layer == "" {
		return steps.Finding{}, false
	}
	// Within one host the guess is a poor one, once some other port has a link.
	if (far.Host() == port.Host() && !env.Chosen(far)) || !mayBeCabled(port, far) {
		return steps.Finding{}, false
	}
	return modeMismatch.OnPort(port, "%s is %s, and %s is %s", port.Label(), port.Layer.Name(), far.Label(), far.Layer.Name()).
		Saw("neither has a link, and they are the likely ends of one cable: %s", cable.Why).Wanted("the same mode at both ends"), true
}

func judgeSpeeds(port, far *probe.Port) (steps.Finding, bool) {
	if port.Layer != probe.Ethernet || far == nil {
		return steps.Finding{}, false
	}
	here, there := speedNow(port), speedNow(far)
	finding := speedMismatch.OnPort(port, "there is no link: %s, and %s", here.describe(port), there.describe(far)).
		Wanted("the same setting at both ends, and a cable that carries it")
	return finding, speedsClash(port.SpeedSetting(), far.SpeedSetting()) && mayBeCabled(port, far)
}
