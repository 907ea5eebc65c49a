package reboot

import (
	"path"
	"slices"
	"strings"
	"time"

	"ibwizard/exec/state"
	"ibwizard/probe"
	"ibwizard/steps"
)

const rebootFile = "reboot.json"

// awaited is a change that was waiting for a reboot during one boot. It is stored on the host that it concerns.
type awaited struct {
	BootID string `json:"boot_id"`
	Step   string `json:"step"`
	// Summary is for people. Only in an entry of the first release, which has none of the later fields, does it say more.
	Summary string `json:"summary"`
	Code    string `json:"code,omitempty"`
	Card    string `json:"card,omitempty"`
	Port    int    `json:"port,omitempty"`
	// Was is what ran while the change waited: a port's mode, or a card's firmware.
	Was string `json:"was,omitempty"`
}

func newAwaited(host *probe.Host, finding steps.Finding) awaited {
	a := awaited{BootID: host.BootID(), Step: finding.Step, Summary: finding.Summary, Code: finding.Kind.Code, Card: finding.Card}
	if len(finding.Ports) > 0 {
		a.Card, a.Port = finding.Ports[0].PCI, finding.Ports[0].Number
	}
	a.Was = a.running(host)
	return a
}

func loadAwaited(host *probe.Host) []awaited {
	list, _ := state.Load[[]awaited](host.View, rebootFile) // only a courtesy: the host is the state
	return list
}

func (a awaited) card(host *probe.Host) *probe.Card {
	for _, card := range host.Cards() {
		if card.PCI == a.Card || slices.ContainsFunc(card.Functions, func(f probe.Function) bool { return f.PCI == a.Card }) {
			return card
		}
	}
	return nil
}

func (a awaited) portID(host *probe.Host) probe.PortID {
	return probe.PortID{Host: host.Name(), PCI: a.Card, Number: a.Port}
}

// running is empty where it cannot be read.
func (a awaited) running(host *probe.Host) string {
	if port := host.Port(a.portID(host)); port != nil && port.Mode() != "" {
		return port.Mode().Name()
	}
	if card := a.card(host); card != nil && a.Port == 0 {
		return string(card.Firmware)
	}
	return ""
}

// isStill reports that a finding is this very change, which has not come about.
func (a awaited) isStill(host *probe.Host, finding steps.Finding) bool {
	if finding.Status != steps.Reboot || finding.Host != host.Name() {
		return false
	}
	now := newAwaited(host, finding)
	if a.Card != now.Card || a.Port != now.Port {
		return false
	}
	if a.Code != "" {
		return a.Code == now.Code && a.Was == now.Was
	}
	unplaced := func(summary string) string { return placeInSentence.ReplaceAllString(summary, "") }
	return a.Card == "" || unplaced(a.Summary) == unplaced(now.Summary)
}

// tookEffect needs the host to show the change. That a finding is absent shows nothing: it may not have been looked for.
func (a awaited) tookEffect(host *probe.Host, step steps.Step, result steps.Result) bool {
	witness, testifies := step.(steps.Witness)
	switch card := a.card(host); {
	case result.Status == steps.Unknown || (a.Card != "" && card == nil):
		return false
	case a.Port != 0:
		return slices.Contains(result.InEffect, a.portID(host)) && a.running(host) != a.Was
	case testifies:
		return witness.TookEffect(host, card)
	}
	return result.Status == steps.OK
}

// newsFor is how long a reboot is worth a word.
const newsFor = 24 * time.Hour

// justRebootedFrom reports that this boot is a young one, and the next after the one given.
// Looking stores nothing, so the system's journal has to tell. Without one, the age of the change must do.
func justRebootedFrom(host *probe.Host, bootID string) bool {
	if host.BootID() == "" || host.BootID() == bootID || host.Uptime() > newsFor {
		return false
	}
	if previous, known := host.PreviousBoot(); known {
		return previous == strings.ReplaceAll(bootID, "-", "")
	}
	info, err := host.Info(path.Join(state.Dir, rebootFile))
	return err == nil && info.Age < newsFor
}
