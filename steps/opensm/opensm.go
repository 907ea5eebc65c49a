// Package opensm sees that each InfiniBand link has one live subnet manager, now and after a reboot.
package opensm

import (
	"context"
	"slices"

	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system/services"
)

const optionSecond = "second-sm"

// Step never starts a subnet manager beside a live one: at equal priority, ours could take a fabric over.
type Step struct{ steps.NoQuestions }

// Describe implements steps.Step.
func (Step) Describe() steps.Description {
	return steps.Description{
		Name: steps.OpenSM, Title: "Subnet manager", Purpose: "Runs opensm where an InfiniBand link has no subnet manager, now and at boot.",
		Options:  []steps.Option{steps.Consent(optionSecond, "start opensm on a link that has, or may have, a subnet manager")},
		Findings: []*steps.Kind{notInstalled, stopped, wrongPort, failing, gone, notAtBoot, unheard, stalePort, tooOld},
	}
}

// Probe implements steps.Step.
func (Step) Probe(_ context.Context, env steps.Env) steps.Result {
	subnets := subnetsOf(env)
	result := steps.Because(steps.Skipped, "no InfiniBand port has a link")
	if !slices.ContainsFunc(env.Ports, func(port *probe.Port) bool { return port.Layer != probe.Ethernet }) {
		result.Set(steps.Skipped, "Ethernet needs no subnet manager")
	}
	for _, port := range env.Ports {
		switch {
		case port.Layer == probe.Ethernet && !env.ModeWillChange(port):
			result.Pass(port, steps.RungManager, "not needed on Ethernet")
		case len(subnets) > 0 || result.WaitForDriver(port):
		case port.State == "" || port.Layer == "":
			result.Set(steps.Unknown, "the mode of %s is not known", port.Label())
		case env.ModeWillChange(port):
			result.WaitFor(steps.LinkType, "the port mode has yet to change")
		case result.WaitsFor == "":
			result.WaitFor(steps.LinkType, "no InfiniBand port has a link")
		}
	}
	for _, s := range subnets {
		s.judge(env, &result)
		result.Reread = append(result.Reread, s.reread...)
	}
	if i := slices.IndexFunc(subnets, subnet.unfinished); i >= 0 && (result.Status == steps.OK || result.Status == steps.Warn) {
		result.Set(steps.Todo, "the installation of opensm on %s is unfinished", subnets[i].owner.Host().Label())
	}
	for _, host := range env.Hosts {
		if stale := staleGUIDs(host); len(stale) > 0 && !result.Has(wrongPort) {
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
