package tune

import (
	"ibwizard/probe"
	"ibwizard/steps"
)

var interruptsRemote = &steps.Kind{
	Code: "interrupts-remote", Severity: steps.Warning, Status: steps.Warn, Rung: steps.RungTraffic, Aside: true,
	Symptom: "TCP, NFS and NVMe are slow, while RDMA tests are not.",
	Cause:   "The card's interrupts have been moved to CPUs of another NUMA node.",
	ByHand:  "Write CPUs of the card's node to /proc/irq/N/smp_affinity_list for each N in its msi_irqs, and check irqbalance's settings.",
}

// judgeInterrupts goes by function, since the two halves of a Socket Direct card are on different nodes.
func judgeInterrupts(card *probe.Card, result *steps.Result) {
	host := card.Host
	for _, function := range card.Functions {
		place, name := host.PlaceOf(function.PCI), probe.ShortName(host.Name(), function.PCI)
		if place.Node < 0 || function.Unbound || function.PassedThrough() {
			continue
		}
		online := host.OnlineCPUs()
		elsewhere := online.Without(place.CPUs)
		if len(online) > 0 && len(elsewhere) == 0 {
			result.Detail("%s: every CPU is on its NUMA node, so its interrupts are too.", name)
			continue
		}
		all, known := host.Interrupts(function)
		if !known || len(place.CPUs) == 0 || len(online) == 0 {
			result.Detail("%s: could not read which CPUs take its interrupts.", name)
			continue
		}
		own, either := countNear(all, place.CPUs)
		switch {
		case tooFewNear(own+either, len(all), len(online)-len(elsewhere), len(online)):
			result.Find(interruptsRemote.OnCard(card, "the interrupts of %s are not on its own NUMA node", name).
				Saw("interrupts that can reach node %d: %d of %d", place.Node, own+either, len(all)).Wanted("CPUs %s", place.CPUs))
		case own == len(all):
			result.Detail("%s: its interrupts are all on its own NUMA node.", name)
		case either > 0:
			result.Detail("%s: interrupts on its own NUMA node: %d of %d; free to run on any node: %d.", name, own, len(all), either)
		default:
			result.Detail("%s: interrupts on its own NUMA node: %d of %d. The driver spreads them over all CPUs on purpose.", name, own, len(all))
		}
	}
}

// countNear counts the interrupts that reach only the near CPUs, and those that reach others too.
func countNear(interrupts []probe.CPUs, near probe.CPUs) (own, either int) {
	for _, reach := range interrupts {
		if far := len(reach.Without(near)); far == 0 {
			own++
		} else if far < len(reach) {
			either++
		}
	}
	return own, either
}

// tooFewNear allows half of what an even spread over all CPUs gives the node. A handful of vectors carry only the card's events.
func tooFewNear(near, interrupts, nearCPUs, allCPUs int) bool {
	const fewest = 4
	return interrupts >= fewest && 2*near*allCPUs < interrupts*nearCPUs
}
