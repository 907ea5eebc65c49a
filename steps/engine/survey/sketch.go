package survey

import (
	"net/netip"
	"slices"

	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
)

// Sketch is what a survey adds to the picture of the ports. It is plain data, so drawing it asks no host.
type Sketch map[probe.PortID]PortSketch

// PortSketch is one port's cable and settings.
type PortSketch struct {
	// Used is false for an empty port that nobody means to have a link.
	Used bool
	// Far is the port at the other end, if that is in a known host. Neighbour describes any other that has answered.
	Far       probe.PortID
	Neighbour string
	Switch    bool
	// Guessed is true where nothing has confirmed Far.
	Guessed     bool
	Cable, Slot string
	Addresses   []netip.Prefix
	Netdev      string
	MTU         int
}

// Sketch may ask the hosts, so it belongs with the survey.
func (r Report) Sketch() Sketch {
	sketch := Sketch{}
	for _, port := range r.Env.AllPorts() {
		entry := PortSketch{Used: r.uses(port), Addresses: port.Addresses(), Netdev: port.Netdev}
		if slot := port.PCIe().Narrowest; slot.Known() {
			entry.Slot = slot.String()
		}
		if link := port.Link(); link != nil {
			entry.MTU = link.MTU
		}
		if entry.Used {
			r.followCable(port, &entry)
		}
		sketch[port.ID] = entry
	}
	return sketch
}

func (r Report) followCable(port *probe.Port, entry *PortSketch) {
	if cable, found := r.Env.Map.CableAt(port); found {
		entry.Neighbour, entry.Switch, entry.Guessed = cable.Far.Node.Description, cable.Far.Node.Switch, !cable.Known()
		if far := cable.Far.Port; far != nil && r.uses(far) {
			entry.Far = far.ID
		}
	}
	if !r.Env.Chosen(port) {
		return
	}
	if cable, err := port.Cable(); err == nil && cable.Metres > 0 {
		entry.Cable = text.F("%g m %s", cable.Metres, cable.Kind.Name())
	}
}

// uses has to guess where no port has a link, since all are chosen then.
func (r Report) uses(port *probe.Port) bool {
	blamed := slices.ContainsFunc(r.Findings(), func(f steps.Finding) bool {
		return f.Severity != steps.Info && len(f.Ports) > 0 && f.Ports[0] == port.ID
	})
	switch {
	case port.Linked() || blamed || r.Env.Named(port) || len(port.Addresses()) > 0:
		return true
	case !r.Env.Chosen(port):
		return false
	case slices.ContainsFunc(port.Card.Ports, showsCable):
		return showsCable(port)
	}
	return port == port.Card.Ports[0]
}

func showsCable(port *probe.Port) bool {
	_, err := port.Cable()
	return err == nil
}
