package tune

import (
	"ibwizard/probe"
	"ibwizard/steps"
)

func describeCard(card *probe.Card, result *steps.Result) {
	if pcie := card.PCIe(); pcie.Limited() {
		result.Detail("%s: %s, where the card can do %s. Another slot would help.", card.Label(), pcie.Narrowest, pcie.Capable)
	} else if pcie.Narrowest.Known() {
		result.Detail("%s: %s, the best that the card can do.", card.Label(), pcie.Narrowest)
	}
	if node := card.NUMANode(); node >= 0 {
		result.Detail("%s: NUMA node %d; run RDMA programs on CPUs %s.", card.Label(), node, card.LocalCPUs())
	} else {
		result.Detail("%s: no NUMA node is nearer than another.", card.Label())
	}
}
