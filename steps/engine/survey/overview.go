package survey

import (
	"fmt"
	"strings"

	"ibwizard/probe"
	"ibwizard/steps"
)

// Overview is the head and the port strip of the screen.
type Overview struct {
	// Host is the name, the system and the cards.
	Host []string
	// NeedsRoot is true where this program is known to run without it.
	NeedsRoot bool
	Ports     []PortLine
	// Hostname is this host's, and Peer is empty while there is none.
	Hostname, Peer string
	Cards          []CardLine
}

// CardLine is one card. Its ports are those whose Card is its PCI address, on its host.
type CardLine struct{ Host, PCI, Model string }

// PortLine is one port in a few words.
type PortLine struct {
	Label, State, Rate string
	Linked, Working    bool
	ID                 probe.PortID
	Card               string
	Cage               int
	Layer              probe.Layer
	Speed              probe.Rate
	// HasDevice is false while no driver shows the port. Manages is true while opensm runs on it.
	HasDevice, Manages bool
}

func (p PortLine) String() string { return strings.TrimSpace(p.Label + " " + p.State + " " + p.Rate) }

// Overview describes the hosts as the report saw them.
func (r Report) Overview() Overview {
	hosts := r.Env.Hosts
	self, _ := hosts[0].Self()
	overview := Overview{NeedsRoot: self.UID != 0}
	name := hosts[0].Hostname()
	overview.Hostname = name
	var cards []*probe.Card
	for _, host := range hosts {
		if host.Name() != "" {
			name, overview.Peer = name+" + "+host.Name(), host.Name()
		}
		for _, card := range host.Cards() {
			overview.Cards = append(overview.Cards, CardLine{host.Name(), card.PCI, card.Model.Name})
		}
		cards = append(cards, host.Cards()...)
		for _, port := range host.Ports() {
			port = r.Latest(port)
			line := PortLine{
				Label: port.Label(), State: steps.PortState(port), Linked: port.Linked(), Working: port.State == probe.Active,
				ID: port.ID, Card: port.Card.PCI, Cage: port.Cage, Layer: port.Layer, Speed: port.Rate,
				HasDevice: port.State != "", Manages: port.IsSM,
			}
			if port.Rate.Gbps > 0 {
				line.Rate = fmt.Sprintf("%gG", port.Rate.Gbps)
			}
			overview.Ports = append(overview.Ports, line)
		}
	}
	overview.Host = steps.Where([]string{name, hosts[0].OS().String(), steps.CardTally(cards)}, func(part string) bool { return part != "" })
	return overview
}

// OverviewOf describes hosts that have not been surveyed.
func OverviewOf(hosts []*probe.Host) Overview { return Report{Env: steps.Env{Hosts: hosts}}.Overview() }
