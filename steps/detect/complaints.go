package detect

import (
	"slices"
	"time"

	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
)

const day = 24 * time.Hour

// complaints are in the order of cause and effect: firmware that has crashed lets commands and packets time out.
var complaints = []struct {
	kind probe.KernelEventKind
	// matters is how long it is worth a warning.
	matters time.Duration
	finding func(*probe.Port) steps.Finding
}{
	{probe.Overheated, day, func(port *probe.Port) steps.Finding {
		return driverComplains.OnPort(port, "the driver reports that %s is overheating", port.Card.Label()).
			Do("Give the card more air. It is made for a server's fans.")
	}},
	{probe.FirmwareCrashed, day, func(port *probe.Port) steps.Finding {
		return driverComplains.OnPort(port, "the driver reports that the firmware of %s has crashed", port.Card.Label())
	}},
	{probe.FirmwareError, day, func(port *probe.Port) steps.Finding {
		return driverComplains.OnPort(port, "the driver reports an error in the firmware of %s", port.Card.Label())
	}},
	{probe.CommandTimeout, day, func(port *probe.Port) steps.Finding {
		return driverComplains.OnPort(port, "the driver reports that %s did not answer a command", port.Card.Label())
	}},
	{probe.CableFault, time.Hour, func(port *probe.Port) steps.Finding {
		return driverComplains.OnPort(port, "the driver reports a fault in the cable of %s", port.Label()).
			Do("Cool the module if it is hot, or use another cable.")
	}},
	{probe.SendTimeout, time.Hour, func(port *probe.Port) steps.Finding {
		return driverComplains.OnPort(port, "the driver reports that sending on %s got stuck", port.Label()).
			Do("Look for a port or switch that holds traffic back with flow control. If there is none, update the firmware.")
	}},
}

// judgeComplaints reads the log for ports that look fine. It gives each card the first complaint that still matters, or else a remark.
func judgeComplaints(card *probe.Card, result *steps.Result) {
	var findings []steps.Finding
	for _, complaint := range complaints {
		for _, port := range steps.Where(card.Ports, (*probe.Port).Linked) {
			event, logged := port.LastKernelEvent(complaint.kind)
			if !logged {
				continue
			}
			finding := complaint.finding(port).Saw("kernel: %s", event.Line)
			latest, _ := port.LastKernelEvent(append(endedBy(complaint.kind), complaint.kind)...)
			age, dated := card.Host.AgeOf(event)
			old, over := dated && age > complaint.matters, latest.Kind != complaint.kind
			switch {
			case old && over:
			case old || over:
				remark := driverComplains.OnPort(port, "the driver has complained of %s in the past: %s", card.Label(), event.Line)
				findings = append(findings, remark.As(steps.Info, steps.OK).Do("Nothing needs doing unless it comes again."))
			default:
				findings = append(findings, finding)
			}
		}
	}
	steps.SortFindings(findings)
	result.Find(findings[:min(1, len(findings))]...)
}

func endedBy(kind probe.KernelEventKind) []probe.KernelEventKind {
	if kind == probe.CableFault {
		return []probe.KernelEventKind{probe.DriverStarted, probe.CablePlugged}
	}
	return []probe.KernelEventKind{probe.DriverStarted}
}

// crashed explains a card with no link whose firmware has not been started again since it crashed.
func crashed(card *probe.Card) (steps.Finding, bool) {
	if slices.ContainsFunc(card.Ports, (*probe.Port).Linked) {
		return steps.Finding{}, false
	}
	for _, function := range steps.Where(card.Functions, func(f probe.Function) bool { return !f.Unbound }) {
		if event, found := sinceStart(card, function, probe.FirmwareCrashed); found {
			return driverFailed.OnCard(card, "the firmware of %s has crashed, and the driver has not brought it back", card.Label()).
				Saw("kernel: %s", event.Line).Do("%s", text.T(driverComplains.ByHand)), true
		}
	}
	return steps.Finding{}, false
}

// sinceStart finds a message from the driver's latest try at a function.
func sinceStart(card *probe.Card, function probe.Function, kind probe.KernelEventKind) (probe.KernelEvent, bool) {
	event, found := card.Host.LastKernelEvent(function.PCI, kind, probe.DriverStarted)
	return event, found && event.Kind == kind
}
