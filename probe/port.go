package probe

import (
	"strconv"
	"strings"

	"ibwizard/exec/text"
)

// PortID is the lasting name of a port. Device and interface names change with packages and with the mode.
type PortID struct {
	Host, PCI string
	Number    int
}

// String is the id on its own host, such as 0000:11:00.0/1.
func (id PortID) String() string { return id.PCI + "/" + strconv.Itoa(id.Number) }

// Qualified is the id with its host, as --port takes it.
func (id PortID) Qualified() string { return Qualify(id.Host, id.String()) }

// Function names the PCI function with its host, as --port takes it.
func (id PortID) Function() string { return Qualify(id.Host, id.PCI) }

// Label is the short form for people.
func (id PortID) Label() string { return ShortName(id.Host, id.String()) }

// ShortName is a card's address or a port's id for people: with its host, and without the usual PCI domain.
func ShortName(host, id string) string { return Qualify(host, strings.TrimPrefix(id, "0000:")) }

// Qualify puts a peer's name before that of a card or port, as --port takes it.
func Qualify(host, name string) string {
	if host == "" {
		return name
	}
	return host + ":" + name
}

// Layer is the protocol that a port speaks now; empty if unknown.
type Layer string

// The link layers.
const (
	InfiniBand Layer = "InfiniBand"
	Ethernet   Layer = "Ethernet"
)

// Name is the layer's in a sentence.
func (l Layer) Name() string {
	if l == Ethernet {
		return text.T("Ethernet")
	}
	return string(l)
}

// State is a logical or physical state, spelled as ibstat spells it; empty if unknown.
type State string

// The states that steps ask about.
const (
	Down         State = "Down"
	Initializing State = "Initializing"
	Armed        State = "Armed"
	Active       State = "Active"

	Polling  State = "Polling"
	Disabled State = "Disabled"
	LinkUp   State = "LinkUp"
)

var (
	logicalStates  = []State{1: Down, Initializing, Armed, Active, Active}
	physicalStates = []State{1: "Sleep", Polling, Disabled, "PortConfigurationTraining", LinkUp, "LinkErrorRecovery", "PhyTest"}
)

// parseState reads sysfs text such as "2: INIT".
func parseState(text string, names []State) State {
	digits, _, _ := strings.Cut(text, ":")
	number, err := strconv.Atoi(digits)
	if err != nil || number < 0 || number >= len(names) {
		return ""
	}
	return names[number]
}

// Port is a physical port as one PCI function sees it. Most have one function; see Twins.
type Port struct {
	ID   PortID
	Card *Card
	// Cage is the number of the physical port. With CageUnknown, as can be in a virtual machine, it is only a guess.
	Cage        int
	CageUnknown bool
	// Device and Netdev are empty where there is no RDMA device or interface.
	Device, Netdev  string
	Layer           Layer
	State, Physical State
	Rate            Rate
	GUID            GUID
	LID, SMLID      uint16
	// IsSM is true while a local process holds the port as a subnet manager, at work or not.
	IsSM bool
	dir  string
	// borrowed is the function that has the interface, where that is not the RDMA device's.
	borrowed string
}

// Host is the machine that the port is in.
func (p *Port) Host() *Host { return p.Card.Host }

// Function is the port's PCI function; it is empty in a tree with no PCI part.
func (p *Port) Function() Function {
	for _, function := range p.Card.Functions {
		if function.PCI == p.ID.PCI {
			return function
		}
	}
	return Function{}
}

// Label names the port in a sentence.
func (p *Port) Label() string { return p.ID.Label() }

// Linked reports that something answers at the other end of a cable.
func (p *Port) Linked() bool { return p.Physical == LinkUp || p.State == Active }

// Unlinked reports a port that is known to have no link.
func (p *Port) Unlinked() bool { return p.State != "" && !p.Linked() }

// Again reads the port anew; if it is gone, it has no state.
func (p *Port) Again() *Port {
	if port := p.Host().Again().Port(p.ID); port != nil {
		return port
	}
	return &Port{ID: p.ID, Card: p.Card}
}
