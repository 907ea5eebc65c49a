package steps

import (
	"slices"

	"ibwizard/exec/text"
	"ibwizard/probe"
)

// OtherEnd finds the port, on any known host, at the far end of a port's cable.
// InfiniBand can be asked. Otherwise it is a likely guess, which only traffic can confirm.
func (e Env) OtherEnd(port *probe.Port) (other *probe.Port, certain bool) {
	others := Where(e.AllPorts(), func(p *probe.Port) bool { return p != port && p.Layer == port.Layer && p.Linked() })
	if far := port.FarEnd(); far.Err == nil {
		for _, candidate := range others {
			if candidate.GUID == far.PortGUID && candidate.ID.Number == far.Port {
				return candidate, true
			}
		}
		return nil, true
	}
	if !port.Linked() {
		return nil, false
	}
	for _, likelier := range []func(*probe.Port) bool{
		func(p *probe.Port) bool { return e.Named(p) && e.Named(port) },
		func(p *probe.Port) bool { return p.ID.Host != port.ID.Host },
		func(p *probe.Port) bool { return SharedSubnet(port, p) },
		func(p *probe.Port) bool { return p.Rate == port.Rate },
		func(p *probe.Port) bool { return p.Cage == port.Cage },
	} {
		if narrowed := Where(others, likelier); len(narrowed) > 0 {
			others = narrowed
		}
	}
	if len(others) != 1 {
		return nil, false
	}
	return others[0], false
}

// SharedSubnet reports whether two ports have addresses in one subnet.
func SharedSubnet(a, b *probe.Port) bool {
	for _, address := range a.Addresses() {
		if slices.ContainsFunc(b.Addresses(), address.Overlaps) {
			return true
		}
	}
	return false
}

// Cables pairs up the chosen ports that share one, each pair once, this host's end first.
func (e Env) Cables() [][2]*probe.Port {
	var cables [][2]*probe.Port
	for _, port := range e.Ports {
		taken := func(p *probe.Port) bool {
			return slices.ContainsFunc(cables, func(cable [2]*probe.Port) bool { return cable[0] == p || cable[1] == p })
		}
		if other, _ := e.OtherEnd(port); other != nil && !taken(port) && !taken(other) {
			cables = append(cables, [2]*probe.Port{port, other})
		}
	}
	return cables
}

// FarEnd says what a cable leads to; it is empty where that is not known.
func (e Env) FarEnd(port *probe.Port) string {
	far := port.FarEnd()
	other, certain := e.OtherEnd(port)
	switch {
	case other != nil && certain && other.ID.Host == "" && port.ID.Host == "":
		return text.F("this host's %s", other.Label())
	case other != nil && certain:
		return other.Label()
	case other != nil && other.ID.Host != port.ID.Host:
		return text.F("probably %s", other.Label())
	case far.Err != nil:
		return ""
	case far.Switch:
		return text.F("port %d of the switch %q", far.Port, far.Description)
	}
	return text.F("port %d of %q, on another host", far.Port, far.Description)
}

// Cable describes a link: "56 Gb/s FDR, to this host's 62:00.0/1".
func (e Env) Cable(port *probe.Port) string {
	if far := e.FarEnd(port); far != "" {
		return text.F("%s, to %s", port.Rate.String(), far)
	}
	return port.Rate.String()
}
