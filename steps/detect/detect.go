// Package detect finds the cards and their ports, and sees that each has its driver and a fitting slot.
// It is the one step that has something to say with no card.
package detect

import (
	"context"
	"slices"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
)

// Step is the first of the checklist.
type Step struct{}

// Describe implements steps.Step.
func (Step) Describe() steps.Description {
	return steps.Description{
		Name: steps.Detect, Title: "Cards", Purpose: "Finds the cards, and lets you choose the ports to work on.",
		Work: "give each card its driver", FindsCards: true,
		Findings: []*steps.Kind{
			noCard, notBound, driverFailed, driverMissing, passedThrough, inRecovery, pcieLimited, slotPowerLow, driverComplains, guidZero,
			nvlinkBridge, cardHot,
		},
	}
}

// Probe implements steps.Step.
func (Step) Probe(_ context.Context, env steps.Env) steps.Result {
	var result steps.Result
	var cards []*probe.Card
	for _, host := range env.Hosts {
		inventory := host.Inventory()
		cards = append(cards, inventory.Cards...)
		if len(inventory.Cards) == 0 && inventory.Complete && host.BusIsWhole() {
			result.Find(noCard.OnHost(host, "no ConnectX card was found in %s", host.Label()).
				Saw("no PCI function of vendor 15b3 is a network card"))
		}
		for _, card := range inventory.Cards {
			describe(env, card, &result)
			if matters(env, card) {
				judge(env, card, &result)
			}
		}
		if len(inventory.Foreign) > 0 {
			result.Detail("Other RDMA devices, left alone: %s.", strings.Join(inventory.Foreign, ", "))
		}
	}
	switch {
	case len(cards) == 0:
		result.Set(steps.Unknown, "the list of PCI devices could not be read")
	case len(env.Ports) == 0:
		result.Set(steps.OK, "%s", steps.CardTally(cards))
	default:
		result.Set(steps.OK, "%s; working on %s", steps.CardTally(cards), steps.Labels(env.Ports))
	}
	if host := env.Hosts[0]; host.Has("lspci") {
		lspci := exec.Run("lspci", "-d", "15b3:")
		result.Output = func() steps.ToolOutput { return steps.ToolOutput{Command: lspci.Shell(), Text: host.Query(lspci).Text} }
	}
	return result
}

// matters leaves out the cards that --port has passed over.
func matters(env steps.Env, card *probe.Card) bool {
	return len(steps.NamedPorts.All(env)) == 0 || slices.Contains(env.Cards(), card)
}

var virtualFunctions = text.Plural("%d virtual function", "%d virtual functions")

func slotFacts(paths ...probe.PCIe) (facts []string) {
	for _, pcie := range paths {
		if pcie.Limited() {
			facts = append(facts, text.F("%s (it can do %s)", pcie.Narrowest, pcie.Capable))
		} else if pcie.Narrowest.Known() {
			facts = append(facts, pcie.Narrowest.String())
		}
	}
	return facts
}

func describe(env steps.Env, card *probe.Card, result *steps.Result) {
	for _, port := range card.Ports {
		result.Pass(port, steps.RungCard, "%s", text.Series(append([]string{card.Model.Name}, slotFacts(port.PCIe())...)))
		if driver := port.Function().Driver; port.Device != "" && driver != "" {
			result.Pass(port, steps.RungDriver, "%s, as %s", driver, port.Device)
		} else if port.Device != "" {
			result.Pass(port, steps.RungDriver, "%s", port.Device)
		}
	}
	slots := slotFacts(card.PCIePaths()...)
	if alike := slices.Compact(slices.Clone(slots)); len(slots) > 1 && len(alike) == 1 && card.HasTwins() {
		slots = []string{text.F("%d x %s", len(slots), alike[0])}
	}
	facts := append([]string{card.Model.Name}, slices.Compact(slots)...)
	if card.NVLinkBridge {
		facts = append(facts, text.T("the NVLink bridge"))
	}
	if card.HasPCI() && card.Functions[0].Driver != "" {
		facts = append(facts, card.Functions[0].Driver)
	}
	if card.VirtualFunctions > 0 {
		facts = append(facts, virtualFunctions.F(card.VirtualFunctions))
	}
	result.Detail("%s: %s", card.Label(), text.Series(facts))
	for _, port := range card.Ports {
		if env.Chosen(port) {
			result.Detail("  %s, chosen", portLine(port))
		} else {
			result.Detail("  %s", portLine(port))
		}
		if twins := port.Twins(); len(twins) > 0 && port.TwinRank() == len(twins) {
			result.Detail("  %s are one physical port; only together do they reach its rate.", steps.Labels(append(twins, port)))
		}
	}
}

func portLine(port *probe.Port) string {
	words := []string{port.Label(), port.Netdev, string(port.Layer), steps.PortState(port)}
	return strings.Join(steps.Where(words, func(word string) bool { return word != "" }), " ")
}

// Ask implements steps.Step.
func (Step) Ask(env steps.Env, result steps.Result) *steps.Question {
	if !env.Requested || steps.NamedPorts.Asked(env) || len(env.AllPorts()) < 2 || result.Has(notBound) {
		return nil
	}
	question := &steps.Question{
		Option: steps.OptionPort, Form: steps.ChooseMany, Recommended: true,
		Title: text.T("Which ports should be set up?"), Help: text.T("Space marks or unmarks a port."),
	}
	for _, port := range env.AllPorts() {
		question.Choices = append(question.Choices, steps.Choice{Value: port.ID.Qualified(), Label: portLine(port)})
		if env.Chosen(port) {
			question.Default = append(question.Default, port.ID.Qualified())
		}
	}
	return question
}
