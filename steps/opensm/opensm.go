// Package opensm sees that each InfiniBand link has one live subnet manager, now and after a reboot.
// Where there is none, it tells apart the ways in which opensm can be missing.
package opensm

import (
	"context"
	"slices"

	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system/services"
)

var optionSecond = steps.Switch(steps.Consent("second-sm", "start opensm on a link that has, or may have, a subnet manager"))

// Step never starts a subnet manager beside a live one: at equal priority, ours could take a fabric over.
type Step struct{}

// Describe implements steps.Step.
func (Step) Describe() steps.Description {
	return steps.Description{
		Name: steps.OpenSM, Title: "Subnet manager", Purpose: "Runs opensm where an InfiniBand link has no subnet manager, now and at boot.",
		Work:    "start opensm if an InfiniBand link has none",
		Options: []steps.Option{optionPlace.Option, optionSecond.Option},
		Findings: []*steps.Kind{
			notInstalled, stopped, wrongPort, failing, misconfigured, noGroup, stale, gone, notAtBoot, flawed, unheard, noMaster,
			stalePort, tooOld,
		},
	}
}

// Probe implements steps.Step.
func (Step) Probe(_ context.Context, env steps.Env) steps.Result {
	subnets := subnetsOf(env)
	result := steps.Because(steps.Skipped, "no InfiniBand port has a link")
	if !slices.ContainsFunc(env.Ports, func(port *probe.Port) bool { return port.Layer != probe.Ethernet }) {
		result.Set(steps.Skipped, "Ethernet needs no subnet manager")
	}
	var dark []*probe.Port
	for _, port := range env.Ports {
		switch {
		case port.Layer == probe.Ethernet && !env.WillBeReplaced(port):
			result.Pass(port, steps.RungManager, "not needed on Ethernet")
		case len(subnets) > 0 || result.WaitForDriver(port):
		case port.State == "" || port.Layer == "":
			result.SetFor(port, steps.Unknown, "the mode of %s is not known", port.Label())
		case !result.WaitForReplacement(env, port):
			dark = append(dark, port)
		}
	}
	// These come last, so that a port with a known reason speaks for the step.
	for _, port := range dark {
		result.WaitAt(port, steps.LinkType, "no InfiniBand port has a link")
	}
	for _, s := range subnets {
		s.judge(env, &result)
		result.Reread = append(result.Reread, s.reread...)
	}
	for _, host := range env.Hosts {
		if stale := staleGUIDs(host); len(stale) > 0 {
			result.Find(stalePort.OnHost(host, "opensm is set to run on %s, which is no InfiniBand port of %s", stale[0], host.Label()))
		}
	}
	return result
}

// staleGUIDs is empty while any card has no device, since the GUID may be that card's.
func staleGUIDs(host *probe.Host) []probe.GUID {
	if slices.ContainsFunc(host.Ports(), func(port *probe.Port) bool { return port.Device == "" }) {
		return nil
	}
	return steps.Where(services.SubnetManager(host).Ports().GUIDs, func(guid probe.GUID) bool {
		return !slices.ContainsFunc(host.Ports(), func(port *probe.Port) bool { return port.GUID == guid })
	})
}
