package detect

import (
	"ibwizard/probe"
	"ibwizard/steps"
)

// judgeIdentity leaves GUIDs that are all ones to the firmware step.
func judgeIdentity(card *probe.Card, result *steps.Result) {
	nameless := steps.Where(card.Ports, (*probe.Port).LacksNodeGUID)
	if len(nameless) == 0 {
		return
	}
	port := nameless[0]
	finding := guidZero.OnPort(port, "the node GUID of %s is zero, so programs that use rdma_cm fail on it", port.Label()).
		Also(nameless...).
		Saw("node_guid of %s is 0000:0000:0000:0000", port.Device).Wanted("a unique value")
	switch {
	case !card.Model.Virtual:
		finding = finding.Do("Its flash has no GUIDs. Write the ones on the card's label with mstflint's `sg`, and reboot. " +
			"ibwizard never rewrites a card's identity.")
	case port.Layer == probe.Ethernet:
		finding = finding.Do("On the host that owns the card, give this virtual function a MAC address with `ip link`, " +
			"and bind its driver again.")
	}
	result.Find(finding)
}
