package detect

import (
	"slices"

	"ibwizard/probe"
	"ibwizard/steps"
)

func judgeSlot(card *probe.Card, result *steps.Result) {
	judgePower(card, result)
	paths := card.PCIePaths()
	pcie := steps.First(paths, probe.PCIe.Limited)
	if !pcie.Limited() {
		return
	}
	var total float64
	for _, each := range paths {
		total += each.Narrowest.PayloadGbps()
	}
	if !card.HasTwins() { // further slots are then a virtual machine's view of one
		total = pcie.Narrowest.PayloadGbps()
	}
	finding := pcieLimited.OnCard(card, "%s is held to about %.0f Gb/s by %s", card.Label(), total, pcie.Narrowest)
	if narrow := steps.First(card.Ports, func(port *probe.Port) bool { return port.PCIe().Limited() }); narrow != nil && card.HasTwins() {
		finding = pcieLimited.OnCard(card, "the slots of %s carry about %.0f Gb/s together, since that of %s is only %s",
			card.Label(), total, narrow.Label(), pcie.Narrowest)
	}
	finding = finding.Saw("%[1]s at %[2]s", pcie.Narrowest, pcie.Slot).Wanted("%s", pcie.Capable)
	linked := steps.Where(card.Ports, (*probe.Port).Linked)
	outrunsSlot := func(port *probe.Port) bool { return port.Rate.DataGbps() > total }
	if len(linked) > 0 && !slices.ContainsFunc(linked, outrunsSlot) {
		finding = finding.As(steps.Info, steps.OK).Saw("that is enough for the link of %s", linked[0].Rate)
	}
	result.Find(finding)
}

func judgePower(card *probe.Card, result *steps.Result) {
	// A healthy DGX Spark logs this for each of its twins.
	if card.Model.Family != probe.Mlx5 || card.HasTwins() {
		return
	}
	event, found := card.Host.LastKernelEvent(card.PCI, probe.SlotPowerLow)
	if !found {
		return
	}
	finding := slotPowerLow.OnCard(card, "the slot of %s gives it too little power", card.Label()).Saw("kernel: %s", event.Line)
	// Many boards say so and work, so a link settles it.
	if slices.ContainsFunc(card.Ports, (*probe.Port).Linked) {
		finding = finding.As(steps.Info, steps.OK)
	}
	result.Find(finding)
}
