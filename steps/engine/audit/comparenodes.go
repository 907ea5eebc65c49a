package audit

import (
	"slices"

	"ibwizard/exec/text"
	"ibwizard/probe/fabric/chart"
	"ibwizard/steps"
)

// absence has the words for a node that only one side has.
type absence struct {
	kind    *steps.Kind
	summary func(node, place string) string
	cable   func(ends string) string
}

var (
	goneWords = absence{
		gone, func(node, place string) string { return text.F("the node %s is gone from %s", node, place) },
		func(ends string) string { return text.F("it had a cable from %s", ends) },
	}
	newWords = absence{
		came, func(node, place string) string { return text.F("the node %s is new at %s", node, place) },
		func(ends string) string { return text.F("it has a cable from %s", ends) },
	}
)

// nodesNotIn tells of a host with its switch, where both came or went.
func (s side) nodesNotIn(other side, words absence) (faults []Fault) {
	for _, node := range s.Chart.Nodes {
		cabled := steps.Where(node.Ports, func(port *chart.Port) bool { return port.Far != nil })
		staying := steps.Where(cabled, func(port *chart.Port) bool { return other.has(port.Far.Node) })
		withItsSwitch := node.Kind != chart.Switch && len(staying) == 0 &&
			slices.ContainsFunc(cabled, func(port *chart.Port) bool { return port.Far.Node.Kind == chart.Switch })
		onlySilent := words.kind == gone && slices.ContainsFunc(staying, func(port *chart.Port) bool { return other.silentAt(port.Far) })
		if other.has(node) || withItsSwitch || onlySilent {
			continue
		}
		place := text.T("the fabric")
		atSwitches := steps.Where(staying, func(port *chart.Port) bool { return port.Far.Node.Kind == chart.Switch })
		if ports := slices.Concat(atSwitches, staying, cabled); len(ports) > 0 {
			place = s.End(ports[0].Far)
		}
		fault := newFault(words.kind, nil, words.summary(s.Name(node), place))
		for _, port := range cabled {
			cable := chart.Cable{From: port, To: port.Far}
			if fault.Evidence = append(fault.Evidence, words.cable(s.ends(cable))); words.kind == came {
				fault.At = append(fault.At, cable.Ends()...)
			} else {
				fault.At = append(fault.At, other.here(cable)...)
			}
		}
		faults = append(faults, fault)
	}
	return faults
}
