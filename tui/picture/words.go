package picture

import (
	"cmp"
	"slices"

	"ibwizard/exec/text"
	"ibwizard/steps"
	"ibwizard/steps/engine/survey"
	"ibwizard/tui/look"
)

// mark is that of the worst fault that fits. It is empty where there is none, and work to do is one only for the doctor.
func (p Picture) mark(fits func(steps.Finding) bool) string {
	finding := steps.First(p.Findings, func(f steps.Finding) bool { return look.IsFault(f) && (p.Doctor || !f.Fixable()) && fits(f) })
	if finding.Kind == nil {
		return ""
	}
	if finding.Status == steps.Reboot {
		return p.Look.Mark(steps.Reboot)
	}
	return p.Look.SeverityMark(finding.Severity)
}

func (p Picture) hostMark(host string) string {
	return p.mark(func(f steps.Finding) bool { return f.Host == host && f.Card == "" && len(f.Ports) == 0 })
}

func (p Picture) cardMark(card *survey.CardLine) string {
	return p.mark(func(f steps.Finding) bool {
		return f.Host == card.Host && f.Card == card.PCI && (len(f.Ports) == 0 || f.Kind.Rung <= steps.RungDriver)
	})
}

func (p Picture) cableMark(port *survey.PortLine) string {
	return p.mark(func(f steps.Finding) bool {
		onCable := f.Kind.Rung == steps.RungCable || f.Kind.Rung == steps.RungMode || f.Kind.Rung == steps.RungTraffic
		return onCable && (slices.Contains(f.Ports, port.ID) || slices.Contains(f.Ports, p.Sketch[port.ID].Far))
	})
}

func (p Picture) portMark(port *survey.PortLine) string {
	return p.mark(func(f steps.Finding) bool {
		onPort := f.Kind.Rung == steps.RungManager || f.Kind.Rung == steps.RungAddress
		return onPort && len(f.Ports) > 0 && f.Ports[0] == port.ID
	})
}

func (p Picture) portWords(port *survey.PortLine) string {
	switch addresses := p.Sketch[port.ID].Addresses; {
	case !port.HasDevice:
		return text.T("no driver")
	case p.Sketch != nil && !p.used(port):
		return p.Look.Faint(text.T("not used"))
	case len(addresses) > 0:
		return addresses[0].Addr().String()
	}
	return port.Layer.Name()
}

// cableWords has a long form and a short one.
func (p Picture) cableWords(port *survey.PortLine) (long, short string) {
	switch {
	case port.Working:
		return text.F("%s %g Gb/s", port.Layer.Name(), port.Speed.Gbps), text.F("%g Gb/s", port.Speed.Gbps)
	case port.Linked:
		return text.T("needs a subnet manager"), text.T("not ready")
	case p.Doctor:
		return text.T("no link"), text.T("no link")
	}
	return text.T("no link yet"), text.T("no link")
}

// beyond names what a cable leads to, where that is not the port drawn beside it.
func (p Picture) beyond(port *survey.PortLine) string {
	sketch := p.Sketch[port.ID]
	switch far := p.far(port); {
	case far != nil:
		return far.Label
	case sketch.Switch:
		return cmp.Or(sketch.Neighbour, text.T("a switch"))
	case sketch.Neighbour != "":
		return sketch.Neighbour
	case p.Told == ToldSwitch:
		return text.T("a switch")
	case p.Told == ToldThisHost:
		return text.T("this host")
	}
	return "?"
}

func (p Picture) footer(card *survey.CardLine) string {
	ports := p.portsOf(card)
	switch {
	case slices.ContainsFunc(ports, func(port *survey.PortLine) bool { return port.Manages && port.Working }):
		return text.T("subnet manager")
	case len(ports) > 0:
		return p.Sketch[ports[0].ID].Slot
	}
	return ""
}

func (p Picture) rightHeading(first pair) string {
	switch {
	case p.Overview.Peer != "":
		return p.Look.Bold(p.Overview.Peer) + " " + p.hostMark(p.Overview.Peer)
	case first.right != nil && first.rows != nil && p.Sketch[first.rows[0].left.ID].Guessed && p.Told != ToldThisHost:
		return p.Look.Faint(text.T("this host, perhaps"))
	case first.right != nil:
		return p.Look.Faint(text.T("this host too"))
	}
	return p.Look.Faint(text.T("the other end"))
}
