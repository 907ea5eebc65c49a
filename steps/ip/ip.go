// Package ip gives a port's interface an address, and keeps it through the host's own network manager.
// It also judges the addresses, MTUs and partitions that are there.
package ip

import (
	"context"

	"ibwizard/exec/text"
	"ibwizard/steps"
	"ibwizard/steps/system/reach"
)

// Step never sets a gateway.
type Step struct{}

// Describe implements steps.Step.
func (Step) Describe() steps.Description {
	return steps.Description{
		Name: "ip", Title: "IP address", Purpose: "Gives the ports addresses that last across reboots. Optional.",
		Work:     "give an address and a fitting MTU to ends without one",
		Optional: true, InSetUp: true, Triggers: []string{optionAddress.Name},
		Options: []steps.Option{optionAddress.Option, optionMode.Option, optionMTU.Option, optionPKey.Option, optionManager.Option},
		Findings: append([]*steps.Kind{
			notPersistent, fileNotRead, differsAtBoot, leftBehind, subnetOverlap, notMember, onlyLimited, noCarrier, ipoibDown,
			bridged, mtuCapped, mtuMismatch, subnetMismatch, shaped,
		}, reach.Kinds...),
	}
}

// Probe implements steps.Step.
func (Step) Probe(_ context.Context, env steps.Env) steps.Result {
	result := steps.Because(steps.Skipped, "no address is set; RDMA needs none")
	var all []string
	for _, port := range env.Ports {
		if _, err := port.Host().Network(); err != nil {
			result = steps.Because(steps.Unknown, "the addresses are not known")
			judgeCarrier(env, &result)
			return result
		}
		all = append(all, judgePort(env, port, &result)...)
	}
	judgeCarrier(env, &result)
	if len(all) > 0 {
		result.Set(steps.OK, "%s", text.List(all))
	}
	for _, mend := range disagreements(env) {
		result.Find(mend.finding)
	}
	for _, detour := range detours(env) {
		result.Find(detour.finding(env))
	}
	if env.Doctor {
		for _, port := range env.Ports {
			judgeShaping(port, &result)
		}
		tryLinks(env, &result)
	}
	for _, port := range env.Ports {
		asked := optionAddress.For(env, port).given() || (env.Requested && len(all) == 0)
		if asked && !result.WaitForDriver(port) && !result.WaitForReplacement(env, port) && port.Link() == nil {
			result.WaitAt(port, steps.Packages, "%s has no interface yet", port.Label())
		}
	}
	if result.Status == steps.Blocked {
		return result
	}
	configs, err := wantedConfigs(env)
	if err != nil {
		result.Set(steps.Todo, "an address is to be set")
	}
	for _, c := range configs {
		if !c.inPlace(&result) {
			result.SetFor(c.Port, steps.Todo, "an address is to be set")
		}
	}
	return result
}
