// Package picture draws the hosts, their cards and ports, and the cables between them.
package picture

import (
	"cmp"
	"slices"

	"ibwizard/probe"
	"ibwizard/steps/engine/survey"
)

// pair is one band of the picture: a card on the left, and on the right what its cables lead to.
type pair struct {
	// left or right is nil where there is no card of a known host.
	left, right *survey.CardLine
	rows        []row
}

// row is one line of a band. Either port may be nil.
type row struct{ left, right *survey.PortLine }

func (p pair) height() int { return len(p.rows) + 2 }

// arrange pairs each card of this host with the one that its first cable leads to. Cards in use come first.
func (p Picture) arrange() []pair {
	var pairs []pair
	placed := map[survey.CardLine]bool{}
	for _, card := range p.Overview.Cards {
		if placed[card] {
			continue
		}
		placed[card] = true
		band := pair{left: &card}
		if card.Host != "" {
			band = pair{right: &card}
		} else if facing, found := p.facingCard(card); found && !placed[facing] {
			placed[facing], band.right = true, &facing
		}
		band.rows = p.rowsOf(band)
		pairs = append(pairs, band)
	}
	idle := func(band pair) int {
		if slices.ContainsFunc(band.rows, func(r row) bool { return p.used(r.left) || p.used(r.right) }) {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return cmp.Compare(idle(a), idle(b)) })
	return pairs
}

func (p Picture) used(port *survey.PortLine) bool {
	return port != nil && (port.Linked || p.Sketch[port.ID].Used)
}

func (p Picture) portsOf(card *survey.CardLine) []*survey.PortLine {
	var ports []*survey.PortLine
	for i, port := range p.Overview.Ports {
		if card != nil && port.ID.Host == card.Host && port.Card == card.PCI {
			ports = append(ports, &p.Overview.Ports[i])
		}
	}
	return ports
}

// far is nil where the cable leaves the known hosts. A guess gives way to what the user has said.
func (p Picture) far(port *survey.PortLine) *survey.PortLine {
	if port == nil {
		return nil
	}
	sketch := p.Sketch[port.ID]
	i := slices.IndexFunc(p.Overview.Ports, func(other survey.PortLine) bool { return other.ID == sketch.Far })
	contradicted := sketch.Guessed && sketch.Far.Host == port.ID.Host && (p.Told == ToldSwitch || p.Told == ToldHost)
	if i < 0 || sketch.Far == (probe.PortID{}) || contradicted {
		return nil
	}
	return &p.Overview.Ports[i]
}

func (p Picture) facingCard(card survey.CardLine) (survey.CardLine, bool) {
	for _, port := range p.portsOf(&card) {
		far := p.far(port)
		for _, other := range p.Overview.Cards {
			if far != nil && other != card && other.Host == far.ID.Host && other.PCI == far.Card {
				return other, true
			}
		}
	}
	return survey.CardLine{}, false
}

// rowsOf puts the two ends of a cable on one line, and idle ports side by side.
func (p Picture) rowsOf(band pair) []row {
	var rows []row
	spare := p.portsOf(band.right)
	take := func(wanted func(*survey.PortLine) bool) *survey.PortLine {
		i := slices.IndexFunc(spare, wanted)
		if i < 0 {
			return nil
		}
		port := spare[i]
		spare = slices.Delete(spare, i, i+1)
		return port
	}
	for _, port := range p.portsOf(band.left) {
		rows = append(rows, row{port, take(func(other *survey.PortLine) bool { return other == p.far(port) })})
	}
	for i, r := range rows {
		if r.right == nil && !p.used(r.left) {
			rows[i].right = take(func(other *survey.PortLine) bool { return !p.used(other) })
		}
	}
	for _, port := range spare {
		rows = append(rows, row{right: port})
	}
	return rows
}
