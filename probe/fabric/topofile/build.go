package topofile

import (
	"cmp"
	"hash/fnv"
	"regexp"
	"slices"
	"strings"

	"ibwizard/exec/text"
	"ibwizard/probe/fabric/chart"
)

// builder makes a chart of blocks that name each other.
type builder struct {
	chart *chart.Chart
	// byID has several nodes where a GUID is not unique, or a block was pasted twice.
	byID    map[string][]*chart.Node
	ids     map[*chart.Node]string
	claims  map[*chart.Port]claim
	current *chart.Node
	// disagrees is true where two blocks of one id differ.
	disagrees bool
}

// claim is what a port's line says of its far end.
type claim struct {
	id     string
	number int
	guid   chart.GUID
	remark
}

func newBuilder() *builder {
	return &builder{
		chart: &chart.Chart{}, byID: map[string][]*chart.Node{}, ids: map[*chart.Node]string{}, claims: map[*chart.Port]claim{},
	}
}

var usualID = regexp.MustCompile(`^([SHR])-([0-9a-fA-F]{16})$`)

// guidOf makes one up for a node that has only a name, as in a file written for ibsim.
func guidOf(id string) chart.GUID {
	if match := usualID.FindStringSubmatch(id); match != nil {
		return chart.ParseGUID(match[2])
	}
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(id)) // it cannot fail
	return chart.GUID(hash.Sum64())
}

func (b *builder) addNode(keyword, id string, ports int, head heading, said remark) error {
	if len(b.chart.Nodes) == chart.MaxNodes {
		return chart.ErrTooLarge
	}
	if said.name == "" && !usualID.MatchString(id) {
		said.name = text.Clean(id)
	}
	nodeType := map[string]byte{"Switch": 2, "Rt": 3}[keyword]
	node := &chart.Node{
		GUID: cmp.Or(head.guid, guidOf(id)), SystemGUID: head.systemGUID, Kind: chart.KindOf(nodeType, uint16(head.deviceID), said.name),
		Description: strings.Clone(said.name), Vendor: uint32(head.vendor), DeviceID: uint16(head.deviceID), PortCount: ports,
		Managed: said.enhanced,
	}
	if node.Kind == chart.Switch {
		node.Own = &chart.Port{Node: node, GUID: cmp.Or(head.portGUID, node.GUID), LID: said.lid, LMC: said.lmc}
	}
	b.chart.Nodes, b.byID[id], b.ids[node], b.current = append(b.chart.Nodes, node), append(b.byID[id], node), id, node
	return nil
}

func (b *builder) addPort(number int, guid chart.GUID, far claim) error {
	switch node := b.current; {
	case node == nil:
		return text.Error("a cable comes before any node; the start of the file is missing")
	case number > node.PortCount:
		return text.Errorf("%q has %d ports, and no port %d; a node's line may be missing above", node.Name(), node.PortCount, number)
	case node.Port(number) != nil:
		return text.Errorf("port %d of %q is there twice; a node's line may be missing above", number, node.Name())
	case len(b.claims) == chart.MaxPorts:
		return chart.ErrTooLarge
	}
	port := b.current.Plug(number)
	if port.Rate, b.claims[port] = far.rate, far; b.current.Kind != chart.Switch {
		port.GUID, port.LID, port.LMC = guid, far.lidBefore, far.lmc
	}
	return nil
}

// finish joins the cables. Those that both ends agree on go first.
func (b *builder) finish() (undescribed int, err error) {
	b.dropRepeats()
	described := b.chart.Nodes
	for _, agreed := range []bool{true, false} {
		for _, node := range described {
			for _, port := range node.Ports {
				if _, claims := b.claims[port]; claims && port.Far == nil {
					if err := b.join(port, agreed); err != nil {
						return 0, err
					}
				}
			}
		}
	}
	return len(b.chart.Nodes) - len(described), nil
}

// dropRepeats takes out the blocks that were pasted again. Two nodes of one GUID differ in their cables.
func (b *builder) dropRepeats() {
	type firstCable struct {
		id, farID   string
		number, far int
	}
	seen := map[firstCable]*chart.Node{}
	var kept []*chart.Node
	clear(b.byID)
	for _, node := range b.chart.Nodes {
		key := firstCable{id: b.ids[node]}
		if len(node.Ports) > 0 {
			far := b.claims[node.Ports[0]]
			key.farID, key.number, key.far = far.id, node.Ports[0].Number, far.number
		}
		if first := seen[key]; first != nil {
			b.disagrees = b.disagrees || !slices.EqualFunc(first.Ports, node.Ports, func(p, q *chart.Port) bool { return b.claims[p] == b.claims[q] })
			continue
		}
		b.disagrees = b.disagrees || len(b.byID[key.id]) > 0
		seen[key], kept, b.byID[key.id] = node, append(kept, node), append(b.byID[key.id], node)
	}
	b.chart.Nodes = kept
}

// mostCandidates keeps a file of one repeated GUID from taking time by the square.
const mostCandidates = 256

func (b *builder) join(port *chart.Port, agreed bool) error {
	far := b.claims[port]
	candidates := b.byID[far.id]
	for _, node := range candidates[:min(len(candidates), mostCandidates)] {
		end := node.Port(far.number)
		back := b.claims[end]
		leadsBack := end != nil && end.Far == nil && back.id == b.ids[port.Node] && back.number == port.Number
		if leadsBack || (!agreed && end == nil) {
			b.connect(port, node)
			return nil
		}
	}
	if agreed {
		return nil
	}
	// No block has that port free: the node's block is missing, or another node has its GUID.
	keyword := map[string]string{"S-": "Switch", "R-": "Rt"}[far.id[:min(len(far.id), 2)]]
	if err := b.addNode(keyword, far.id, far.number, heading{}, far.remark); err != nil {
		return err
	}
	b.current.Unread = true
	b.connect(port, b.current)
	return nil
}

func (b *builder) connect(port *chart.Port, node *chart.Node) {
	far := b.claims[port]
	end := node.Plug(far.number)
	node.PortCount = max(node.PortCount, far.number)
	if _, described := b.claims[end]; !described && node.Kind != chart.Switch {
		end.GUID, end.LID = far.guid, far.lid
	}
	chart.Join(port, end)
}
