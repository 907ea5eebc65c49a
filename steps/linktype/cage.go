package linktype

import (
	"slices"

	"golang.org/x/sys/unix"

	"ibwizard/probe"
	"ibwizard/steps"
)

// switchedOff tells a disabled port from an empty cage, which ConnectX-4 and later also call Disabled.
// There it takes a sign of a cable, since the kernel's log may have lost the line about an empty cage.
func switchedOff(port *probe.Port) bool {
	if !showsDisabled(port) {
		return false
	}
	if port.Card.Model.Family == probe.Mlx4 {
		return true
	}
	if diagnosis, read := port.Diagnosis(); read {
		return diagnosis.Opcode == probe.OpcodeShutDown
	}
	event, logged := lastCableEvent(port)
	if port.CageIsEmpty() || (logged && event.Kind == probe.CableFault) {
		return false
	}
	_, err := port.Cable()
	return err == nil || (logged && event.Kind == probe.CablePlugged)
}

func showsDisabled(port *probe.Port) bool {
	return port.Layer == probe.InfiniBand && port.Physical == probe.Disabled
}

func lastCableEvent(port *probe.Port) (probe.KernelEvent, bool) {
	if event, logged := port.Host().LastKernelEvent(port.ID.PCI, probe.CableFault, probe.CablePlugged, probe.CableUnplugged); logged {
		return event, true
	}
	return port.Host().LastKernelEvent("", probe.CableFault) // the message does not always name its card
}

// withCause adds what the cards say of ports without a link, and the advice that follows from it.
func withCause(env steps.Env, finding steps.Finding, ports []*probe.Port) steps.Finding {
	finding, ports = finding.Wanted("LinkUp"), onePerCage(ports)
	readCables(ports)
	plugged := slices.DeleteFunc(slices.Clone(ports), (*probe.Port).CageIsEmpty)
	if len(plugged) == 0 {
		finding = finding.Do("Plug a cable into %s, and push it in until it latches.", steps.Labels(ports))
	}
	if port := steps.First(plugged, mayNeedFEC); port != nil {
		finding = finding.Do("Reseat the cable, and see that the far end is on, in the same mode, and set to the same speed and FEC. "+
			"From 25G up a link needs the same FEC at both ends, as with `%s`.", fecAdvice(env, port, "rs"))
	}
	general := finding.Fix
	for _, port := range ports {
		earlier := finding.Fix
		finding = withSettings(finding.Saw("%s: %s, %s", port.Label(), port.Layer.Name(), steps.PortState(port)), port)
		finding = withKernelLog(withDriversReason(env, finding, port), port)
		if earlier != general { // the first port with advice of its own keeps it
			finding.Fix = earlier
		}
	}
	return finding
}

func fecAdvice(env steps.Env, port *probe.Port, encoding string) string {
	return env.Command("run", "linktype", "--fec", port.ID.Qualified()+"="+encoding)
}

func withSettings(finding steps.Finding, port *probe.Port) steps.Finding {
	if port.CageIsEmpty() {
		return finding.Saw("the card sees no cable in %s", port.Label())
	}
	finding = withCable(finding, port)
	if port.SpeedSetting().Forced {
		finding = finding.Saw("%s, which the far end must match", speedNow(port).describe(port))
	}
	if fec, read := port.FEC(); read && mayNeedFEC(port) {
		finding = finding.Saw("the FEC of %s is set to %s", port.Label(), fecName(fec.Set))
	}
	return finding
}

func withDriversReason(env steps.Env, finding steps.Finding, port *probe.Port) steps.Finding {
	fault, given := port.LinkFault()
	if !given || port.CageIsEmpty() {
		return finding
	}
	finding = finding.Saw("the driver of %s says: %s", port.Label(), fault)
	switch {
	case fault.BlamesFEC():
		return withFECToMatch(env, finding, port)
	case fault.State == unix.ETHTOOL_LINK_EXT_STATE_OVERHEAT:
		return finding.Do("Cool the module: a server card needs air blown over its cages.")
	case fault.State == unix.ETHTOOL_LINK_EXT_STATE_POWER_BUDGET_EXCEEDED:
		return finding.Do("Use a module that draws less power, or a copper cable.")
	case fault.State == unix.ETHTOOL_LINK_EXT_STATE_CABLE_ISSUE || fault.State == unix.ETHTOOL_LINK_EXT_STATE_EEPROM_ISSUE:
		return finding.Do("The card rejects this cable. Reseat it, then use one that is made for this card.")
	}
	return finding
}

// withFECToMatch proposes the far end's setting where that is known, and otherwise the likeliest one that is not set yet.
func withFECToMatch(env steps.Env, finding steps.Finding, port *probe.Port) steps.Finding {
	own, _ := port.FEC()
	if far := env.Map.Facing(port); far != nil {
		if theirs, read := far.FEC(); read && theirs.Set != own.Set {
			return finding.Do("Give both ends the same FEC. %s has %s, and `%s` gives that to %s.",
				far.Label(), fecName(theirs.Set), fecAdvice(env, port, theirs.Set), port.Label())
		}
	}
	next := "rs"
	if own.Set == next {
		next = fecAuto
	}
	return finding.Do("Give both ends the same FEC: rs, baser or off, as the far end has it. Try `%s`.", fecAdvice(env, port, next))
}

func withKernelLog(finding steps.Finding, port *probe.Port) steps.Finding {
	if port.Card.Model.Family != probe.Mlx5 {
		if event, _ := port.LastKernelEvent(probe.CableFault, probe.DriverStarted); event.Kind == probe.CableFault {
			finding = finding.Saw("kernel: %s", event.Line)
		}
		return finding
	}
	diagnosis, diagnosed := port.Diagnosis()
	finding = withDiagnosis(finding, diagnosis)
	switch event, logged := lastCableEvent(port); {
	case logged && event.Kind == probe.CableFault:
		return finding.Saw("kernel: %s", event.Line).
			Do("The card has shut the cable's module down. Cool it if it is hot, or use another cable.")
	case port.CageIsEmpty():
	case logged && event.Kind == probe.CableUnplugged:
		return finding.Saw("kernel: %s", event.Line)
	case showsDisabled(port) && !diagnosed:
		return finding.Saw("this card shows Disabled both for an empty cage and for a port that is switched off").
			Do("If a cable is in %s, `ibportstate -C %s -P %d -D 0 %[3]d enable` or a reboot switches the port on.",
				port.Label(), port.Device, port.ID.Number)
	}
	return finding
}
