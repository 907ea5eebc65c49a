package fabric

import (
	"encoding/binary"
	"slices"

	"ibwizard/probe/fabric/chart"
)

// The performance agent's attributes, and places in their data.
const (
	attrClassInfo = 0x01
	attrCounters  = 0x12

	selectedPort = 1
	allPorts     = 0xff
	allPortsBit  = 0x100
)

// silentInARow ends a reading. Each silent node takes seconds, and a partition can hide thousands.
const silentInARow = 3 * AtOnce

func (p Port) countersAt(lid, port int) (*chart.Counters, error) {
	data, err := p.askAgent(lid, attrCounters, port)
	if err != nil {
		return nil, err
	}
	word := func(offset int) uint16 { return binary.BigEndian.Uint16(data[offset:]) }
	return &chart.Counters{word(4), word(8), uint16(data[6]), uint16(data[7]), uint16(data[19] >> 4)}, nil
}

func (p Port) askAgent(lid int, attribute uint16, port int) ([]byte, error) {
	reply, err := p.Send(newCountersGet(lid, attribute, port))
	if err != nil {
		return nil, err
	}
	return parseReply(reply)
}

// isClean reports a switch whose ports have counted nothing between them, which spares a packet for each.
func (p Port) isClean(node *chart.Node) (clean bool, err error) {
	class, err := p.askAgent(node.LID(), attrClassInfo, 0)
	if err != nil || binary.BigEndian.Uint16(class[2:])&allPortsBit == 0 {
		return false, err
	}
	sum, err := p.countersAt(node.LID(), allPorts)
	return err == nil && sum.Zero(), nil
}

// Countable reports a port whose counters can be asked for. That takes an address, and a route from an Active port.
func Countable(port *chart.Port) bool {
	return port.HasLID() && port.Subnet.From.State == chart.Active && (port.Node.Kind == chart.Switch || port.State == chart.Active)
}

// ReadCounters reads the error counters of every port. It never clears one.
func (w *Walk) ReadCounters() {
	var switches []*chart.Node
	var ofSwitches, ofHosts []*chart.Port
	for _, node := range w.Chart.Nodes {
		for i, port := range node.Ports {
			switch {
			case !Countable(port):
			case node.Kind != chart.Switch:
				ofHosts = append(ofHosts, port)
			case i == 0:
				switches = append(switches, node)
			}
		}
	}
	type verdict struct {
		clean bool
		err   error
	}
	ask := func(node *chart.Node) (v verdict) {
		v.clean, v.err = w.starts[node.Own.Subnet].isClean(node)
		return v
	}
	untilSilent(switches, ask, func(node *chart.Node, v verdict) (answered bool) {
		if v.clean {
			for _, port := range node.Ports {
				port.Errors = &chart.Counters{}
			}
		} else if v.err == nil {
			ofSwitches = append(ofSwitches, node.Ports...)
		}
		return v.err == nil
	})
	for _, ports := range [][]*chart.Port{ofSwitches, ofHosts} {
		w.readEach(ports, func(port *chart.Port, now *chart.Counters) { port.Errors = now })
	}
	w.Progress()
}

// ReadRise reads again the counters of the ports that are wanted.
func (w *Walk) ReadRise(wanted func(*chart.Port) bool) {
	w.readEach(w.where(func(port *chart.Port) bool { return port.Errors != nil && wanted(port) }), func(port *chart.Port, now *chart.Counters) {
		risen := now.Since(*port.Errors)
		port.Errors, port.Risen = now, &risen
	})
	w.Progress()
}

// ReadStates looks again at the managers, and at the ports that were not Active: a cable may just have been plugged in.
func (w *Walk) ReadStates() {
	mapEach(w.where(func(port *chart.Port) bool { return port.State != chart.Active && port.Far != nil }), func(port *chart.Port) error {
		from, at := w.starts[port.Subnet], w.routes[port.Addressed()]
		info, err := from.portInfoAt(at, port.Number)
		if err == nil && info.state() == chart.Active {
			if port.State = chart.Active; port == port.Addressed() {
				from.describe(port, at, info, info.capabilities())
			}
		}
		return err
	})
	for _, subnet := range w.Chart.Subnets {
		subnet.Managers = mapEach(subnet.Managers, func(m chart.Manager) chart.Manager {
			if m.State == chart.Silent {
				return m
			}
			return w.managerAt(placed{m.Port, w.routes[m.Port]})
		})
	}
}

func (w *Walk) where(keep func(*chart.Port) bool) (ports []*chart.Port) {
	for _, node := range w.Chart.Nodes {
		for _, port := range node.Ports {
			if keep(port) {
				ports = append(ports, port)
			}
		}
	}
	return ports
}

func (w *Walk) readEach(ports []*chart.Port, take func(*chart.Port, *chart.Counters)) {
	ask := func(port *chart.Port) *chart.Counters {
		counters, _ := w.starts[port.Subnet].countersAt(port.Addressed().LID, port.Number) // they stay unread
		return counters
	}
	untilSilent(ports, ask, func(port *chart.Port, counters *chart.Counters) (answered bool) {
		if counters != nil {
			take(port, counters)
		}
		return counters != nil
	})
}

// untilSilent asks in batches that grow while all is well, and gives up after a batch without any answer.
func untilSilent[T, R any](items []T, ask func(T) R, take func(T, R) (answered bool)) {
	const largestBatch = 16 * silentInARow
	for size := silentInARow; len(items) > 0; {
		batch := items[:min(len(items), size)]
		items = items[len(batch):]
		var answers []bool
		for i, result := range mapEach(batch, ask) {
			answers = append(answers, take(batch[i], result))
		}
		switch {
		case !slices.Contains(answers, true):
			return
		case slices.Contains(answers, false):
			size = silentInARow
		default:
			size = min(2*size, largestBatch)
		}
	}
}
