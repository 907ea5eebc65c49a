package fabric

import (
	"cmp"
	"errors"
	"fmt"

	"ibwizard/probe/fabric/chart"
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
	// Seen is the part behind a switch that was walked, without most names; nil if there was no need.
	Seen *chart.Chart
	// Home is the node that the manager runs on, where that is behind a switch.
	Home Node
	// Unanswered counts the nodes that the walk came to, and could not read.
	Unanswered int
	// CouldManage is true where no manager answered, and the nearest switch has a processor to run one.
	CouldManage bool
}

// Label names a node in a sentence. Descriptions are often alike, so the GUID is part of it.
func (n Node) Label() string {
	if n.Description == "" {
		return n.PortGUID.String()
	}
	return fmt.Sprintf("%q (%s)", n.Description, n.PortGUID)
}

// Search looks for a live subnet manager, starting from what Neighbour returned.
// Only an answer counts: LIDs and states outlast the manager that set them.
func (p Port) Search(neighbour Node, neighbourErr error) Fabric {
	s := &search{from: p, Fabric: Fabric{Members: []GUID{p.GUID}, Err: neighbourErr}}
	if mayBeLarge := neighbour.Switch || neighbourErr != nil; mayBeLarge && p.SMLID != 0 {
		s.ask(route{lid: p.SMLID}, 0)
	}
	if p.IsSM {
		s.ask(route{}, p.GUID)
	}
	switch {
	case neighbourErr != nil:
	case !neighbour.Switch:
		s.askNeighbour(neighbour)
	case !s.hasMaster():
		s.walk(neighbour)
	}
	if s.Manager != nil {
		s.Err = nil
	}
	if s.Manager != nil && neighbour.Switch {
		home, _ := p.nodeAt(s.home) // the manager is known all the same
		s.Home, s.Home.Description = home.Node, p.descriptionAt(s.home)
		s.Home.PortGUID = s.Manager.GUID
	}
	s.CouldManage = s.Manager == nil && neighbour.Switch && p.managedAt(p.farRoute())
	return s.Fabric
}

// Members lists the adapters' ports behind a switch, this one included. whole is false where some node did not answer.
func (p Port) Members(neighbour Node) (members []GUID, whole bool) {
	s := &search{from: p, Fabric: Fabric{Members: []GUID{p.GUID}}}
	s.explore(NewWalk(), neighbour)
	return s.Members, s.Err == nil
}

type search struct {
	Fabric
	from Port
	home route
}

func (s *search) hasMaster() bool { return s.Manager != nil && s.Manager.Master }

func (s *search) ask(to route, claimant GUID) {
	if s.hasMaster() {
		return
	}
	manager, state, err := s.from.managerInfoAt(to)
	switch {
	case err == nil && state != chart.Inactive:
		if s.Manager == nil || manager.Master {
			s.Manager, s.home = &manager, to
		}
	case claimant == 0:
	case err == nil || errors.Is(err, ErrNoReply):
		s.Silent = append(s.Silent, claimant)
	default:
		s.Err = err
	}
}

func (s *search) askNeighbour(node Node) {
	s.Members = append(s.Members, node.PortGUID)
	info, err := s.from.portInfoAt(s.from.farRoute(), node.Port)
	if err != nil {
		s.Err = err
	} else if info.isSM() {
		s.ask(s.from.farRoute(), node.PortGUID)
	}
}

// walk ends at the first master.
func (s *search) walk(neighbour Node) {
	w, asked := NewWalk(), 0
	w.enough = func() bool {
		for ; asked < len(w.claims); asked++ {
			if claim := w.claims[asked]; len(claim.route.hops) > 0 {
				s.ask(claim.route, claim.port.GUID)
			}
		}
		return s.hasMaster()
	}
	s.explore(w, neighbour)
}

func (s *search) explore(w *Walk, neighbour Node) {
	w.nameless = true
	s.Err = w.explore(s.from, &neighbour).Cut
	s.Seen = w.Chart
	for _, node := range w.Chart.Nodes[1:] {
		if node.Unread {
			s.Unanswered++
		}
		for _, port := range node.Ports {
			if port.Far == nil {
				s.Unanswered++
			}
			if node.Kind != chart.Switch {
				s.Members = append(s.Members, port.GUID)
			}
		}
	}
	if s.Unanswered > 0 {
		s.Err = cmp.Or(s.Err, ErrNoReply)
	}
}
