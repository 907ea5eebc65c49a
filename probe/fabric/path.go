package fabric

import (
	"ibwizard/exec/text"
	"ibwizard/probe/fabric/chart"
)

var errNoRoute = text.Error("a switch has no route to that address")

// PathTo lists the cables that the switches' tables send the port's packets through, on their way to an address.
func (p Port) PathTo(lid int) ([]chart.Cable, error) {
	const perBlock = 64
	var cables []chart.Cable
	at := route{}
	near, has, err := p.endAt(at)
	for number := p.Number; err == nil && len(at.hops) < maxHops; {
		var info portInfo
		if info, err = p.portInfoAt(at, number); err != nil {
			break
		}
		out := near.Node.Plug(number)
		p.describe(out, at, info, has)
		at = at.through(number)
		if near, has, err = p.endAt(at); err != nil {
			break
		}
		chart.Join(out, near)
		if cables = append(cables, chart.Cable{From: out, To: near}); near.Node.Kind != chart.Switch {
			return cables, nil
		}
		var table []byte
		if table, err = p.get(at, attrForwarding, lid/perBlock); err == nil {
			if number = int(table[lid%perBlock]); number == 0 || number > near.Node.PortCount {
				err = errNoRoute
			}
		}
	}
	if err == nil {
		err = errTooDeep
	}
	return nil, err
}

// endAt is the port by which a route enters its last node.
func (p Port) endAt(at route) (*chart.Port, capabilities, error) {
	info, err := p.nodeAt(at)
	if err != nil {
		return nil, capabilities{}, err
	}
	node := &chart.Node{
		GUID: info.GUID, Kind: chart.KindOf(info.nodeType, info.DeviceID, ""), Description: p.descriptionAt(at),
		DeviceID: info.DeviceID, PortCount: info.Ports,
	}
	addressed := info.Port
	if info.Switch {
		addressed = 0
	}
	own, err := p.portInfoAt(at, addressed)
	if err != nil {
		return nil, capabilities{}, err
	}
	return node.Plug(info.Port), own.capabilities(), nil
}
