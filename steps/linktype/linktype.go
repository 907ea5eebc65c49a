// Package linktype sets each port's protocol, and judges the cable.
package linktype

import (
	"context"
	"slices"
	"strings"

	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system"
)

const (
	optionSpeed = "speed"
	optionRoCE  = "roce"
	auto        = "auto"
)

// Step changes no port's mode without being told which.
type Step struct{}

// Describe implements steps.Step.
func (Step) Describe() steps.Description {
	return steps.Description{
		Name: steps.LinkType, Title: "Port mode", Purpose: "Sets each port to InfiniBand or Ethernet, and checks the cable.",
		Options: []steps.Option{
			{Name: steps.OptionLinkType, Argument: "[PORT=]MODE", PerPort: true, Values: []string{"ib", "eth", auto}, Help: "port mode: ib, eth or auto",
				Parse: steps.OneOf(map[string][]string{"ib": {"infiniband", "1", "ib(1)"}, "eth": {"ethernet", "2", "eth(2)", "roce"}, auto: {"vpi", "3", "vpi(3)"}})},
			{Name: optionSpeed, Argument: "[PORT=]SPEED", PerPort: true, Values: []string{"10G", "40G", "56G", auto}, Parse: parseSpeed,
				Help: "force an Ethernet port's speed, such as 40G or 56G, or auto"},
			{Name: optionRoCE, Argument: "[PORT=]VERSION", PerPort: true, Values: []string{"1", "2"}, Help: "an Ethernet port's default RoCE version: 1 or 2",
				Parse: steps.OneOf(map[string][]string{"1": {"v1", "rocev1", "roce v1"}, "2": {"v2", "rocev2", "roce v2"}})},
		},
		Findings: []*steps.Kind{
			modePending, modeMismatch, modeUnsupported, portDisabled, interfaceDown, noLink, linkSlow, linkErrors, speedMismatch, roceMismatch,
		},
	}
}

// Probe implements steps.Step.
func (Step) Probe(_ context.Context, env steps.Env) steps.Result {
	var result, cables steps.Result
	var ports []*probe.Port
	for _, port := range env.Ports {
		if !result.WaitForDriver(port) && port.State != "" {
			ports = append(ports, port)
		}
	}
	if len(ports) == 0 && result.Status == "" {
		return steps.Because(steps.Unknown, "the ports' state is not known")
	}
	if result.Status == "" {
		result.Set(steps.OK, "%s", summary(ports))
	}
	// The flash is slow to ask, so the cables are judged meanwhile.
	var modes []mode
	var linked []steps.Finding
	probe.Each([]func(){
		func() { modes = probe.Each(ports, func(port *probe.Port) mode { return readMode(env, port) }) },
		func() {
			judgeLinked(env, ports, &cables)
			linked = slices.Clone(cables.Findings)
			judgeUnlinked(env, steps.Where(env.AllPorts(), (*probe.Port).Unlinked), &cables)
		},
	}, func(work func()) bool { work(); return true })

	var switching []*probe.Port
	for _, m := range modes {
		if m.judge(env, &result, cables.Findings) {
			switching = append(switching, m.port)
		}
		if m.now != "" && m.next == m.now {
			result.InEffect = append(result.InEffect, m.port.ID)
		}
	}
	// What the cable shows in the old mode is still the doctor's reason to switch.
	if len(switching) == 0 || (env.Doctor && result.Status == steps.Todo) {
		result.Find(cables.Findings...)
	} else {
		result.Find(besideSwitches(env, switching, linked)...)
	}
	result.Passed = append(result.Passed, cables.Passed...)
	result.Details = append(result.Details, cables.Details...)
	describeDPUs(env, &result)
	if result.Status == steps.OK && ethernetPending(env) {
		result.Set(steps.Todo, "a speed or RoCE version is to be set")
	}
	return result
}

func summary(ports []*probe.Port) string {
	var parts []string
	for _, port := range ports {
		part := string(port.Layer)
		if port.Linked() {
			part = strings.TrimPrefix(text.F("%s at %s", part, port.Rate.String()), " at ")
		}
		if part != "" && !slices.Contains(parts, part) {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, "; ")
}

func describeDPUs(env steps.Env, result *steps.Result) {
	for _, card := range steps.Where(env.Cards(), func(card *probe.Card) bool { return card.Model.DPU && !env.Hurried() }) {
		if embedded, err := card.EmbeddedCPU(); err == nil {
			meaning := "SEPARATED_HOST(0): the Arm cores and this host share the ports as equals; that is not NIC mode"
			if embedded {
				meaning = "EMBEDDED_CPU(1): the card's Arm cores own the ports, and may hold this host's link down"
			}
			result.Detail("%s: INTERNAL_CPU_MODEL is %s. ibwizard never changes it.", card.Label(), meaning)
		}
	}
}

// Ask implements steps.Step.
func (Step) Ask(env steps.Env, result steps.Result) *steps.Question {
	if env.Answers.Asked(steps.OptionLinkType) || (!env.Requested && (!env.Doctor || !result.Has(modeMismatch))) {
		return system.AskReset(env, result)
	}
	ports := steps.Where(env.Ports, func(port *probe.Port) bool {
		return port.Device != "" && !port.Card.Model.EthernetOnly && !port.Card.Model.InfiniBandOnly && port.Card.Flashable()
	})
	if len(ports) == 0 || len(env.Answers[optionSpeed])+len(env.Answers[optionRoCE]) > 0 {
		return nil
	}
	question := &steps.Question{
		Option: steps.OptionLinkType, Title: text.F("Mode for %s", steps.Labels(ports)), Help: text.T("Both ends of a cable need the same."),
		Choices: []steps.Choice{
			{Value: "ib", Label: text.T("InfiniBand: the fastest, for RDMA and storage")},
			{Value: "eth", Label: text.T("Ethernet: for bridges, VMs and Ethernet switches")},
		},
		Default: []string{"ib"},
	}
	if !slices.ContainsFunc(ports, func(port *probe.Port) bool { return port.ModeFile() == "" }) {
		question.Choices = append(question.Choices, steps.Choice{Value: auto, Label: text.T("Auto: follow whatever the far end speaks")})
	}
	if !result.Has(modeMismatch) {
		question.Choices = append(question.Choices, steps.Choice{Label: text.F("Keep it as it is: %s", ports[0].Mode().Name())})
	}
	if slices.ContainsFunc(ports, (*probe.Port).Linked) && !result.Has(modeMismatch) {
		question.Default = []string{""}
	}
	return question
}
