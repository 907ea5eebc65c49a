package steps

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"ibwizard/exec/state"
	"ibwizard/probe"
)

const rebootFile = "reboot.json"

// awaited is a change that was waiting for a reboot during one boot. It is stored on the host that it concerns.
type awaited struct {
	BootID  string `json:"boot_id"`
	Step    string `json:"step"`
	Summary string `json:"summary"`
	// The first release stored only the fields above.
	Code string `json:"code,omitempty"`
	Card string `json:"card,omitempty"`
	Port int    `json:"port,omitempty"`
	// Was is what ran while the change waited: a port's mode, or a card's firmware.
	Was string `json:"was,omitempty"`
}

func newAwaited(host *probe.Host, finding Finding) awaited {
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

// placeInSentence is a card or port as the first release named it, with or without its host.
var placeInSentence = regexp.MustCompile(`\S*?((?:\b[0-9a-f]{4}:)?[0-9a-f]{2}:[0-9a-f]{2}\.[0-7])(?:/(\d))?`)

// placed reads the card and port of an entry of the first release out of its sentence.
func (a awaited) placed(host *probe.Host) awaited {
	match := placeInSentence.FindStringSubmatch(a.Summary)
	if a.Code != "" || match == nil {
		return a
	}
	if a.Card = match[1]; a.card(host) == nil { // what looked like a PCI domain may be the end of a host's name
		a.Card = "0000:" + a.Card[len(a.Card)-len("00:00.0"):]
	}
	if match[2] != "" {
		a.Port = int(match[2][0] - '0')
		_, rest, _ := strings.Cut(a.Summary, " is ")
		a.Was, _, _ = strings.Cut(rest, " now")
	}
	return a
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
func (a awaited) isStill(host *probe.Host, finding Finding) bool {
	if finding.Status != Reboot || finding.Host != host.Name() {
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
func (a awaited) tookEffect(host *probe.Host, result Result) bool {
	switch card := a.card(host); {
	case result.Status == Unknown || (a.Card != "" && card == nil):
		return false
	case a.Port != 0:
		return slices.Contains(result.InEffect, a.portID(host)) && a.running(host) != a.Was
	case a.Step == "firmware" && card != nil:
		flash := card.Flash()
		return flash.Err == nil && card.Firmware.Compare(flash.Version) == 0 && (flash.Running == "" || flash.Running.Compare(flash.Version) == 0)
	case a.Step == Packages:
		return host.Exists("/sys/module/mlx_compat")
	}
	return result.Status == OK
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
