package topology

import (
	"slices"
	"time"

	"ibwizard/probe"
	"ibwizard/probe/fabric"
	"ibwizard/probe/fabric/chart"
)

// WalkPatience is the time that a walk may lose to nodes that do not answer. Each takes two seconds.
const WalkPatience = 10 * time.Minute

// Whole is the map beyond the hosts' own cables: every node of the InfiniBand fabrics that some ports are on.
type Whole struct {
	*fabric.Walk
	// Own has the hosts' ports by their GUIDs, and Unasked those from which no packet could be sent.
	Own     map[chart.GUID]probe.PortID
	Unasked []Unasked
	// Apart are the hosts that have no InfiniBand link.
	Apart  []*probe.Host
	starts []*probe.Port
}

// Unasked is a port that could not start a walk.
type Unasked struct {
	Port *probe.Port
	Err  error
}

// NewWhole prepares the walk from the chosen ports that have an InfiniBand link.
func NewWhole(ports []*probe.Port, chosen func(*probe.Port) bool) *Whole {
	w := &Whole{Walk: fabric.NewWalk(), Own: map[chart.GUID]probe.PortID{}}
	for _, port := range filter(ports, isOnFabric) {
		if w.Own[port.GUID] = port.ID; chosen(port) {
			w.starts = append(w.starts, port)
		}
	}
	for _, port := range ports {
		if !slices.Contains(w.Apart, port.Host()) && !slices.ContainsFunc(port.Host().Ports(), isOnFabric) {
			w.Apart = append(w.Apart, port.Host())
		}
	}
	return w
}

func isOnFabric(port *probe.Port) bool { return port.Layer == probe.InfiniBand && port.Linked() }

// Starts are the ports that it walks from.
func (w *Whole) Starts() []*probe.Port { return w.starts }

// Explore walks each fabric once, however many of the ports are on it.
func (w *Whole) Explore() {
	var failed []Unasked
	for _, port := range w.starts {
		if err := w.From(port.Walker()); err != nil {
			failed = append(failed, Unasked{port, err})
		}
	}
	reached := map[chart.GUID]bool{}
	for _, node := range w.Chart.Nodes {
		for _, port := range node.Ports {
			reached[port.GUID] = true
		}
	}
	for _, unasked := range failed {
		if !reached[unasked.Port.GUID] {
			w.Unasked = append(w.Unasked, unasked)
		}
	}
}
