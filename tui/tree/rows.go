package tree

import (
	"slices"

	"ibwizard/probe/fabric/chart"
	"ibwizard/steps"
	"ibwizard/steps/engine/audit"
)

// Row is a line of the screen: a fault, a branch, or a port of that branch.
type Row struct {
	Fault *audit.Fault
	Node  *chart.Node
	Port  *chart.Port
	// Folded is true for a branch whose ports are not on show.
	Folded bool
}

// Same reports the same row of an earlier tree.
func (r Row) Same(other Row) bool {
	switch {
	case r.Fault != nil || other.Fault != nil:
		return r.Fault != nil && other.Fault != nil && r.Fault.Summary == other.Fault.Summary
	case r.Node == nil || other.Node == nil || r.Node.GUID != other.Node.GUID:
		return false
	case r.Port == nil || other.Port == nil:
		return r.Port == other.Port
	}
	return r.Port.Number == other.Port.Number
}

// Filter says which rows are on show.
type Filter struct {
	// Search is in small letters.
	Search     string
	FaultsOnly bool
	// Folded has the branches that the user has folded or unfolded.
	Folded map[chart.GUID]bool
}

// Rows lists the faults, and then the branches. Those that a search or the filter has narrowed start unfolded.
func (t Tree) Rows(filter Filter) (rows []Row) {
	const fewBranches = 2
	for i, fault := range t.Faults {
		if filter.Search == "" || slices.ContainsFunc(fault.At, func(port *chart.Port) bool { return Matches(port, filter.Search) }) {
			rows = append(rows, Row{Fault: &t.Faults[i]})
		}
	}
	narrowed := filter.Search != "" || filter.FaultsOnly
	for _, node := range t.Branches {
		ports, shown := t.portsOf(node, filter)
		if !shown {
			continue
		}
		folded, chosen := filter.Folded[node.GUID]
		if !chosen {
			folded = !narrowed && len(t.Branches) > fewBranches
		}
		rows = append(rows, Row{Node: node, Folded: folded})
		for i := 0; !folded && i < len(ports); i++ {
			rows = append(rows, Row{Node: node, Port: ports[i]})
		}
	}
	return rows
}

// portsOf finds a switch by its own name, and a host at its switch's port.
func (t Tree) portsOf(node *chart.Node, filter Filter) (ports []*chart.Port, shown bool) {
	ports = node.Ports
	named := filter.Search == "" || (node.Own != nil && Matches(node.Own, filter.Search))
	if !named {
		ports = steps.Where(ports, func(port *chart.Port) bool {
			return Matches(port, filter.Search) || (port.Far != nil && port.Far.Node.Kind != chart.Switch && Matches(port.Far, filter.Search))
		})
	}
	if filter.FaultsOnly {
		ports = steps.Where(ports, func(port *chart.Port) bool { return t.Severity(port) != "" })
		named = named && t.worst[node.Own] != ""
	}
	return ports, named || len(ports) > 0
}

// RowOf is where a port is on show: under its own node, or under its switch.
func RowOf(port *chart.Port) Row {
	switch {
	case port.Number == 0:
		return Row{Node: port.Node}
	case port.Node.Kind != chart.Switch && !isOffSwitch(port):
		return Row{Node: port.Far.Node, Port: port.Far}
	}
	return Row{Node: port.Node, Port: port}
}
