package linktype

import (
	"errors"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
)

// mode is one port's protocol: now, at the next boot, and as asked for.
type mode struct {
	port              *probe.Port
	now, next, wanted probe.Mode
	// unstored says why the card's own setting could not be read.
	unstored error
}

func hasOneProtocol(card *probe.Card) bool {
	return card.Model.EthernetOnly || card.Model.InfiniBandOnly
}

// layerOf is empty for a mode that follows the far end.
func layerOf(mode probe.Mode) probe.Layer {
	return map[probe.Mode]probe.Layer{probe.ModeIB: probe.InfiniBand, probe.ModeEth: probe.Ethernet}[mode]
}

func readMode(env steps.Env, port *probe.Port) mode {
	m := mode{port: port, now: port.Mode(), wanted: wantedMode(env, port), unstored: exec.ErrUnknown}
	// With the cage unknown, the setting that would be read may be the other port's.
	if !env.Hurried() && !hasOneProtocol(port.Card) && !port.CageUnknown {
		m.next, m.unstored = port.StoredMode()
	}
	if kept := bootModes(port.Card)[port.ID.Number]; kept != "" && !port.ModeLocked() {
		m.next = kept
	}
	return m
}

// wantedMode takes an idle port 2 along with port 1, there and back: a ConnectX-3 may not run port 1 as Ethernet beside InfiniBand.
func wantedMode(env steps.Env, port *probe.Port) probe.Mode {
	wanted, first := optionMode.For(env, port), port.Card.Ports[0]
	_, own := optionMode.Own(env, first)
	if wanted != "" || port == first || own || env.Named(first) || !idle(port) {
		return wanted
	}
	leading := optionMode.For(env, first)
	// A run that was cut off may have switched port 1 already.
	onItsWay := layerOf(leading) != first.Layer || env.Resumed
	if onItsWay && layerOf(leading) != "" {
		return leading
	}
	return ""
}

// idle reports a ConnectX-3 port that nothing uses, and that nobody has set to follow its cable.
func idle(port *probe.Port) bool {
	member := port.Link() != nil && port.Link().Master != ""
	return (port.ModeFile() != "" || port.ModeLocked()) && port.Mode() != probe.ModeAuto && !port.Linked() && len(port.Addresses()) == 0 && !member
}

// impossible says why the port cannot take the wanted mode; it is empty if it can.
func (m mode) impossible() string {
	model := m.port.Card.Model
	switch {
	case m.wanted == "" || m.wanted == m.now:
		return ""
	case hasOneProtocol(m.port.Card):
		return text.F("the %s has only %s", model.Name, m.now.Name())
	case model.Virtual:
		return text.T("a virtual function takes its mode from the card, on the hypervisor")
	case m.port.CageUnknown:
		return text.T("in this virtual machine nothing says which of the card's ports it is, so set its mode on the hypervisor")
	case errors.Is(m.unstored, probe.ErrNoSetting):
		return text.F("its firmware is %s-only, and has no LINK_TYPE", m.now.Name())
	case m.wanted == probe.ModeAuto && model.Family != probe.Mlx4:
		return text.T("only a ConnectX-3 senses the far end")
	case m.wanted == probe.ModeAuto && m.port.ModeLocked():
		return text.T("with SR-IOV on, the driver does not sense the far end")
	}
	return ""
}

func (m mode) needsSwitch() bool {
	return m.wanted != "" && m.wanted != m.now && m.impossible() == "" && m.port.ModeFile() != ""
}

func (m mode) needsStoring() bool {
	fixed := errors.Is(m.unstored, probe.ErrNoSetting) || hasOneProtocol(m.port.Card)
	canKeep := m.unstored == nil || m.port.ModeFile() != ""
	// Without root the card's setting is not known, which is no reason to write one.
	unread := errors.Is(m.unstored, probe.ErrNeedsRoot) && m.wanted == m.now
	return m.wanted != "" && m.wanted != m.next && m.impossible() == "" && !fixed && canKeep && !unread
}

func wantedOrNow(env steps.Env, port *probe.Port) probe.Mode {
	if wanted := wantedMode(env, port); wanted != "" {
		return wanted
	}
	return port.Mode()
}
