// Package bandwidth measures a link, and judges the result against what the link and the slots allow.
// It keeps the results, to compare the next ones with.
package bandwidth

import (
	"context"
	"slices"

	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
)

// Step changes no configuration, except to install a tool or to bring an interface up for it.
// What it opens in a firewall lasts only as long as one test.
type Step struct{}

// Describe implements steps.Step.
func (Step) Describe() steps.Description {
	return steps.Description{
		Name: "bandwidth", Title: "Bandwidth", Purpose: "Measures the link, and names what limits it. Optional.",
		Work:     "measure the link with a quick check",
		Optional: true, InSetUp: true, Reports: true, Triggers: []string{optionTest.Name},
		Options: []steps.Option{
			optionTest.Option, optionSize.Option, optionQueuePairs.Option, optionDuration.Option, optionTransport.Option,
			optionBothWays.Option, optionSweep.Option, optionMatrix.Option, optionConnect.Option, optionTCPPort.Option,
			optionCPUs.Option,
		},
		Findings: []*steps.Kind{
			memlockLow, portBlocked, portLeftOpen, low, linkLost, errorsRose, offCable, testFailed, connectionFailed,
		},
	}
}

// session is what an action has done so far.
type session struct {
	waitedForAddresses bool
	measurements       []steps.Measurement
}

// Probe implements steps.Step.
func (Step) Probe(_ context.Context, env steps.Env) steps.Result {
	result := steps.Because(steps.Skipped, "not measured yet")
	if fresh := steps.Noted[session](env).measurements; len(fresh) > 0 {
		present(env, fresh, &result)
		if result.Fleeting = true; !slices.ContainsFunc(env.Ports, (*probe.Port).Linked) {
			result.WaitsFor = steps.LinkType
		}
		return result
	}
	earlier, err := stored(env.Hosts[0].View)
	if err != nil {
		result.Detail("%v.", err)
	}
	present(env, stillFitting(env, earlier), &result)
	if env.Doctor && env.Notes == nil {
		tryConnections(env, &result)
	}
	if env.Notes != nil {
		// The old verdict is about to be replaced.
		result.Findings, result.Measurements = nil, nil
		judgeReadiness(env, &result)
	}
	return result
}

// judgeReadiness needs only one working port: the others are left out of the test.
func judgeReadiness(env steps.Env, result *steps.Result) {
	for _, port := range env.Ports {
		result.WaitForReplacement(env, port)
	}
	switch {
	case result.Status == steps.Blocked:
	case env.Guided && slices.ContainsFunc(env.Ports, isActive) && len(pairsOf(env)) == 0:
		result.Set(steps.Skipped, "not measured, since no host at the other end is known")
	case slices.ContainsFunc(env.Ports, isActive):
		result.Set(steps.Todo, "ready to measure")
	case result.WaitForDriver(env.Ports[0]):
	case slices.ContainsFunc(env.Ports, (*probe.Port).Linked):
		result.WaitFor(steps.OpenSM, "no port is Active yet")
	default:
		result.WaitFor(steps.LinkType, "no port has a link")
	}
}

func isActive(port *probe.Port) bool { return port.State == probe.Active }

// stillFitting keeps the last good result of each test whose link and slots are as they were.
func stillFitting(env steps.Env, earlier []steps.Measurement) []steps.Measurement {
	fits := func(end steps.End) bool {
		for _, port := range env.AllPorts() {
			if port.ID.Host == end.Host && port.ID.String() == end.Port {
				return endAt(port) == end
			}
		}
		// An end on a host that is not here today cannot be held against it.
		return !slices.ContainsFunc(env.Hosts, func(host *probe.Host) bool { return host.Name() == end.Host })
	}
	chosen := func(end steps.End) bool {
		return slices.ContainsFunc(env.Ports, func(port *probe.Port) bool { return port.Label() == end.Label() })
	}
	var last []steps.Measurement
	for _, m := range earlier {
		if m.OK && !m.Sweep {
			last = append(slices.DeleteFunc(last, func(old steps.Measurement) bool { return repeats(old, m) }), m)
		}
	}
	return steps.Where(last, func(m steps.Measurement) bool {
		return fits(m.From) && fits(m.To) && (chosen(m.From) || chosen(m.To))
	})
}

// Ask implements steps.Step.
func (Step) Ask(env steps.Env, result steps.Result) *steps.Question {
	if !env.Requested || result.Status != steps.Todo {
		return nil
	}
	if len(pairsOf(env)) == 0 && len(env.Hosts) == 1 && !steps.Peer.Asked(env) {
		return steps.PeerQuestion(text.T(
			"The cable leaves this host. ibwizard reaches the other end with your ssh, and runs both halves of the test."))
	}
	if optionTest.Asked(env) || optionSweep.Get(env) || optionMatrix.Get(env) || len(pairsOf(env)) == 0 {
		return nil
	}
	question := &steps.Question{Option: optionTest.Name, Title: text.T("What should be measured?"),
		Default: []string{tests[0].name}, Recommended: true}
	for _, t := range tests {
		question.Choices = append(question.Choices, steps.Choice{Value: t.name, Label: text.F("%s (%s)", text.T(t.purpose), t.name)})
	}
	return question
}
