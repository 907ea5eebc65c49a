package probe

import (
	"errors"
	"math/bits"
	"slices"

	"ibwizard/exec"
	"ibwizard/exec/text"
)

// FarEnd is what an InfiniBand cable leads to. It can be read before there is a subnet manager, but needs root.
type FarEnd struct {
	Node
	// Best is the rate that both ends could do.
	Best Rate
	Err  error
}

func (p *Port) farRoute() route { return route{}.through(p.ID.Number) }

// FarEnd asks the other end of the cable who it is.
func (p *Port) FarEnd() FarEnd {
	return Fact(p.Host(), "far end "+p.ID.String(), func() FarEnd {
		if p.Layer != InfiniBand || !p.Linked() {
			return FarEnd{Err: exec.ErrUnknown}
		}
		node, err := p.nodeAt(p.farRoute())
		if err != nil {
			return FarEnd{Err: err}
		}
		node.Description = p.descriptionAt(p.farRoute())
		near, nearErr := p.portInfoAt(route{}, Node{}, p.ID.Number)
		far, farErr := p.portInfoAt(p.farRoute(), node, node.Port)
		if errors.Join(nearErr, farErr) != nil {
			return FarEnd{Node: node}
		}
		return FarEnd{Node: node, Best: bestRate(near, far)}
	})
}

func bestRate(near, far portInfo) Rate {
	const width4X, width2X = 0x2, 0x10
	name := []string{"", "SDR", "DDR", "QDR", "QDR", "FDR", "EDR", "HDR", "NDR"}[bits.Len8(near.speeds&far.speeds)]
	widths := near.widths & far.widths
	switch {
	case name == "":
		return Rate{}
	// From HDR on, cards of half the rate show the same masks as full ones, so promise only two lanes.
	case name == "HDR" || name == "NDR" || widths&(width4X|width2X) == width2X:
		return RateOf(name, 2)
	case widths&width4X != 0:
		return RateOf(name, 4)
	}
	return RateOf(name, 1)
}

// Fabric is what can be reached from one port, as far as the search for a subnet manager had to go.
type Fabric struct {
	// Manager is nil if none answered.
	Manager *Manager
	// Silent ports claim to run one, and did not answer.
	Silent  []GUID
	Members []GUID
	// Err says why a fabric without a manager was not seen whole.
	Err error
}

// maxSwitches bounds the search. A fabric that is larger has an administrator who knows.
const maxSwitches = 24

// Fabric looks for a live subnet manager. Only an answer counts: LIDs and states outlast the one that set them.
func (p *Port) Fabric() Fabric {
	return Fact(p.Host(), "fabric "+p.ID.String(), func() Fabric {
		search := &managerSearch{from: p}
		far := p.FarEnd()
		search.Err = far.Err
		if (far.Switch || far.Err != nil) && p.State == Active && p.SMLID != 0 {
			search.ask(route{lid: p.SMLID}, 0)
		}
		search.Members = []GUID{p.GUID}
		if p.IsSM {
			search.ask(route{}, p.GUID)
		}
		if far.Err == nil {
			search.visit(p.farRoute(), far.Node)
		}
		for i := 0; i < len(search.switches) && search.Manager == nil; i++ {
			search.visitNeighbours(search.switches[i])
		}
		if search.Manager != nil {
			search.Err = nil
		}
		return search.Fabric
	})
}

type placedNode struct {
	route route
	node  Node
}

type managerSearch struct {
	Fabric
	from     *Port
	switches []placedNode
}

func (s *managerSearch) ask(to route, claimant GUID) {
	if s.Manager != nil && s.Manager.Master {
		return
	}
	manager, err := s.from.managerAt(to)
	switch {
	case err == nil && (s.Manager == nil || manager.Master):
		s.Manager = &manager
	case errors.Is(err, errNoReply) && claimant != 0:
		s.Silent = append(s.Silent, claimant)
	case err != nil && claimant != 0:
		s.Err = err
	}
}

func (s *managerSearch) visit(to route, node Node) {
	// Cards that were never given GUIDs all have the same one.
	if slices.Contains(s.Members, node.PortGUID) && !node.PortGUID.Blank() {
		return
	}
	s.Members = append(s.Members, node.PortGUID)
	number := node.Port
	if node.Switch {
		number = 0
		if len(s.switches) == maxSwitches {
			s.Err = text.Error("the fabric is too large to search")
			return
		}
		s.switches = append(s.switches, placedNode{to, node})
	}
	info, err := s.from.portInfoAt(to, node, number)
	if err != nil {
		s.Err = err
	} else if info.isSM {
		s.ask(to, node.PortGUID)
	}
}

func (s *managerSearch) visitNeighbours(at placedNode) {
	for number := 1; number <= at.node.Ports && s.Manager == nil; number++ {
		info, err := s.from.portInfoAt(at.route, at.node, number)
		if err == nil && info.linked && number != at.node.Port {
			var node Node
			if node, err = s.from.nodeAt(at.route.through(number)); err == nil {
				s.visit(at.route.through(number), node)
			}
		}
		if err != nil {
			s.Err = err
		}
	}
}
