package linktype

import (
	"slices"

	"ibwizard/probe"
	"ibwizard/steps"
)

// refuseSplitTwins refuses two modes for one physical port, which has one setting.
func refuseSplitTwins(env steps.Env, ports []*probe.Port) error {
	for _, port := range ports {
		for _, twin := range steps.Where(ports, port.IsTwinOf) {
			if wantedMode(env, twin) != wantedMode(env, port) {
				return steps.BadInput("%s and %s are one physical port, which has one mode", port.Label(), twin.Label())
			}
		}
	}
	return nil
}

// checkTwinsAgree refuses two values of a setting that belongs to the physical port.
func checkTwinsAgree[T comparable](env steps.Env, option steps.Key[T]) error {
	var none T
	given := steps.Where(env.Ports, func(port *probe.Port) bool { return option.For(env, port) != none })
	for _, port := range given {
		for _, twin := range steps.Where(given, port.IsTwinOf) {
			if option.For(env, twin) != option.For(env, port) {
				return steps.BadInput("%s and %s are one physical port, which takes one --%s", port.Label(), twin.Label(), option.Name)
			}
		}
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
