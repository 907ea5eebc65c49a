package fabric

import (
	"errors"
	"slices"
	"sync"

	"github.com/sourcegraph/conc/iter"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe/fabric/chart"
)

const (
	// AtOnce is how many packets a walk has in flight. Management packets have no flow control, and a switch has few buffers for them.
	AtOnce = 4
	// maxHops is the length of a directed route.
	maxHops = 63
	// switchesAtOnce makes a batch. The answers of a batch are taken in order, so that the same fabric gives the same chart.
	switchesAtOnce = 4
)

// Walk makes a chart, breadth first. It needs no subnet manager.
type Walk struct {
	Chart *chart.Chart
	// Progress is called whenever the chart has grown, and is the only safe time to read it.
	Progress func()

	from   Port
	subnet *chart.Subnet
	// starts has the local port of each subnet, and routes the way from there to each switch and adapter port.
	starts map[*chart.Subnet]Port
	routes map[*chart.Port]route
	// known has several nodes for a GUID that is not unique.
	known map[GUID][]*chart.Node
	// unopened are the switches whose ports have not been asked yet.
	unopened []*chart.Node
	has      map[*chart.Node]capabilities
	claims   []placed
	ports    int

	// A search for the manager needs no names, and ends when it has enough.
	nameless bool
	enough   func() bool

	failure sync.Mutex
}

// placed is a port, with the way to it.
type placed struct {
	port  *chart.Port
	route route
}

// NewWalk starts an empty chart.
func NewWalk() *Walk {
	return &Walk{
		Chart: &chart.Chart{}, Progress: func() {}, enough: func() bool { return false },
		starts: map[*chart.Subnet]Port{}, routes: map[*chart.Port]route{},
		known: map[GUID][]*chart.Node{}, has: map[*chart.Node]capabilities{},
	}
}

// From adds all that a port reaches, unless an earlier walk came by it. It fails only where the port itself cannot be asked.
func (w *Walk) From(port Port) error {
	own, err := port.nodeAt(route{})
	if err != nil {
		return err
	}
	if slices.ContainsFunc(w.known[own.GUID], func(node *chart.Node) bool { return node.Port(port.Number) != nil }) {
		return nil
	}
	subnet := w.explore(port, nil)
	subnet.Managers = mapEach(w.claims, func(claim placed) chart.Manager { return w.managerAt(claim) })
	w.Progress()
	return nil
}

func (w *Walk) managerAt(claim placed) chart.Manager {
	manager, state, _ := w.starts[claim.port.Subnet].managerInfoAt(claim.route) // it is silent then
	return chart.Manager{Port: claim.port, State: state, Priority: manager.Priority}
}

// explore takes the neighbour's word where that has been asked already, as in a bundle that holds no more.
func (w *Walk) explore(from Port, neighbour *Node) *chart.Subnet {
	w.from, w.subnet, w.claims = from, &chart.Subnet{}, nil
	w.from.Send = w.watched(from.Send)
	w.Chart.Subnets, w.starts[w.subnet] = append(w.Chart.Subnets, w.subnet), from
	own := nodeInfo{Node: Node{GUID: from.GUID, PortGUID: from.GUID}}
	if neighbour == nil {
		own, _ = w.from.nodeAt(route{}) // From has had an answer
	}
	own.Port = from.Number
	w.subnet.From = w.admit([]arrival{{node: own}})[0]
	w.cross([]placed{{w.subnet.From, route{}}})
	for !w.enough() && len(w.unopened) > 0 && w.subnet.Cut == nil {
		w.Progress()
		batch := w.unopened[:min(len(w.unopened), switchesAtOnce)]
		w.unopened = w.unopened[len(batch):]
		w.cross(w.open(batch))
	}
	if w.subnet.Cut != nil {
		for _, node := range w.unopened {
			node.Unread = true
		}
	}
	w.unopened = nil
	return w.subnet
}

// watched ends the walk when the port itself fails, as when its driver is unloaded or the time is up.
func (w *Walk) watched(send func(exec.Exchange) (exec.Blob, error)) func(exec.Exchange) (exec.Blob, error) {
	return func(exchange exec.Exchange) (exec.Blob, error) {
		reply, err := send(exchange)
		if err != nil {
			w.cut(err)
		}
		return reply, err
	}
}

func (w *Walk) cut(err error) {
	w.failure.Lock()
	defer w.failure.Unlock()
	if w.subnet.Cut == nil {
		w.subnet.Cut = err
	}
}

func mapEach[T, R any](items []T, ask func(T) R) []R {
	return iter.Mapper[T, R]{MaxGoroutines: AtOnce}.Map(items, func(item *T) R { return ask(*item) })
}

// open asks every port of some switches, and returns those with a link to a node that is not known yet.
func (w *Walk) open(switches []*chart.Node) (unknown []placed) {
	var asked []*chart.Port
	for _, node := range switches {
		for number := 1; number <= node.PortCount; number++ {
			asked = append(asked, &chart.Port{Node: node, Number: number, LID: chart.NoLID, Subnet: w.subnet})
		}
	}
	errs := mapEach(asked, func(port *chart.Port) error {
		at := w.routes[port.Node.Own]
		info, err := w.from.portInfoAt(at, port.Number)
		if err == nil && info.linked() {
			w.from.describe(port, at, info, w.has[port.Node])
		}
		return err
	})
	for i, seen := range asked {
		if errs[i] != nil {
			seen.Node.Unread = true
		} else if seen.State > chart.Down {
			port := w.plug(seen.Node, seen.Number)
			seen.Far = port.Far
			if *port = *seen; port.Far == nil {
				unknown = append(unknown, placed{port, w.routes[port.Node.Own]})
			}
		}
	}
	return unknown
}

func (w *Walk) plug(node *chart.Node, number int) *chart.Port {
	port := node.Plug(number)
	if port.Subnet == nil {
		port.Subnet = w.subnet
		if w.ports++; w.ports > chart.MaxPorts || len(w.Chart.Nodes) > chart.MaxNodes {
			w.cut(chart.ErrTooLarge)
		}
	}
	return port
}

// arrival is a node's answer from the far end of a port's cable.
type arrival struct {
	near  *chart.Port
	route route
	node  nodeInfo
	err   error
	// ruledOut counts the known switches of this GUID that it is not.
	ruledOut int
}

var errTooDeep = text.Errorf("the fabric is deeper than the %d hops that a directed route can take", maxHops)

// cross asks who is at the far end of some ports, and joins the cables.
func (w *Walk) cross(ports []placed) {
	arrivals := mapEach(ports, func(near placed) arrival {
		a := arrival{near: near.port, route: near.route.through(near.port.Number), err: errTooDeep}
		if len(a.route.hops) <= maxHops {
			a.node, a.err = w.from.nodeAt(a.route)
		}
		// A cable that was pulled just now is no silent node.
		if errors.Is(a.err, ErrNoReply) {
			if info, err := w.from.portInfoAt(near.route, near.port.Number); err == nil {
				near.port.State = info.state()
			}
		}
		return a
	})
	arrivals = slices.DeleteFunc(arrivals, func(a arrival) bool {
		if errors.Is(a.err, errTooDeep) {
			w.cut(a.err)
		}
		if node := a.near.Node; a.near.State == chart.Down && node.Kind == chart.Switch {
			node.Ports = slices.DeleteFunc(node.Ports, func(port *chart.Port) bool { return port == a.near })
		}
		return a.err != nil
	})
	for len(arrivals) > 0 {
		arrivals = w.recognise(arrivals)
	}
}
