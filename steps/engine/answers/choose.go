package answers

import (
	"slices"

	"ibwizard/probe"
	"ibwizard/steps"
)

// ChoosePorts applies --port, host by host, and adds the ports that have an answer of their own.
func ChoosePorts(env steps.Env) []*probe.Port {
	anyNamed := len(steps.NamedPorts.All(env)) > 0
	var chosen []*probe.Port
	for _, host := range env.Hosts {
		base := steps.Where(host.Ports(), env.Named)
		// Naming only the peer's ports still leaves this end of their cables to work on, and the reverse.
		if len(base) == 0 && (!anyNamed || len(env.Hosts) > 1) {
			base = usualPorts(host)
			if facing := facingNamed(env, base); len(facing) > 0 {
				base = facing
			}
		}
		chosen = append(chosen, steps.Where(host.Ports(), func(port *probe.Port) bool {
			return slices.Contains(base, port) || env.Sheet.Mentions(port.ID)
		})...)
	}
	return chosen
}

// usualPorts are a host's ports with a link, or all when none has one.
func usualPorts(host *probe.Host) []*probe.Port {
	if linked := steps.Where(host.Ports(), (*probe.Port).Linked); len(linked) > 0 {
		return linked
	}
	return host.Ports()
}

// facingNamed keeps the candidates that the map has at the other end of a named port.
func facingNamed(env steps.Env, candidates []*probe.Port) []*probe.Port {
	named := steps.Where(env.AllPorts(), env.Named)
	return steps.Where(candidates, func(candidate *probe.Port) bool {
		return slices.ContainsFunc(named, func(port *probe.Port) bool {
			cable, _ := env.Map.CableAt(port)
			return cable.Far.Port == candidate
		})
	})
}
