package firmware

import (
	"cmp"
	"slices"

	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
)

// describeBoard says where images for the card come from, and what one would do for its rate. It runs no tool.
func describeBoard(card *probe.Card, flash probe.Flash, result *steps.Result) {
	psid := cmp.Or(flash.PSID, card.PSID)
	if psid == "" || card.Model.Virtual {
		return
	}
	switch maker, known := probe.MakerOf(psid); {
	case !known:
		result.Detail("PSID %s is of a maker that ibwizard does not know; whoever sold the board has its images.", psid)
	case maker.Site == "":
		result.Detail("PSID %s is a board that %s builds into systems; its images come with that system's updates.", psid, maker.Name)
	default:
		result.Detail("PSID %s is a board of %s, which publishes its images at %s", psid, maker.Name, maker.Site)
	}
	result.Detail("%s", rateOutlook(card, psid))
}

func rateOutlook(card *probe.Card, psid string) string {
	linked := steps.Where(card.Ports, (*probe.Port).Linked)
	belowTop := func(port *probe.Port) bool { return card.Model.TopGbps == 0 || port.Rate.Gbps < card.Model.TopGbps }
	// Twins add their slots up, so one narrow slot does not tell.
	fillsSlot := func(port *probe.Port) bool {
		slot := port.PCIe().Narrowest
		return slot.Known() && len(port.Twins()) == 0 && slot.PayloadGbps() <= port.Rate.DataGbps()
	}
	hasRoom := func(port *probe.Port) bool { return !fillsSlot(port) }
	switch faster := probe.FasterBoard(psid); {
	case len(linked) > 0 && !slices.ContainsFunc(linked, belowTop):
		return text.F("No image would raise the rate of %s: %g Gb/s is the most that a %s does.",
			card.Label(), card.Model.TopGbps, card.Model.Name)
	case len(linked) > 0 && !slices.ContainsFunc(linked, hasRoom):
		return text.F("No image would make %s faster: its link already carries more than its slot, %s.",
			card.Label(), linked[0].PCIe().Narrowest)
	case faster != "":
		return text.F("A newer image for PSID %s keeps the board at QDR and 10 Gb/s Ethernet. "+
			"That of the FDR board, PSID %s, raises the rate if the cable and the far end can follow; "+
			"it needs --%s, and can cost the card.", psid, faster, optionPSIDChange.Name)
	}
	return text.T("A newer image raises the rate only if its release notes add a speed, or support for the cable. " +
		"It does not lift the limit of the board, the cable, the far end or the slot.")
}
