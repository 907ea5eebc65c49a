package audit

import (
	"slices"

	"ibwizard/exec/text"
	"ibwizard/probe/fabric/chart"
	"ibwizard/steps"
)

// socket is a port, as it is known in any chart.
type socket struct {
	node   chart.GUID
	number int
}

func socketOf(port *chart.Port) socket { return socket{port.Node.GUID, port.Number} }

// side is one of the two charts that are compared.
type side struct {
	Report
	nodes map[chart.GUID]*chart.Node
	// ports has several for a GUID that is not unique.
	ports map[socket][]*chart.Port
}

func newSide(r Report) side {
	s := side{Report: r, nodes: map[chart.GUID]*chart.Node{}, ports: map[socket][]*chart.Port{}}
	for _, node := range r.Chart.Nodes {
		s.nodes[node.GUID] = node
		for _, port := range node.Ports {
			s.ports[socketOf(port)] = append(s.ports[socketOf(port)], port)
		}
	}
	return s
}

// same finds this side's cable between the same two ports.
func (s side) same(cable chart.Cable) (chart.Cable, bool) {
	for _, port := range s.ports[socketOf(cable.From)] {
		if port.Far != nil && socketOf(port.Far) == socketOf(cable.To) {
			return chart.Cable{From: port, To: port.Far}, true
		}
	}
	return chart.Cable{}, false
}

// silentAt reports a cable that is still there, to a node that does not answer.
func (s side) silentAt(port *chart.Port) bool {
	return slices.ContainsFunc(s.ports[socketOf(port)], func(port *chart.Port) bool { return port.Far == nil })
}

func (s side) has(node *chart.Node) bool { return s.nodes[node.GUID] != nil }

// here marks this side's switches at the ends of another side's cable. Their ports have no link any more.
func (s side) here(cable chart.Cable) (marks []*chart.Port) {
	for _, end := range cable.Ends() {
		if node := s.nodes[end.Node.GUID]; node != nil && node.Own != nil {
			marks = append(marks, node.Own)
		}
	}
	return marks
}

// Since adds what has changed since an earlier report. Nodes are known by their GUIDs, so a new name or LID is no change.
func (r Report) Since(earlier Report) Report {
	now, then := newSide(r), newSide(earlier)
	if !slices.ContainsFunc(r.Chart.Nodes, then.has) {
		r.Unread = append(slices.Clip(r.Unread), text.T("Nothing was compared, since the two fabrics have no node in common. A redacted bundle has other GUIDs."))
		return r
	}
	var changes []Fault
	fresh := map[socket]chart.Cable{}
	for _, cable := range now.cablesNotIn(then) {
		fresh[socketOf(cable.From)], fresh[socketOf(cable.To)] = cable, cable
	}
	for _, old := range then.Chart.Cables() {
		if cable, stays := now.same(old); stays {
			changes = append(changes, now.slower(old, cable)...)
		}
	}
	lost := then.cablesNotIn(now)
	// A host's port that leads elsewhere has moved. Only what is left can be a switch's, as after two hosts changed places.
	for _, ofHost := range []bool{true, false} {
		lost = slices.DeleteFunc(lost, func(old chart.Cable) bool {
			found := now.move(then, old, fresh, ofHost)
			changes = append(changes, found...)
			return len(found) > 0
		})
	}
	if now.Chart.Whole() {
		changes = append(changes, then.nodesNotIn(now, goneWords)...)
		for _, old := range lost {
			if !now.silentAt(old.From) && !now.silentAt(old.To) {
				changes = append(changes, newFault(gone, now.here(old), text.F("the cable from %s is gone", then.ends(old))))
			}
		}
	} else {
		r.Unread = append(slices.Clip(r.Unread), text.T("What is gone cannot be told, since the fabric was not seen whole."))
	}
	if then.Chart.Whole() {
		changes = append(changes, now.nodesNotIn(then, newWords)...)
		for _, cable := range now.cablesNotIn(then) {
			if _, unexplained := fresh[socketOf(cable.From)]; unexplained {
				changes = append(changes, newFault(came, cable.Ends(), text.F("the cable from %s is new", now.ends(cable))))
			}
		}
	} else {
		r.Unread = append(slices.Clip(r.Unread), text.T("What is new cannot be told, since the earlier file does not hold the whole fabric."))
	}
	return r.with(changes)
}

// with adds changes. That a cable has slowed says more than that it is slow, and takes its place.
func (r Report) with(changes []Fault) Report {
	ofKind := func(kind *steps.Kind) []Fault {
		return steps.Where(changes, func(f Fault) bool { return f.Kind == kind })
	}
	slower := map[*chart.Port]bool{}
	for _, fault := range ofKind(slowed) {
		slower[fault.At[0]], slower[fault.At[1]] = true, true
	}
	r.Compared, r.Faults = true, steps.Where(r.Faults, func(f Fault) bool {
		return f.Kind != linkSlow || slices.ContainsFunc(f.At, func(port *chart.Port) bool { return !slower[port] })
	})
	for _, kind := range []*steps.Kind{gone, slowed, moved, came} {
		found := ofKind(kind)
		r.add(gathered(found, summaries(found), map[*steps.Kind]string{
			gone: text.F("%d nodes or cables are gone", len(found)), slowed: text.F("%d cables have slowed", len(found)),
			moved: text.F("%d cables have moved", len(found)), came: text.F("%d nodes or cables are new", len(found)),
		}[kind])...)
	}
	return r
}

// cablesNotIn lists those between nodes that both sides have. The others are told of with their nodes.
func (s side) cablesNotIn(other side) []chart.Cable {
	return slices.DeleteFunc(s.Chart.Cables(), func(cable chart.Cable) bool {
		_, stays := other.same(cable)
		return stays || !other.has(cable.From.Node) || !other.has(cable.To.Node)
	})
}

func (s side) slower(old, cable chart.Cable) []Fault {
	if !cable.Rate().Below(old.Rate()) {
		return nil
	}
	fault := newFault(slowed, cable.Ends(), text.F("the cable from %s has slowed from %s to %s", s.ends(cable), old.Rate(), cable.Rate()))
	fault.Expected = old.Rate().String()
	return []Fault{fault}
}

// move looks for a new cable that has one end of a lost one, and the same node at its other end or a host at this one.
func (s side) move(then side, old chart.Cable, fresh map[socket]chart.Cable, ofHost bool) []Fault {
	for _, stayed := range []*chart.Port{old.To, old.From} {
		cable, found := fresh[socketOf(stayed)]
		if !found || (stayed.Node.Kind != chart.Switch) != ofHost {
			continue
		}
		end := cable.From
		if socketOf(end) != socketOf(stayed) {
			end = cable.To
		}
		if otherHost := stayed.Far.Node.Kind != chart.Switch && stayed.Far.Node.GUID != end.Far.Node.GUID; otherHost && !ofHost {
			continue
		}
		delete(fresh, socketOf(cable.From))
		delete(fresh, socketOf(cable.To))
		summary := text.F("the cable of %s has moved from %s to %s", s.End(end), then.End(stayed.Far), s.End(end.Far))
		return append(s.slower(old, cable), newFault(moved, cable.Ends(), summary))
	}
	return nil
}

// Changed reports that a comparison has found something.
func (r Report) Changed() bool {
	return slices.ContainsFunc(r.Faults, func(fault Fault) bool { return slices.Contains([]*steps.Kind{gone, slowed, moved, came}, fault.Kind) })
}
