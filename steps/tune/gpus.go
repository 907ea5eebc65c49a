package tune

import (
	"cmp"
	"slices"

	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
)

// nearness says where the way between two devices turns round, nearest first.
type nearness int

const (
	sameSwitch nearness = iota
	sameHostBridge
	sameNode
	// unplaced is a way through the processor on a host that names no NUMA nodes.
	unplaced
	otherNode
)

// route is the way from a GPU to a card.
type route struct {
	gpu      probe.GPU
	card     *probe.Card
	function probe.Place
	nearness nearness
	// bridges are those between the two, if they share a switch.
	bridges []string
}

func (r route) compare(other route) int {
	return cmp.Or(cmp.Compare(r.nearness, other.nearness), cmp.Compare(len(r.bridges), len(other.bridges)))
}

func routeBetween(gpu probe.GPU, card *probe.Card, function probe.Place) route {
	r := route{gpu: gpu, card: card, function: function, nearness: otherNode}
	switch bridges, shared := gpu.Between(function); {
	case shared:
		r.nearness, r.bridges = sameSwitch, bridges
	case gpu.Root != "" && gpu.Root == function.Root:
		r.nearness = sameHostBridge
	case gpu.Node < 0 || function.Node < 0:
		r.nearness = unplaced
	case gpu.Node == function.Node:
		r.nearness = sameNode
	}
	return r
}

// nearestRoutes has one route for each card that no other is nearer than. Cards that were not chosen count too.
func nearestRoutes(host *probe.Host, gpu probe.GPU) []route {
	var routes []route
	for _, card := range host.Cards() {
		var own []route
		for _, function := range card.Functions {
			if len(card.Ports) > 0 && !function.PassedThrough() {
				own = append(own, routeBetween(gpu, card, host.PlaceOf(function.PCI)))
			}
		}
		if len(own) > 0 {
			routes = append(routes, slices.MinFunc(own, route.compare))
		}
	}
	slices.SortStableFunc(routes, route.compare)
	return steps.Where(routes, func(r route) bool { return r.compare(routes[0]) == 0 })
}

func judgeGPUs(host *probe.Host, result *steps.Result) {
	var routes []route
	for _, gpu := range host.GPUs() {
		name := probe.ShortName(host.Name(), gpu.PCI)
		if gpu.PassedThrough() {
			result.Detail("GPU %s is reserved for a virtual machine.", name)
		} else if nearest := nearestRoutes(host, gpu); len(nearest) > 0 {
			routes = append(routes, nearest...)
			result.Detail("GPU %s: %s", name, text.Paragraph(describeNearest(host, nearest), describeCPUs(gpu)))
		}
	}
	if len(routes) == 0 {
		return
	}
	judgeACS(host, routes, result)
	judgeIOMMU(host, routes, result)
	judgePeerMemory(host, routes, result)
	if host.InVM() {
		result.Detail("%s is a virtual machine: the real PCI tree, its ACS and its IOMMU cannot be seen from it.", host.Label())
	}
}

var nearestCards = text.Plural("The nearest card is %[2]s.", "The nearest cards are %[2]s.")

func describeNearest(host *probe.Host, routes []route) string {
	var names []string
	for _, r := range routes {
		names = append(names, probe.ShortName(host.Name(), r.function.PCI))
	}
	var way string
	switch routes[0].nearness {
	case sameSwitch:
		way = text.T("The way stays within a PCIe switch.")
	case sameHostBridge:
		way = text.T("The way leads through one host bridge of the processor.")
	case sameNode:
		way = text.T("The way leads through the processor, within one NUMA node.")
	case unplaced:
		way = text.T("No shared PCIe switch or NUMA node is seen.")
	case otherNode:
		way = text.T("The way leads to another NUMA node, which is slow.")
	}
	return text.Paragraph(nearestCards.F(len(names), text.List(names)), way)
}

func describeCPUs(gpu probe.GPU) string {
	if gpu.Node < 0 || len(gpu.CPUs) == 0 {
		return ""
	}
	return text.F("The GPU's CPUs are %s, on node %d.", gpu.CPUs, gpu.Node)
}
