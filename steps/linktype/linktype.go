// Package linktype sets each port's protocol, and for Ethernet its speed, FEC and RoCE version.
// It also judges the cable, and says why a port has no link.
package linktype

import (
	"context"
	"slices"

	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
)

var (
	optionMode = steps.Declare(steps.Option{
		Name: "link-type", Argument: "[PORT=]MODE", PerPort: true, Values: []string{"ib", "eth",
			"auto"}, Help: "port mode: ib, eth or auto",
	}, steps.OneOf(map[probe.Mode][]string{
		probe.ModeIB: {"infiniband", "1", "ib(1)"}, probe.ModeEth: {"ethernet", "2", "eth(2)",
			"roce"}, probe.ModeAuto: {"vpi", "3", "vpi(3)"},
	}))
	optionSpeed = steps.Declare(steps.Option{
		Name: "speed", Argument: "[PORT=]SPEED", PerPort: true, Values: []string{"10G", "40G", "56G", "auto"},
		Help: "force an Ethernet port's speed, such as 40G or 56G, or auto",
	}, parseSpeed)
	optionFEC = steps.Declare(steps.Option{
		Name: "fec", Argument: "[PORT=]FEC", PerPort: true, Values: []string{"rs", "baser", "llrs", "off", "auto"},
		Help: "an Ethernet port's error correction: rs, baser, llrs, off or auto",
	}, parseFEC)
	optionRoCE = steps.Declare(steps.Option{
		Name: "roce", Argument: "[PORT=]VERSION", PerPort: true, Values: []string{"1", "2"},
		Help: "an Ethernet port's default RoCE version: 1 or 2",
	}, parseRoCE)
)

// Step changes no port's mode without being told which.
type Step struct{}

// Describe implements steps.Step.
func (Step) Describe() steps.Description {
	return steps.Description{
		Name: steps.LinkType, Title: "Port mode", Purpose: "Sets each port to InfiniBand or Ethernet, and checks the cable.",
		Work:    "set the mode, and bring the link up",
		Options: []steps.Option{optionMode.Option, optionSpeed.Option, optionFEC.Option, optionRoCE.Option},
		Findings: []*steps.Kind{
			modePending, modeMismatch, modeUnsupported, portDisabled, interfaceDown, noLink,
			linkSlow, linkErrors, speedMismatch, roceMismatch,
			bondMemberDown, packetsDropped, roceRetransmits, gidsMissing,
		},
	}
}

// Probe implements steps.Step.
func (Step) Probe(_ context.Context, env steps.Env) steps.Result {
	var result steps.Result
	ports := steps.Where(env.Ports, func(port *probe.Port) bool { return !result.WaitForDriver(port) && port.State != "" })
	if len(ports) == 0 && result.Status == "" {
		return steps.Because(steps.Unknown, "the ports' state is not known")
	}
	for _, port := range ports {
		result.SetFor(port, steps.OK, "%s", summary(ports))
	}
	// The flash is slow to ask, so the links are judged meanwhile.
	var modes []mode
	var links steps.Result
	probe.Each([]func(){
		func() { modes = probe.Each(ports, func(port *probe.Port) mode { return readMode(env, port) }) },
		func() { judgeLinked(env, ports, &links) },
	}, func(work func()) bool { work(); return true })

	var switching []*probe.Port
	for _, m := range modes {
		m.describe(env, &result)
		if m.judge(&result) {
			switching = append(switching, m.port)
		}
	}
	// What the cable shows in the old mode is still the doctor's reason to switch.
	if env.Doctor && result.Status == steps.Todo {
		switching = nil
	}
	judgeBesideSwitches(env, switching, links.Findings, &result)
	for _, m := range modes {
		m.judgeNextBoot(env, &result)
	}
	result.Passed = append(result.Passed, links.Passed...)
	result.Details = append(result.Details, links.Details...)
	describeTemperatures(ports, &result)
	describeDPUs(env, &result)
	if result.Status == steps.OK && ethernetPending(env) {
		result.Set(steps.Todo, "a speed, FEC or RoCE version is to be set")
	}
	return result
}

// Replaces implements steps.Replacer. A port that follows its cable may well stay as it is.
func (Step) Replaces(env steps.Env, port *probe.Port) (steps.Replacement, bool) {
	layer := layerOf(optionMode.For(env, port))
	replacement := steps.Replacement{Step: steps.LinkType, Layer: layer, Why: text.T("the port mode has yet to change")}
	return replacement, layer != "" && port.Layer != "" && layer != port.Layer
}

func summary(ports []*probe.Port) string {
	var parts []string
	for _, port := range ports {
		part := string(port.Layer)
		if port.Linked() && part != "" {
			part = text.F("%s at %s", port.Layer.Name(), port.Rate)
		} else if port.Linked() {
			part = port.Rate.String()
		}
		if part != "" && !slices.Contains(parts, part) {
			parts = append(parts, part)
		}
	}
	return text.Clauses(parts...)
}

func describeDPUs(env steps.Env, result *steps.Result) {
	for _, card := range steps.Where(env.Cards(), func(card *probe.Card) bool { return card.Model.DPU && !env.Hurried() }) {
		switch embedded, err := card.EmbeddedCPU(); {
		case err != nil:
		case embedded:
			result.Detail("%s: INTERNAL_CPU_MODEL is EMBEDDED_CPU(1): the card's Arm cores own the ports, "+
				"and may hold this host's link down. ibwizard never changes it.", card.Label())
		default:
			result.Detail("%s: INTERNAL_CPU_MODEL is SEPARATED_HOST(0): the Arm cores and this host share the ports as equals; "+
				"that is not NIC mode. ibwizard never changes it.", card.Label())
		}
	}
}
