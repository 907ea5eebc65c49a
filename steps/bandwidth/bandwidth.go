// Package bandwidth measures a link, and judges the result against what the link and the slots allow.
package bandwidth

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"ibwizard/exec/peer"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
)

const (
	optionTest       = "test"
	optionSize       = "size"
	optionQueuePairs = "queue-pairs"
	optionDuration   = "duration"
	optionTransport  = "transport"
	optionBothWays   = "bidirectional"
	optionSweep      = "sweep"
	optionMatrix     = "matrix"
	optionConnect    = "connect"
	optionTCPPort    = "tcp-port"

	measured = "measured"
)

// Step changes no configuration, except to install a tool or to bring an interface up for it.
type Step struct{}

// Describe implements steps.Step.
func (Step) Describe() steps.Description {
	names, spellings := []string{}, map[string][]string{}
	for _, t := range tests {
		names = append(names, t.name)
		spellings[t.name] = []string{"ib_" + t.name, strings.ReplaceAll(t.name, "_", "-")}
	}
	spellings["tcp"] = []string{"iperf", "iperf3"}
	return steps.Description{
		Name: "bandwidth", Title: "Bandwidth", Purpose: "Measures the link, and names what limits it. Optional.",
		Optional: true, Triggers: []string{optionTest},
		Options: []steps.Option{
			{Name: optionTest, Argument: "TEST", Repeats: true, Values: names, Parse: steps.OneOf(spellings),
				Help: text.F("what to measure: %s (default write_bw)", strings.Join(names, ", "))},
			{Name: optionSize, Argument: "BYTES", Parse: parseSize, Help: "message size, such as 4096, 64K or 1M (default 1M; 2 for latency)"},
			{Name: optionQueuePairs, Argument: "N", Parse: steps.Between(1, 1024), Help: "queue pairs, or TCP streams"},
			{Name: optionDuration, Argument: "SECONDS", Help: "length of a bandwidth test (default 5)",
				Parse: func(text string) (string, error) { return steps.Between(1, 3600)(strings.TrimSuffix(text, "s")) }},
			{Name: optionTransport, Argument: "RC|UC|UD", Values: []string{"RC", "UC", "UD"}, Help: "RDMA transport (default RC)",
				Parse: steps.OneOf(map[string][]string{"RC": nil, "UC": nil, "UD": nil})},
			{Name: optionBothWays, Help: "send both ways at once"},
			{Name: optionSweep, Help: "plot bandwidth against message size"},
			{Name: optionMatrix, Help: "test every pair of ports that can reach each other"},
			{Name: optionConnect, Argument: "HOST", Transient: true, Parse: parseHost, Help: "measure against a server that you start on HOST, without ssh"},
			{Name: optionTCPPort, Argument: "PORT", Parse: steps.Between(1, 65535), Help: "TCP port on which the two ends meet (default: the tool's own, or the next free one)"},
		},
		Findings: []*steps.Kind{memlockLow, portBlocked, low, linkLost, errorsRose, offCable, testFailed},
	}
}

func parseHost(typed string) (string, error) {
	if peer.CheckTarget(typed) != nil || strings.Contains(typed, "@") {
		return "", text.Errorf("%q is not a host name or an address", typed)
	}
	return typed, nil
}

// parseSize counts K and M in powers of two, as perftest does.
func parseSize(content string) (string, error) {
	const largest = 1 << 30
	digits := strings.TrimRight(strings.ToLower(content), "kmgib ")
	unit := strings.TrimRight(strings.TrimSpace(strings.ToLower(content)[len(digits):]), "ib")
	number, err := strconv.ParseInt(digits, 10, 32)
	shift, known := map[string]int{"": 0, "k": 10, "m": 20, "g": 30}[unit]
	if err != nil || !known || number < 1 || number<<shift > largest {
		return "", text.Errorf("%q is not a size from 1 to %s; write it as 4096, 64K or 1M", content, text.Size(largest))
	}
	return strconv.FormatInt(number<<shift, 10), nil
}

// Probe implements steps.Step.
func (Step) Probe(_ context.Context, env steps.Env) steps.Result {
	result := steps.Because(steps.Skipped, "not measured yet")
	if env.Notes.Marked(measured) {
		present(env, env.Notes.Measurements, &result)
		if !slices.ContainsFunc(env.Ports, (*probe.Port).Linked) {
			result.WaitsFor = steps.LinkType
		}
		return result
	}
	stored, err := steps.StoredMeasurements(env.Hosts[0].View)
	if err != nil {
		result.Detail("%v.", err)
	}
	present(env, stillFitting(env, stored), &result)
	if env.Notes == nil {
		return result
	}
	// The old verdict is about to be replaced.
	result.Findings, result.Measurements = nil, nil
	switch active := steps.Where(env.Ports, func(port *probe.Port) bool { return port.State == probe.Active }); {
	case slices.ContainsFunc(env.Ports, env.ModeWillChange):
		result.WaitFor(steps.LinkType, "the port mode has yet to change")
	case len(active) > 0:
		result.Set(steps.Todo, "ready to measure")
	case result.WaitForDriver(env.Ports[0]):
	case slices.ContainsFunc(env.Ports, (*probe.Port).Linked):
		result.WaitFor(steps.OpenSM, "no port is Active yet")
	default:
		result.WaitFor(steps.LinkType, "no port has a link")
	}
	return result
}

// stillFitting keeps the last good result of each test whose link and slots are as they were.
func stillFitting(env steps.Env, stored []steps.Measurement) []steps.Measurement {
	fits := func(end steps.End) bool {
		for _, port := range env.AllPorts() {
			if port.ID.Host == end.Host && port.ID.String() == end.Port {
				return steps.EndAt(port) == end
			}
		}
		// An end on a host that is not here today cannot be held against it.
		return !slices.ContainsFunc(env.Hosts, func(host *probe.Host) bool { return host.Name() == end.Host })
	}
	chosen := func(end steps.End) bool {
		return slices.ContainsFunc(env.Ports, func(port *probe.Port) bool { return port.Label() == end.Label() })
	}
	var last []steps.Measurement
	for _, m := range stored {
		if m.OK && !m.Sweep {
			last = append(slices.DeleteFunc(last, m.Repeats), m)
		}
	}
	return steps.Where(last, func(m steps.Measurement) bool { return fits(m.From) && fits(m.To) && (chosen(m.From) || chosen(m.To)) })
}

// Ask implements steps.Step.
func (Step) Ask(env steps.Env, result steps.Result) *steps.Question {
	if !env.Requested || result.Status != steps.Todo {
		return nil
	}
	if len(pairsOf(env)) == 0 && len(env.Hosts) == 1 && !env.Answers.Asked(steps.OptionPeer) {
		return steps.PeerQuestion("The cable leaves this host. ibwizard reaches the other end with your ssh, and runs both halves of the test.")
	}
	if env.Answers.Asked(optionTest) || env.Answers.Is(optionSweep) || env.Answers.Is(optionMatrix) || len(pairsOf(env)) == 0 {
		return nil
	}
	question := &steps.Question{Option: optionTest, Title: text.T("What should be measured?"), Default: []string{tests[0].name}, Recommended: true}
	for _, t := range tests {
		question.Choices = append(question.Choices, steps.Choice{Value: t.name, Label: fmt.Sprintf("%-10s %s", t.name, t.purpose)})
	}
	return question
}
