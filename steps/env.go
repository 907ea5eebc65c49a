package steps

import (
	"slices"

	"ibwizard/probe"
)

// Env is what a step works with during one pass.
type Env struct {
	// Hosts starts with this one.
	Hosts []*probe.Host
	// Ports are the chosen ones: those that were named, or else those with a link, or else all.
	Ports   []*probe.Port
	Answers Answers
	// Doctor limits the work to what decides whether a port works, and how fast.
	Doctor bool
	// Requested is true when this step was asked for by name.
	Requested bool
	// Resumed is true when the action goes on with a run of the same request that was cut off.
	Resumed bool
	// Notes last for one action. They are nil when there is none.
	Notes *Notes

	given Answers
}

// AllPorts lists every port of every host, chosen or not.
func (e Env) AllPorts() []*probe.Port {
	var ports []*probe.Port
	for _, host := range e.Hosts {
		ports = append(ports, host.Ports()...)
	}
	return ports
}

// Cards lists the cards that have a chosen port.
func (e Env) Cards() []*probe.Card {
	var cards []*probe.Card
	for _, port := range e.Ports {
		if !slices.Contains(cards, port.Card) {
			cards = append(cards, port.Card)
		}
	}
	return cards
}

// CardsOn is Cards for one host.
func (e Env) CardsOn(host *probe.Host) []*probe.Card {
	return Where(e.Cards(), func(card *probe.Card) bool { return card.Host == host })
}

// PortsOn lists a host's chosen ports.
func (e Env) PortsOn(host *probe.Host) []*probe.Port {
	return Where(e.Ports, func(port *probe.Port) bool { return port.Host() == host })
}

// Chosen reports whether a port is among the chosen.
func (e Env) Chosen(port *probe.Port) bool { return slices.Contains(e.Ports, port) }

// Named reports whether the user asked for this very port.
func (e Env) Named(port *probe.Port) bool {
	return slices.Contains(e.Answers[OptionPort], port.ID.Qualified())
}

// For returns a port's own answer, or else the one for all chosen ports.
func (e Env) For(port *probe.Port, option string) string {
	if value, own := e.Answers.Own(port.ID, option); own || !e.Chosen(port) {
		return value
	}
	return e.Answers.Bare(option)
}

// Given reports an option that came as a flag or from a file, not from a question.
func (e Env) Given(option string) bool { return e.given.Asked(option) }

// With returns the Env with one more answer about a port.
func (e Env) With(port *probe.Port, option, value string) Env {
	e.Answers = Answers{option: append(slices.Clone(e.Answers[option]), port.ID.Qualified()+"="+value)}.Over(e.Answers)
	return e
}

// Open reports that a port has no answer yet, not even an empty one.
func (e Env) Open(port *probe.Port, option string) bool {
	_, own := e.Answers.Own(port.ID, option)
	return !own && e.Answers.Bare(option) == ""
}

// Hurried is true for a doctor who sees a port in Initializing: the flash, which is slow to read, cannot be the cause.
func (e Env) Hurried() bool {
	return e.Doctor && slices.ContainsFunc(e.Ports, func(port *probe.Port) bool { return port.State == probe.Initializing })
}

// ModeWillChange reports a port that has been asked to speak the other protocol, and does not yet.
func (e Env) ModeWillChange(port *probe.Port) bool {
	wanted := probe.Mode(e.For(port, OptionLinkType))
	return (wanted == probe.ModeIB && port.Layer == probe.Ethernet) || (wanted == probe.ModeEth && port.Layer == probe.InfiniBand)
}

// WaitForDriver blocks a result on the step that owns a port with no RDMA device, and reports whether it did.
func (r *Result) WaitForDriver(port *probe.Port) bool {
	function := port.Function()
	switch {
	case function.Unbound:
		r.WaitFor(Detect, "%s has no driver", port.Card.Label())
	case function.NoDevice:
		r.WaitFor(Packages, "%s has no RDMA device", port.Card.Label())
	default:
		return false
	}
	return true
}

// Where filters a list.
func Where[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}
