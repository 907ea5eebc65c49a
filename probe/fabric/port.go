// Package fabric asks an InfiniBand fabric who is on it, with management packets that change nothing.
// It owns the layout of those packets, and the walk that makes a chart of their answers.
package fabric

import (
	"slices"

	"ibwizard/exec"
	"ibwizard/probe/fabric/chart"
)

// Port is the local port from which packets leave.
type Port struct {
	Number int
	GUID   GUID
	// IsSM is true while a local process holds the port as a subnet manager.
	IsSM bool
	// SMLID is where an Active port last heard from a manager; 0 for any other port.
	SMLID uint16
	// Send passes one message through the port's umad device, and returns the reply.
	Send func(exec.Exchange) (exec.Blob, error)
}

// route leads to a node: by the ports to leave through, or by its LID.
type route struct {
	hops []byte
	lid  uint16
}

func (r route) through(port int) route { return route{hops: append(slices.Clip(r.hops), byte(port))} }

func (p Port) farRoute() route { return route{}.through(p.Number) }

// get returns the 64 data bytes of an attribute.
func (p Port) get(to route, attribute uint16, modifier int) ([]byte, error) {
	reply, err := p.Send(newGet(to, attribute, modifier))
	if err != nil {
		return nil, err
	}
	return parseReply(reply)
}

// Neighbour asks the other end of the cable who it is.
func (p Port) Neighbour() (Node, error) {
	node, err := p.nodeAt(p.farRoute())
	if err == nil {
		node.Description = p.descriptionAt(p.farRoute())
	}
	return node.Node, err
}

// BestRate is what both the port and its neighbour could do. It is unknown where either end does not say.
func (p Port) BestRate(neighbour Node) chart.Rate {
	near, nearErr := p.portInfoAt(route{}, p.Number)
	far, farErr := p.portInfoAt(p.farRoute(), neighbour.Port)
	if nearErr != nil || farErr != nil {
		return chart.Rate{}
	}
	farHas := far.capabilities()
	if neighbour.Switch {
		farHas = anySpeeds
	}
	able := func(info portInfo, has capabilities) chart.Abilities {
		supported, enabled, _ := info.abilities(has)
		return chart.Abilities{Widths: enabled.Widths, Speeds: supported.Speeds}
	}
	both := able(near, near.capabilities()).Shared(able(far, farHas))
	if both.Rate().Name == "QDR" && mayKnowFDR10(neighbour.DeviceID) {
		if here, _, _ := p.fdr10At(route{}, p.Number); here != 0 {
			there, _, _ := p.fdr10At(p.farRoute(), neighbour.Port)
			both.Speeds |= there
		}
	}
	return both.Promise()
}
