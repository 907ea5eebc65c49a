// Package fabric asks an InfiniBand fabric who is on it, with subnet management packets that change nothing.
// It owns the layout of those packets, and the walk in search of a subnet manager.
package fabric

import (
	"math/bits"
	"slices"

	"ibwizard/exec"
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
	return node, err
}

// BestRate is the speed, such as FDR, and the width that both the port and its neighbour could do.
// The speed is empty where either end does not say.
func (p Port) BestRate(neighbour Node) (speed string, lanes int) {
	const width4X, width2X = 0x2, 0x10
	near, nearErr := p.portInfoAt(route{}, Node{}, p.Number)
	far, farErr := p.portInfoAt(p.farRoute(), neighbour, neighbour.Port)
	if nearErr != nil || farErr != nil {
		return "", 0
	}
	speed = []string{"", "SDR", "DDR", "QDR", "QDR", "FDR", "EDR", "HDR", "NDR"}[bits.Len8(near.speeds&far.speeds)]
	if speed == "QDR" && neighbour.mayKnowFDR10() &&
		p.supportsFDR10At(route{}, p.Number) && p.supportsFDR10At(p.farRoute(), neighbour.Port) {
		speed = "FDR10"
	}
	widths := near.widths & far.widths
	switch {
	case speed == "":
		return "", 0
	// From HDR on, cards of half the rate show the same masks as full ones, so promise only two lanes.
	case speed == "HDR" || speed == "NDR" || widths&(width4X|width2X) == width2X:
		return speed, 2
	case widths&width4X != 0:
		return speed, 4
	}
	return speed, 1
}
