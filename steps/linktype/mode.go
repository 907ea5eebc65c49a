package linktype

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system/services"
)

// mode is one port's protocol: now, at the next boot, and as asked for.
type mode struct {
	port              *probe.Port
	now, next, wanted probe.Mode
	// unstored says why the card's own setting could not be read.
	unstored error
}

func readMode(env steps.Env, port *probe.Port) mode {
	m := mode{port: port, now: port.Mode(), wanted: wantedMode(env, port), unstored: exec.ErrUnknown}
	if !env.Hurried() && !port.Card.Model.EthernetOnly && !port.Card.Model.InfiniBandOnly {
		m.next, m.unstored = port.StoredMode()
	}
	if kept := bootModes(port.Card)[port.ID.Number]; kept != "" {
		m.next = kept
	}
	return m
}

// wantedMode takes an idle port 2 along with port 1, there and back: a ConnectX-3 may not run port 1 as Ethernet beside InfiniBand.
func wantedMode(env steps.Env, port *probe.Port) probe.Mode {
	wanted, first := probe.Mode(env.For(port, steps.OptionLinkType)), port.Card.Ports[0]
	_, own := env.Answers.Own(first.ID, steps.OptionLinkType)
	if wanted != "" || port == first || own || env.Named(first) || !idle(port) {
		return wanted
	}
	leading := probe.Mode(env.For(first, steps.OptionLinkType))
	// A run that was cut off may have switched port 1 already.
	onItsWay := leading.Name() != string(first.Layer) || env.Resumed
	if onItsWay && (leading == probe.ModeEth || leading == probe.ModeIB) {
		return leading
	}
	return ""
}

// idle reports a ConnectX-3 port that nothing uses, and that nobody has set to follow its cable.
func idle(port *probe.Port) bool {
	member := port.Link() != nil && port.Link().Master != ""
	return port.ModeFile() != "" && port.Mode() != probe.ModeAuto && !port.Linked() && len(port.Addresses()) == 0 && !member
}

// bootTask keeps a ConnectX-3's modes where no tool can store them in the card.
func bootTask(card *probe.Card, modes map[int]probe.Mode) services.BootTask {
	task := services.BootTask{What: "mode", Subject: card.PCI, Card: card, WaitFor: card.Dir() + "/mlx4_port1"}
	for _, port := range inSwitchOrder(card.Ports, func(port *probe.Port) probe.Mode { return modes[port.ID.Number] }) {
		task.Script += fmt.Sprintf("echo %s > %s || true; ", modes[port.ID.Number], port.ModeFile())
	}
	return task
}

var keptMode = regexp.MustCompile(`echo (ib|eth|auto) > \S+/mlx4_port([12])`)

func bootModes(card *probe.Card) map[int]probe.Mode {
	modes := map[int]probe.Mode{}
	text, _ := card.Host.Text(bootTask(card, nil).Path())
	for _, match := range keptMode.FindAllStringSubmatch(text, -1) {
		modes[int(match[2][0]-'0')] = probe.Mode(match[1])
	}
	return modes
}

// inSwitchOrder lists the ports that have a target, so that the card never passes through Ethernet beside InfiniBand.
func inSwitchOrder(ports []*probe.Port, target func(*probe.Port) probe.Mode) []*probe.Port {
	ordered := steps.Where(ports, func(port *probe.Port) bool { return target(port) != "" })
	if len(ordered) > 0 && target(ordered[0]) == probe.ModeEth {
		slices.Reverse(ordered)
	}
	return ordered
}

// impossible says why the port cannot take the wanted mode; it is empty if it can.
func (m mode) impossible() string {
	model := m.port.Card.Model
	switch {
	case m.wanted == "" || m.wanted == m.now:
		return ""
	case model.EthernetOnly || model.InfiniBandOnly:
		return text.F("the %s has only %s", model.Name, m.now.Name())
	case model.Virtual:
		return "a virtual function takes its mode from the card, on the hypervisor"
	case errors.Is(m.unstored, probe.ErrNoSetting):
		return text.F("its firmware is %s-only, and has no LINK_TYPE", m.now.Name())
	case m.wanted == probe.ModeAuto && model.Family != probe.Mlx4:
		return "only a ConnectX-3 senses the far end"
	}
	return ""
}

func (m mode) needsSwitch() bool {
	return m.wanted != "" && m.wanted != m.now && m.impossible() == "" && m.port.ModeFile() != ""
}

func (m mode) needsStoring() bool {
	fixed := errors.Is(m.unstored, probe.ErrNoSetting) || m.port.Card.Model.EthernetOnly || m.port.Card.Model.InfiniBandOnly
	canKeep := m.unstored == nil || m.port.ModeFile() != ""
	// Without root the card's setting is not known, which is no reason to write one.
	unread := errors.Is(m.unstored, probe.ErrNeedsRoot) && m.wanted == m.now
	return m.wanted != "" && m.wanted != m.next && m.impossible() == "" && !fixed && canKeep && !unread
}

var modeOverride = regexp.MustCompile(`^[^#]*(port_type_array=|[0-9a-f]{2}\.\d.*\b(ib|eth|auto)\b)`)

// judge adds what there is to say of the mode, and reports whether the port is on its way to another.
func (m mode) judge(env steps.Env, result *steps.Result, cableFindings []steps.Finding) (switching bool) {
	port := m.port
	if m.now != "" {
		content := m.now.Name()
		if m.now == probe.ModeAuto {
			content += " (" + string(port.Layer) + ")"
		}
		if m.next == m.now {
			content += ", now and at boot"
		} else if m.next != "" {
			content += text.F(" now, %s at boot", m.next.Name())
		}
		result.Detail("%s: %s", port.Label(), content)
		result.Pass(port, steps.RungMode, "%s", content)
	}
	if m.wanted == probe.ModeEth && port.Cage == 1 && len(port.Card.Ports) > 1 && port.ModeFile() != "" && wantedOrNow(env, port.Card.Ports[1]) == probe.ModeIB {
		result.Detail("Port 1 as Ethernet beside port 2 as InfiniBand is not supported on every ConnectX-3. If it fails, swap the cables and the modes.")
	}
	unlinked := slices.ContainsFunc(cableFindings, func(f steps.Finding) bool { return f.Severity == steps.Error })
	switch reason := m.impossible(); {
	case reason != "":
		if !slices.ContainsFunc(result.Findings, func(f steps.Finding) bool { return f.Kind == modeUnsupported && f.Concerns(port) }) {
			result.Find(modeUnsupported.OnCard(port.Card, "%s cannot be set to %s: %s", port.Card.Label(), m.wanted.Name(), reason))
		}
		return true
	case m.needsSwitch() || m.needsStoring():
		result.Set(steps.Todo, "the mode is to be set to %s", m.wanted.Name())
		return m.wanted != m.now
	case m.wanted != "" && m.wanted != m.now && m.unstored != nil:
		result.WaitFor(steps.MFT, "%s cannot be switched: %v", port.Label(), m.unstored)
		return true
	case m.next != "" && m.next != probe.ModeAuto && m.next != m.now && m.next.Name() != string(port.Layer) && (m.wanted != "" || !unlinked || port.ModeFile() == ""):
		result.Find(m.pending())
		return port.ModeFile() == ""
	}
	return false
}

func wantedOrNow(env steps.Env, port *probe.Port) probe.Mode {
	if wanted := wantedMode(env, port); wanted != "" {
		return wanted
	}
	return port.Mode()
}

func (m mode) pending() steps.Finding {
	port := m.port
	finding := modePending.OnPort(port, "%s is %s now, and becomes %s at the next boot", port.Label(), m.now.Name(), m.next.Name())
	if port.ModeFile() == "" {
		return finding
	}
	for _, line := range port.Host().Grep(modeOverride, "/etc/modprobe.d/*.conf", "/etc/rdma/mlx4.conf", "/etc/infiniband/connectx.conf") {
		finding = modePending.OnPort(port, "the card stores %s for %s, but %s overrides it", m.next.Name(), port.Label(), line.File).
			Saw("%s", line).As(steps.Warning, steps.Warn).Do("Remove that line, or make it agree with the card.")
	}
	return finding
}
