package linktype

import (
	"slices"

	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
)

// splitTwins finds two twins among some ports that are to get different values. Both are nil if there are none.
func splitTwins[T comparable](ports []*probe.Port, wanted func(*probe.Port) T) (port, twin *probe.Port) {
	for _, port := range ports {
		for _, twin := range steps.Where(ports, port.IsTwinOf) {
			if wanted(twin) != wanted(port) {
				return port, twin
			}
		}
	}
	return nil, nil
}

// refuseSplitTwins refuses two modes for one physical port, which has one setting.
func refuseSplitTwins(env steps.Env, ports []*probe.Port) error {
	if port, twin := splitTwins(ports, func(port *probe.Port) probe.Mode { return wantedMode(env, port) }); port != nil {
		return steps.BadInput("%s and %s are one physical port, which has one mode", port.Label(), twin.Label())
	}
	return nil
}

// checkTwinsAgree refuses two values of a setting that belongs to the physical port.
func checkTwinsAgree[T comparable](env steps.Env, option steps.Key[T]) error {
	if port, twin := splitTwins(portsGiven(env, option), func(port *probe.Port) T { return option.For(env, port) }); port != nil {
		return steps.BadInput("%s and %s are one physical port, which takes one --%s", port.Label(), twin.Label(), option.Name)
	}
	return nil
}

// netdevsOnCable names the interfaces that lose their link together.
func netdevsOnCable(port *probe.Port) []string {
	names := []string{port.Netdev}
	for _, twin := range port.Twins() {
		names = append(names, twin.Netdev)
	}
	return names
}

// onePerCage lets the first of some twins stand for all.
func onePerCage(ports []*probe.Port) []*probe.Port {
	var first []*probe.Port
	for _, port := range ports {
		if !slices.ContainsFunc(first, port.IsTwinOf) {
			first = append(first, port)
		}
	}
	return first
}

func hasLinkedTwin(port *probe.Port) bool {
	return slices.ContainsFunc(port.Twins(), (*probe.Port).Linked)
}

// judgeLoneTwins is for ports that are down while their twin has a link, which clears the cable.
func judgeLoneTwins(env steps.Env, ports []*probe.Port, result *steps.Result) {
	for _, port := range ports {
		if !env.Named(port) && len(steps.NamedPorts.All(env)) > 0 {
			continue
		}
		twin := steps.First(port.Twins(), (*probe.Port).Linked)
		kind, status := linkSlow, steps.Warn
		advice := text.T("The cable is fine. Look at this function's own slot, at the harness to it, and at `dmesg | grep mlx5`.")
		if isDown(port) {
			kind, status, advice = interfaceDown, steps.Todo, text.F("`%s` brings its interface up.", env.Command("run", "linktype"))
		}
		result.Find(kind.OnPort(port, "%s is down while its twin %s has a link, so only one PCI path carries traffic", port.Label(), twin.Label()).
			As(steps.Warning, status).Do("%s", advice))
	}
}
