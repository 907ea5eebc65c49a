package linktype

import (
	"regexp"

	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
)

// describe says what the mode is, now and at boot.
func (m mode) describe(env steps.Env, result *steps.Result) {
	port, now := m.port, m.now.Name()
	if m.now == probe.ModeAuto {
		now = text.F("%s (%s)", now, port.Layer.Name())
	}
	switch {
	case m.now == "":
		return
	case m.next == m.now:
		now = text.F("%s, now and at boot", now)
		result.InEffect = append(result.InEffect, port.ID)
	case m.next != "":
		now = text.F("%s now, %s at boot", now, m.next.Name())
	}
	result.Detail("%s: %s", port.Label(), now)
	result.Pass(port, steps.RungMode, "%s", now)
	firstOfTwo := port.Cage == 1 && len(port.Card.Ports) > 1 && port.Card.Model.Family == probe.Mlx4
	if firstOfTwo && m.wanted == probe.ModeEth && wantedOrNow(env, port.Card.Ports[1]) == probe.ModeIB {
		result.Detail("Port 1 as Ethernet beside port 2 as InfiniBand is not supported on every ConnectX-3. " +
			"If it fails, swap the cables and the modes.")
	}
}

// judge sets the port's status, and reports whether the port is on its way to another mode.
func (m mode) judge(result *steps.Result) (switching bool) {
	port := m.port
	switch reason := m.impossible(); {
	case reason != "":
		if !result.HasFor(port, modeUnsupported) {
			result.Find(modeUnsupported.OnCard(port.Card, "%s cannot be set to %s: %s", port.Card.Label(), m.wanted.Name(), reason))
		}
		return true
	case m.needsSwitch() || m.needsStoring():
		result.SetFor(port, steps.Todo, "the mode is to be set to %s", m.wanted.Name())
		return m.wanted != m.now
	case m.lacksTool():
		result.WaitAt(port, steps.MFT, "%s cannot be switched: %v", port.Label(), m.unstored)
		return true
	}
	return m.changesAtBoot() && port.ModeFile() == ""
}

func (m mode) lacksTool() bool { return m.wanted != "" && m.wanted != m.now && m.unstored != nil }

// changesAtBoot reports a stored mode that will give the port the other protocol, with nothing left for this step to do.
func (m mode) changesAtBoot() bool {
	hasWork := m.impossible() != "" || m.needsSwitch() || m.needsStoring() || m.lacksTool()
	otherProtocol := layerOf(m.next) != "" && m.next != m.now && layerOf(m.next) != m.port.Layer
	return otherProtocol && !hasWork
}

var modeOverride = regexp.MustCompile(`^[^#]*(port_type_array=|[0-9a-f]{2}\.\d.*\b(ib|eth|auto)\b)`)

// judgeNextBoot comes after the cables. A ConnectX-3 that was switched by hand and has lost its link has that to be told first.
func (m mode) judgeNextBoot(env steps.Env, result *steps.Result) {
	port := m.port
	if !m.changesAtBoot() {
		return
	}
	finding := modePending.OnPort(port, "%s is %s now, and becomes %s at the next boot", port.Label(), m.now.Name(), m.next.Name())
	if port.ModeLocked() {
		result.Find(m.unlessOverridden(finding.Saw("with SR-IOV on, the driver takes the mode only as it starts")))
		return
	}
	if port.ModeFile() == "" {
		result.Find(finding)
		return
	}
	if m.wanted == "" && len(result.Unexplained(env, darkCables, port.Card.Ports)) < len(port.Card.Ports) {
		return
	}
	for _, line := range port.Host().Grep(modeOverride, "/etc/modprobe.d/*.conf", "/etc/rdma/mlx4.conf", "/etc/infiniband/connectx.conf") {
		finding = m.overriddenBy(line)
	}
	result.Find(finding)
}

func (m mode) overriddenBy(line probe.Line) steps.Finding {
	return modePending.OnPort(m.port, "the card stores %s for %s, but %s overrides it", m.next.Name(), m.port.Label(), line.File).
		Saw("%s", line).As(steps.Warning, steps.Warn).Do("Remove that line, or make it agree with the card.")
}

var driversModes = regexp.MustCompile(`^[^#]*port_type_array=(\d)(?:,(\d))?`)

// unlessOverridden is for a locked mode. The driver's option wins over the card, so a reboot would change nothing.
func (m mode) unlessOverridden(pending steps.Finding) steps.Finding {
	for _, line := range m.port.Host().Grep(driversModes, "/etc/modprobe.d/*.conf") {
		numbers := driversModes.FindStringSubmatch(line.Text)
		if m.port.ID.Number >= len(numbers) {
			continue
		}
		switch forced := map[string]probe.Mode{"1": probe.ModeIB, "2": probe.ModeEth}[numbers[m.port.ID.Number]]; {
		case forced == "" || forced == m.next:
		case m.wanted != "":
			return m.overriddenBy(line).As(steps.Error, steps.Blocked)
		default:
			return m.overriddenBy(line)
		}
	}
	return pending
}
