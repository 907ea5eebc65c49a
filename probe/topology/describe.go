package topology

import (
	"ibwizard/exec/text"
	"ibwizard/probe"
)

// FarEnd names what a port's link leads to. It is empty where that is not known, and a guess within one host is not worth a word.
func (g *Graph) FarEnd(port *probe.Port) string {
	cable, found := g.CableAt(port)
	switch far := cable.Far; {
	case !found || !port.Linked():
		return ""
	case !cable.Known() && onOtherHost(port, far.Port):
		return text.F("probably %s", far.Port.Label())
	case !cable.Known():
		return ""
	case far.Port != nil && cable.Shared:
		return text.F("%s, through a switch or a bridge", far.Port.Label())
	case far.Port == nil && cable.Shared:
		return text.T("a switch or a bridge")
	case far.Port == nil && port.Layer == probe.Ethernet:
		return text.F("a neighbour at %s", far.Node.Description)
	case far.Port != nil && far.Port.ID.Host == "" && port.ID.Host == "":
		return text.F("this host's %s", far.Port.Label())
	case far.Port != nil:
		return far.Port.Label()
	case far.Node.Switch:
		return text.F("port %d of the switch %q", far.Number, far.Node.Description)
	default:
		return text.F("port %d of %q, on another host", far.Number, far.Node.Description)
	}
}

// Describe gives a link's rate, and where it leads.
func (g *Graph) Describe(port *probe.Port) string {
	if far := g.FarEnd(port); far != "" {
		return text.F("%s, to %s", port.Rate, far)
	}
	return port.Rate.String()
}
