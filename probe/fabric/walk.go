package fabric

import (
	"errors"
	"slices"

	"ibwizard/exec/text"
)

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

// maxSwitches bounds the search. A larger fabric is left to its administrator.
const maxSwitches = 24

// Walk looks for a live subnet manager, starting from what Neighbour returned.
// Only an answer counts: LIDs and states outlast the manager that set them.
func (p Port) Walk(neighbour Node, neighbourErr error) Fabric {
	search := &managerSearch{from: p, Fabric: Fabric{Members: []GUID{p.GUID}, Err: neighbourErr}}
	if mayBeLarge := neighbour.Switch || neighbourErr != nil; mayBeLarge && p.SMLID != 0 {
		search.ask(route{lid: p.SMLID}, 0)
	}
	if p.IsSM {
		search.ask(route{}, p.GUID)
	}
	if neighbourErr == nil {
		search.visit(p.farRoute(), neighbour)
	}
	for i := 0; i < len(search.switches) && search.Manager == nil; i++ {
		search.visitNeighbours(search.switches[i])
	}
	if search.Manager != nil {
		search.Err = nil
	}
	return search.Fabric
}

type placedNode struct {
	route route
	node  Node
}

type managerSearch struct {
	Fabric
	from     Port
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
