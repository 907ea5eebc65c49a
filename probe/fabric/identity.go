package fabric

import (
	"slices"

	"ibwizard/probe/fabric/chart"
)

// recognise takes each arrival for a new node, or for a known one. A GUID alone does not tell, since two nodes can have the same.
// It returns those that need another round.
func (w *Walk) recognise(arrivals []arrival) (open []arrival) {
	var fresh, doubtful []arrival
	admitting := map[GUID]bool{}
	for _, a := range arrivals {
		switch {
		case a.near.Far != nil: // the cable was joined from its other end
		case admitting[a.node.GUID]:
			open = append(open, a)
		case a.node.Switch && a.ruledOut < len(w.known[a.node.GUID]):
			doubtful = append(doubtful, a)
		default:
			fresh, admitting[a.node.GUID] = append(fresh, a), true
		}
	}
	w.admit(fresh)
	for i, same := range mapEach(doubtful, w.leadsBack) {
		switch a := doubtful[i]; {
		case a.near.Far != nil:
		case same && w.isFree(w.candidate(a), a.node.Port):
			chart.Join(a.near, w.plug(w.candidate(a), a.node.Port))
		default:
			a.ruledOut++
			open = append(open, a)
		}
	}
	return open
}

func (w *Walk) candidate(a arrival) *chart.Node { return w.known[a.node.GUID][a.ruledOut] }

func (*Walk) isFree(node *chart.Node, number int) bool {
	return node.Port(number) == nil || node.Port(number).Far == nil
}

// leadsBack reports that the known switch's port has its cable to where the arrival came from.
func (w *Walk) leadsBack(a arrival) bool {
	node := w.candidate(a)
	if node.Kind != chart.Switch || node.Own.Subnet != w.subnet {
		return false
	}
	at := w.routes[node.Own]
	if len(at.hops) >= maxHops {
		return true
	}
	if back, err := w.from.nodeAt(at.through(a.node.Port)); err == nil {
		return back.GUID == a.near.Node.GUID && back.Port == a.near.Number
	}
	// A bad cable loses packets, and only a port without a link proves that this is another switch.
	info, err := w.from.portInfoAt(at, a.node.Port)
	return err != nil || info.linked()
}

// admit adds the nodes and ports that have answered, and asks them about themselves.
func (w *Walk) admit(arrivals []arrival) []*chart.Port {
	type newcomer struct {
		placed
		isNew bool
	}
	var ports []*chart.Port
	var newcomers []newcomer
	for _, a := range arrivals {
		node := w.cardOf(a)
		isNew := node == nil
		if isNew {
			node = w.addNode(a.node)
		}
		port := w.plug(node, a.node.Port)
		if a.near != nil {
			chart.Join(a.near, port)
		}
		addressed := port.Addressed()
		addressed.GUID, w.routes[addressed] = a.node.PortGUID, a.route
		ports, newcomers = append(ports, port), append(newcomers, newcomer{placed{addressed, a.route}, isNew})
	}
	for i, has := range mapEach(newcomers, func(n newcomer) capabilities { return w.introduce(n.placed, n.isNew) }) {
		port := newcomers[i].port
		if port.Node.Kind == chart.Switch {
			w.has[port.Node], w.unopened = has, append(w.unopened, port.Node)
		}
		if port.IsSM {
			w.claims = append(w.claims, newcomers[i].placed)
		}
	}
	return ports
}

// cardOf finds the adapter that an arrival is another port of.
func (w *Walk) cardOf(a arrival) *chart.Node {
	for _, node := range w.known[a.node.GUID] {
		taken := slices.ContainsFunc(node.Ports, func(port *chart.Port) bool {
			return port.Number == a.node.Port || port.GUID == a.node.PortGUID
		})
		if !a.node.Switch && node.Kind != chart.Switch && !taken && node.DeviceID == a.node.DeviceID {
			return node
		}
	}
	return nil
}

func (w *Walk) addNode(info nodeInfo) *chart.Node {
	node := &chart.Node{
		GUID: info.GUID, SystemGUID: info.systemGUID, Kind: chart.KindOf(info.nodeType, info.DeviceID, ""),
		Vendor: info.vendor, DeviceID: info.DeviceID, PortCount: info.Ports,
	}
	if info.Switch {
		node.Own = &chart.Port{Node: node, LID: chart.NoLID, Subnet: w.subnet}
	}
	w.Chart.Nodes, w.known[node.GUID] = append(w.Chart.Nodes, node), append(w.known[node.GUID], node)
	return node
}

// introduce asks an adapter's port, or a switch's own.
func (w *Walk) introduce(at placed, isNew bool) capabilities {
	node := at.port.Node
	if isNew && !w.nameless {
		if node.Description = w.from.descriptionAt(at.route); node.Description == chart.AggregationName && node.Kind == chart.Adapter {
			node.Kind = chart.Aggregation
		}
		node.Managed = node.Kind == chart.Switch && w.from.managedAt(at.route)
	}
	if isOwnPort := len(at.route.hops) == 0; isOwnPort && w.nameless {
		return capabilities{}
	}
	info, err := w.from.portInfoAt(at.route, at.port.Number)
	if err != nil {
		node.Unread = true
		return anySpeeds
	}
	w.from.describe(at.port, at.route, info, info.capabilities())
	return info.capabilities()
}
