package linktype

import (
	"ibwizard/probe"
	"ibwizard/steps"
)

const opcodeNoCable, opcodeShutDown = 1024, 1

// switchedOff tells a disabled port from an empty cage, which ConnectX-4 and later also call Disabled.
func switchedOff(port *probe.Port) bool {
	if port.Layer != probe.InfiniBand || port.Physical != probe.Disabled {
		return false
	}
	if port.Card.Model.Family == probe.Mlx4 {
		return true
	}
	if diagnosis, read := port.Diagnosis(); read {
		return diagnosis.Opcode == opcodeShutDown
	}
	event, logged := lastCableEvent(port)
	return port.Card.HasPCI() && (!logged || event.Kind == probe.CablePlugged)
}

func lastCableEvent(port *probe.Port) (probe.KernelEvent, bool) {
	if event, logged := port.Host().LastKernelEvent(port.ID.PCI, probe.CableFault, probe.CablePlugged, probe.CableUnplugged); logged {
		return event, true
	}
	return port.Host().LastKernelEvent("", probe.CableFault) // the message does not always name its card
}

func withCause(finding steps.Finding, ports []*probe.Port) steps.Finding {
	finding = finding.Wanted("LinkUp")
	for _, port := range ports {
		finding = finding.Saw("%s: %s, %s", port.Label(), port.Layer, steps.PortState(port))
		if speeds, err := port.Host().Speeds(port.Netdev); port.Layer == probe.Ethernet && err == nil && speeds.Forced {
			finding = finding.Saw("%s has a forced speed, which the far end must match", port.Netdev)
		}
		if port.Card.Model.Family != probe.Mlx5 {
			if event, _ := port.LastKernelEvent(probe.CableFault, probe.DriverStarted); event.Kind == probe.CableFault {
				finding = finding.Saw("kernel: %s", event.Line)
			}
			continue
		}
		diagnosis, _ := port.Diagnosis()
		finding = withDiagnosis(finding, diagnosis)
		switch event, logged := lastCableEvent(port); {
		case logged && event.Kind == probe.CableFault:
			finding = finding.Saw("kernel: %s", event.Line).
				Do("The card has shut the cable's module down. Cool it if it is hot, or use another cable.")
		case logged && event.Kind == probe.CableUnplugged && diagnosis.Opcode != opcodeNoCable:
			finding = finding.Saw("kernel: %s", event.Line)
		}
	}
	return finding
}
