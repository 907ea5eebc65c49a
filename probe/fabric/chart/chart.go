// Package chart is an InfiniBand fabric as data: its nodes, their ports and the cables between them.
// A walk makes one, and so does a topology file.
package chart

import (
	"cmp"
	"slices"

	"ibwizard/exec/text"
)

// Limits of a chart. A subnet has 49,151 addresses, and each node needs one.
const (
	MaxNodes = 65_536
	MaxPorts = 1 << 20
)

// Chart is all that one or more ports reach.
type Chart struct {
	Nodes []*Node
	// Subnets has one entry for each fabric that was walked. A file has none.
	Subnets []*Subnet
	// Origin is the node from which a file was made, if it says so.
	Origin GUID
}

// Subnet is the part of a chart that one master has to serve.
type Subnet struct {
	// From is the port that the walk began at.
	From     *Port
	Managers []Manager
	// Cut says why the walk did not get to its end.
	Cut error
}

// Kind says what a node is. The values are part of the JSON.
type Kind string

// The kinds. An Aggregation node is a part of a switch that poses as an adapter.
const (
	Switch      Kind = "switch"
	Adapter     Kind = "adapter"
	Router      Kind = "router"
	Aggregation Kind = "aggregation"
)

// Node is a switch, or one function of a card.
type Node struct {
	GUID, SystemGUID GUID
	Kind             Kind
	// Description is the node's own, and Alias its name in the node name map.
	Description, Alias string
	Vendor             uint32
	DeviceID           uint16
	// PortCount is how many it has. Ports are those with a link, in order.
	PortCount int
	Ports     []*Port
	// Own is a switch's port 0, which has its address. Managed switches have a processor behind it.
	Own     *Port
	Managed bool
	// Unread is true where the node told who it is, and not all about its ports.
	Unread bool
}

// State is a port's logical state, as PortInfo counts them. It is 0 where it is not known.
type State byte

// The states.
const (
	Down State = iota + 1
	Initializing
	Armed
	Active
)

func (s State) String() string {
	return [...]string{"?", "Down", "Initializing", "Armed", "Active"}[min(s, Active)]
}

// NoLID is the address of a port whose address could not be read.
const NoLID = -1

// Port is one end of a cable.
type Port struct {
	Node   *Node
	Number int
	// Far is nil where the other end did not answer.
	Far *Port
	// GUID, LID and LMC are an adapter's. A switch has them on its own port.
	GUID     GUID
	LID, LMC int
	State    State
	Rate     Rate
	// Supported is what it can do, and Enabled what it is allowed to. A file tells neither.
	Supported, Enabled Abilities
	// IsSM marks a port that a subnet manager holds.
	IsSM   bool
	Subnet *Subnet
	// Errors is nil until the counters have been read. Risen is their growth by a later reading.
	Errors, Risen *Counters
}

// Port finds one by its number; nil if that has no link.
func (n *Node) Port(number int) *Port {
	if i, found := n.search(number); found {
		return n.Ports[i]
	}
	return nil
}

// Plug gives the port of a number, and adds it if it is new.
func (n *Node) Plug(number int) *Port {
	i, found := n.search(number)
	if !found {
		n.Ports = slices.Insert(n.Ports, i, &Port{Node: n, Number: number, LID: NoLID})
	}
	return n.Ports[i]
}

func (n *Node) search(number int) (int, bool) {
	return slices.BinarySearchFunc(n.Ports, number, func(p *Port, number int) int { return p.Number - number })
}

// Name is what people know the node by.
func (n *Node) Name() string {
	if name := cmp.Or(n.Alias, n.Description); name != "" {
		return name
	}
	return n.GUID.String()
}

// LID is a switch's address, or that of an adapter's first port.
func (n *Node) LID() int {
	if len(n.Ports) > 0 {
		return n.Ports[0].Addressed().LID
	}
	if n.Own != nil {
		return n.Own.LID
	}
	return NoLID
}

// Addressed is the port whose GUID and LID stand for this one.
func (p *Port) Addressed() *Port { return cmp.Or(p.Node.Own, p) }

// HasLID reports an address that a subnet manager has given.
func (p *Port) HasLID() bool {
	const firstMulticast = 0xc000
	lid := p.Addressed().LID
	return lid > 0 && lid < firstMulticast
}

// KindOf tells the kind from the node type of NodeInfo.
func KindOf(nodeType byte, deviceID uint16, description string) Kind {
	const typeSwitch, typeRouter, aggregationDevice = 2, 3, 0xcf09
	switch {
	case nodeType == typeSwitch:
		return Switch
	case nodeType == typeRouter:
		return Router
	case deviceID == aggregationDevice || description == AggregationName:
		return Aggregation
	}
	return Adapter
}

// AggregationName is the description of every aggregation node.
const AggregationName = "Mellanox Technologies Aggregation Node"

// Count is the number of nodes of a kind.
func (c *Chart) Count(kind Kind) (count int) {
	for _, node := range c.Nodes {
		if node.Kind == kind {
			count++
		}
	}
	return count
}

// ErrTooLarge means that a chart is past its limits.
var ErrTooLarge = text.Errorf("the fabric has more than the limit of %d nodes or %d ports", MaxNodes, MaxPorts)

// Lacks reports a node that is known only by a cable to it, since the file or the walk ends there.
func (c *Chart) Lacks(node *Node) bool {
	return node.Unread && (len(c.Subnets) == 0 || len(node.Ports) == 0 || node.Ports[0].Subnet.Cut != nil)
}

// Whole is false where some nodes and cables may only seem to be missing.
func (c *Chart) Whole() bool {
	return !slices.ContainsFunc(c.Subnets, func(subnet *Subnet) bool { return subnet.Cut != nil }) &&
		!slices.ContainsFunc(c.Nodes, c.Lacks)
}
