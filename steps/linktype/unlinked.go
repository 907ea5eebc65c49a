package linktype

import (
	"slices"
	"strings"

	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system/services"
)

// expected reports a port that somebody means to have a link: it was asked for, or has an address or an opensm.
func expected(env steps.Env, port *probe.Port) bool {
	wholeCard := slices.Contains(env.Answers[steps.OptionPort], port.ID.Function())
	if env.Named(port) && (!wholeCard || !slices.ContainsFunc(port.Card.Ports, (*probe.Port).Linked)) {
		return true
	}
	if len(env.Answers[steps.OptionPort]) > 0 && !wholeCard {
		return false
	}
	// An opensm on an empty port, while a cabled one has none, is on the wrong port. That is the opensm step's to say.
	starving := slices.ContainsFunc(port.Host().Ports(), func(p *probe.Port) bool { return p.State == probe.Initializing })
	hasSM := port.GUID != 0 && slices.Contains(services.SubnetManager(port.Host()).Ports().GUIDs, port.GUID)
	return len(port.Addresses()) > 0 || (hasSM && !starving)
}

// judgeUnlinked names one cause for the ports that should have a link. One dead end explains the other.
func judgeUnlinked(env steps.Env, dark []*probe.Port, result *steps.Result) {
	wanted := steps.Where(dark, func(port *probe.Port) bool { return expected(env, port) })
	// A port that was chosen only along with its card is idle, as long as the card has a link.
	candidates := steps.Where(dark, func(port *probe.Port) bool {
		idle := env.Named(port) && slices.ContainsFunc(port.Card.Ports, (*probe.Port).Linked)
		return (env.Chosen(port) && !idle) || slices.Contains(wanted, port)
	})
	if len(candidates) == 0 {
		return
	}
	if finding, found := judgeMismatch(env, candidates, dark); found {
		result.Find(finding)
		return
	}
	explained := false
	for _, port := range steps.Where(candidates, switchedOff) {
		result.Find(portDisabled.OnPort(port, "%s is switched off", port.Label()).Saw("physical state Disabled").Wanted("Polling or LinkUp").
			Do("`ibwizard run linktype` enables it."))
		explained = true
	}
	// Once it is known which ports are meant, an idle one that is down explains nothing.
	meant := steps.Where(candidates, func(port *probe.Port) bool {
		return len(wanted) == 0 || slices.Contains(wanted, port) || slices.Contains(wanted, facing(port, dark))
	})
	if down := steps.Where(meant, isDown); len(down) > 0 {
		var names []string
		for _, port := range down {
			names = append(names, port.Netdev)
		}
		finding := interfaceDown.OnPort(down[0], "there is no link on %s: an Ethernet interface has to be up first", steps.Labels(down)).
			Also(down...).Saw("down: %s", strings.Join(names, ", ")).Wanted("up at both ends")
		result.Find(finding.Do("`ibwizard run linktype` brings it up, or switches to InfiniBand."))
		explained = true
	}
	deadCard := slices.ContainsFunc(env.AllPorts(), func(port *probe.Port) bool { return port.Function().Unbound || port.Function().NoDevice })
	if explained || deadCard {
		return
	}
	if finding, found := judgeSpeeds(candidates, dark); found {
		result.Find(finding)
		return
	}
	if len(wanted) == 0 && !slices.ContainsFunc(env.Ports, (*probe.Port).Linked) {
		result.Find(withCause(noLink.OnPort(candidates[0], "no port has a link").Also(candidates...), candidates))
	} else if len(wanted) > 0 {
		result.Find(withCause(noLink.OnPort(wanted[0], "there is no link on %s", steps.Labels(wanted)).Also(wanted...), wanted))
	}
}

const opcodeNoCable, opcodeShutDown = 1024, 1

// switchedOff tells a disabled port from an empty cage, which ConnectX-4 and later also call Disabled.
func switchedOff(port *probe.Port) bool {
	if port.Layer != probe.InfiniBand || port.Physical != probe.Disabled {
		return false
	}
	if port.Card.Model.Family == probe.Mlx4 {
		return true
	}
	if diagnosis, read := port.Diagnosis(); read {
		return diagnosis.Opcode == opcodeShutDown
	}
	event, logged := lastCableEvent(port)
	return port.Card.HasPCI() && (!logged || event.Kind == probe.CablePlugged)
}

func lastCableEvent(port *probe.Port) (probe.KernelEvent, bool) {
	if event, logged := port.Host().LastKernelEvent(port.ID.PCI, probe.CableFault, probe.CablePlugged, probe.CableUnplugged); logged {
		return event, true
	}
	return port.Host().LastKernelEvent("", probe.CableFault) // the message does not always name its card
}

func isDown(port *probe.Port) bool {
	return port.Layer == probe.Ethernet && port.Link() != nil && !port.Link().Up
}

// facing finds the dark port that is most likely at the other end: the same cage of another card, or the one other that was named.
func facing(port *probe.Port, dark []*probe.Port) *probe.Port {
	others := steps.Where(dark, func(p *probe.Port) bool { return p.Card != port.Card && p.Cage == port.Cage })
	if remote := steps.Where(others, func(p *probe.Port) bool { return p.ID.Host != port.ID.Host }); len(remote) > 0 {
		others = remote
	}
	if len(others) != 1 {
		return nil
	}
	return others[0]
}

func judgeMismatch(env steps.Env, candidates, dark []*probe.Port) (steps.Finding, bool) {
	for _, port := range candidates {
		other := facing(port, dark)
		if other == nil || other.Layer == port.Layer || other.Layer == "" || port.Layer == "" {
			continue
		}
		// Within one host the cable is a guess, and a poor one once some other port has a link.
		if other.ID.Host == port.ID.Host && !env.Chosen(other) {
			continue
		}
		finding := modeMismatch.OnPort(port, "%s is %s, and %s is %s", port.Label(), port.Layer, other.Label(), other.Layer).Also(other).
			Saw("neither has a link, and they are the likely ends of one cable").Wanted("the same mode at both ends")
		return finding, true
	}
	return steps.Finding{}, false
}

func judgeSpeeds(candidates, dark []*probe.Port) (steps.Finding, bool) {
	describe := func(port *probe.Port) (content string, forced bool) {
		speeds, err := port.Host().Speeds(port.Netdev)
		switch {
		case err != nil || !speeds.Forced:
			return "negotiates", false
		case speeds.Speed == 0:
			return "has a forced speed", true
		}
		return text.F("is forced to %s", probe.Rate{Gbps: float64(speeds.Speed) / 1000}.String()), true
	}
	for _, port := range steps.Where(candidates, func(port *probe.Port) bool { return port.Layer == probe.Ethernet }) {
		if other := facing(port, dark); other != nil {
			here, forcedHere := describe(port)
			there, forcedThere := describe(other)
			if (forcedHere || forcedThere) && (here != there || here == "has a forced speed") {
				return speedMismatch.OnPort(port, "there is no link: %s %s, and %s %s", port.Label(), here, other.Label(), there).
					Also(other).Wanted("the same setting at both ends, and a cable that carries it"), true
			}
		}
	}
	return steps.Finding{}, false
}

func withCause(finding steps.Finding, ports []*probe.Port) steps.Finding {
	finding = finding.Wanted("LinkUp")
	for _, port := range ports {
		finding = finding.Saw("%s: %s, %s", port.Label(), port.Layer, steps.PortState(port))
		if speeds, err := port.Host().Speeds(port.Netdev); port.Layer == probe.Ethernet && err == nil && speeds.Forced {
			finding = finding.Saw("%s has a forced speed, which the far end must match", port.Netdev)
		}
		if port.Card.Model.Family != probe.Mlx5 {
			continue
		}
		diagnosis, _ := port.Diagnosis()
		finding = withDiagnosis(finding, diagnosis)
		switch event, logged := lastCableEvent(port); {
		case logged && event.Kind == probe.CableFault:
			finding = finding.Saw("kernel: %s", event.Line).Do("The card has shut the cable's module down. Cool it if it is hot, or use another cable.")
		case logged && event.Kind == probe.CableUnplugged && diagnosis.Opcode != opcodeNoCable:
			finding = finding.Saw("kernel: %s", event.Line)
		}
	}
	return finding
}
