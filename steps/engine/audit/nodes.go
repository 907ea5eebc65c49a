package audit

import (
	"slices"

	"ibwizard/exec/text"
	"ibwizard/probe/fabric/chart"
)

func (r Report) silent() []Fault {
	var faults []Fault
	var lines []string
	for _, node := range r.Chart.Nodes {
		// After a walk that was cut off, silence may only mean that nothing was asked.
		if len(node.Ports) == 0 || (r.Walked() && node.Ports[0].Subnet.Cut != nil) {
			continue
		}
		for _, port := range node.Ports {
			if port.Far == nil {
				summary := text.F("the node at the other end of %s does not answer; it may be protected, or hang", r.End(port))
				faults, lines = append(faults, newFault(nodeSilent, []*chart.Port{port}, summary)), append(lines, text.F("behind %s", r.End(port)))
			}
		}
		if node.Unread && r.Walked() {
			place := r.place(node.Ports[0])
			summary := text.F("the node %s answers only some questions; it may be protected, or its cable loses packets", r.Name(node))
			faults, lines = append(faults, newFault(nodeSilent, node.Ports[:1], summary).saw(place)), append(lines, place)
		}
	}
	return gathered(faults, lines, text.F("%d nodes do not answer; they may be protected", len(faults)))
}

// duplicates compares nodes with nodes and ports with ports. A port may have its own node's GUID.
func (r Report) duplicates() (faults []Fault) {
	type key struct {
		guid   chart.GUID
		ofPort bool
	}
	var order []key
	holders := map[key][]*chart.Port{}
	hold := func(k key, port *chart.Port) {
		if holders[k] = append(holders[k], port); len(holders[k]) == 2 {
			order = append(order, k)
		}
	}
	for _, node := range r.Chart.Nodes {
		for i, port := range node.Ports {
			if i == 0 {
				hold(key{node.GUID, false}, port)
			}
			if port.GUID != 0 {
				hold(key{port.GUID, true}, port)
			}
		}
	}
	for _, k := range order {
		ports := holders[k]
		oneGUID := !slices.ContainsFunc(ports, func(port *chart.Port) bool { return port.Node.GUID != ports[0].Node.GUID })
		if toldOfNodes := k.ofPort && oneGUID && len(holders[key{ports[0].Node.GUID, false}]) > 1; toldOfNodes {
			continue
		}
		summary := text.F("%s and %s have the same GUID, %s", r.End(ports[0]), r.End(ports[1]), k.guid)
		if len(ports) > 2 {
			summary = text.F("%d nodes have the same GUID, %s", len(ports), k.guid)
		}
		fault := newFault(duplicateGUID, ports, summary)
		for _, port := range ports {
			fault.Evidence = append(fault.Evidence, r.place(port))
		}
		faults = append(faults, fault)
	}
	return faults
}
