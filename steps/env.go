package steps

import (
	"slices"

	"ibwizard/exec"
	"ibwizard/probe"
	"ibwizard/probe/topology"
)

// Env is what a step works with during one pass.
type Env struct {
	// Hosts starts with this one.
	Hosts []*probe.Host
	// Ports are the chosen ones: those that were named, or else those with a link, or else all.
	Ports []*probe.Port
	// Map tells what is at the other end of each cable.
	Map *topology.Graph
	// Sheet has all answers, and Preset those that came as flags or from a file. Answers is Sheet, spelled out.
	Sheet, Preset Sheet
	Answers       Answers
	// LastPeer is the peer of an earlier run, for advice. It is empty while there is a peer.
	LastPeer string
	// Doctor limits the work to what decides whether a port works, and how fast.
	Doctor bool
	// Requested is true when this step was asked for by name.
	Requested bool
	// Guided is true where the whole set-up runs at once. Each question then gets its recommended answer, or none.
	Guided bool
	// Resumed is true when the action goes on with a run of the same request that was cut off.
	Resumed bool
	// Notes last for one action. They are nil when there is none.
	Notes *Notes
	// Others speaks for the other steps, which a step cannot import.
	Others Others
}

// Others is what a step can learn from the rest of the checklist.
type Others interface {
	// Findings gives those of earlier steps that have one of some codes.
	Findings(codes []string) []Finding
	// Replacement asks every Replacer about a port.
	Replacement(Env, *probe.Port) (Replacement, bool)
}

// WithSheet returns the Env with other answers.
func (e Env) WithSheet(sheet Sheet) Env {
	e.Sheet, e.Answers = sheet, sheet.Spelled()
	return e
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
	return slices.Contains(NamedPorts.All(e), port.ID.Qualified())
}

// Command writes a command line of ibwizard for advice, with the peer of this run if it has one.
func (e Env) Command(words ...string) string {
	if peer := Peer.Get(e); peer != "" {
		words = append(slices.Clone(words), "--peer", peer)
	}
	return exec.Quote(append([]string{"ibwizard"}, words...)...)
}

// Hurried is true for a doctor who sees a port in Initializing: the flash, which is slow to read, cannot be the cause.
func (e Env) Hurried() bool {
	return e.Doctor && slices.ContainsFunc(e.Ports, func(port *probe.Port) bool { return port.State == probe.Initializing })
}

// WillBeReplaced reports a port that a step has been asked to give another protocol, and with it another interface.
func (e Env) WillBeReplaced(port *probe.Port) bool {
	_, coming := e.Others.Replacement(e, port)
	return coming
}

// FutureLayer is the protocol that a port speaks once every step has done what was asked.
func (e Env) FutureLayer(port *probe.Port) probe.Layer {
	if replacement, coming := e.Others.Replacement(e, port); coming {
		return replacement.Layer
	}
	return port.Layer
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

// First finds the first item that matches; the zero value if there is none.
func First[T any](items []T, matches func(T) bool) (first T) {
	if i := slices.IndexFunc(items, matches); i >= 0 {
		return items[i]
	}
	return first
}
